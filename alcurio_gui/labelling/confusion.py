"""Which classes the unanswered items probably have, without a test set.

The share of right predictions among the answers is no guide, because a strategy asks for hard
items and Find for likely ones. But neither knows an item's class when it asks. So the answers do
show how often each class occurs *at a given score*, if each is scored by a model that was taught
without it. A Bayesian softmax regression learns that, and applies it to the unanswered items.

Wherever the answers may be unlike those items, the regression has a term for the difference. It
widens the intervals until further answers have measured it. docs/quality.md lists the terms.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.calibration import Calibration
from alcurio_gui.learn.logspace import log_sum, probabilities
from alcurio_gui.learn.posterior import inverse_root

_DRAWS = 600
_MOST_CHOSEN = 1_000  # The latest of the strategy's questions are used, and every audit.
_SAMPLE_CELLS = 3_000  # items × classes that stand for the unanswered items
_LOWEST = -20.0  # log probability
_SCALE, _FARTHEST = 0.3, 5  # the scores' deviation, as `Calibration` expects, and their limit in it
_KNOTS = (0, -0.3, -1.2, -3, -5, -np.inf)  # log probabilities between which the slope is constant

_FREEDOM = 10  # The draws are Student's, since the terms cannot foresee every difference.

# What is expected before any answer. These were set by simulated jobs: see docs/quality.md.
_EARLIER_SHARE, _EARLIER_IF_OUTSIDE = 0.2, 0.3  # the earlier model's share in a score
_TAIL, _TAIL_FROM = 0.5, -2  # Log probabilities below this one fall so much faster.
_HARDER, _HARDER_FROM = 0.1, 60  # Questions are easier than the rest until so many, then harder.
_HARDER_IF_OUTSIDE = 0.3
_TWO_CLASS_OVERFIT = 0.5  # the share of the slope that is false, with two equally common classes
_ENRICHED = 0.3  # how much of a class's excess among the questions its scores do not explain

# The standard deviation of each term that corrects those expectations.
_SLOPE, _BEND, _EARLIER = 0.5, 0.3, 0.6
_CLASS_SHIFT, _CLASS_SLOPE, _CLASS_LEAD = 1.0, 0.2, 0.3
_CHOSEN_SHIFT, _CHOSEN_SLOPE, _CHOSEN_EXCESS = 0.3, 0.22, 0.25
_ADDED_SHIFT, _ADDED_SLOPE = 1.2, 0.4
_TWO_CLASS_SLOPE, _TWO_CLASS_CHOSEN_SLOPE = 0.4, 0.8  # further, with two classes
_DEPLETED_SHIFT, _DEPLETED_SLOPE = 0.7, 0.3


class Scores(NamedTuple):
    """A model's log weights."""

    pool: Floats  # (classes, items)
    held_out: Floats  # (classes, labels): each from the model taught without that label


class Evidence(NamedTuple):
    """The labelled items in the order of answering, and what two models say."""

    items: Ints
    answers: Ints
    is_asked: Bools  # or else it came from outside, and may have been picked for its class
    is_audited: Bools
    now: Scores
    earlier: Scores  # Many questions were chosen by a model like this one.
    earlier_labels: int  # that it was taught
    additions: Ints  # (items,) 0 for the first items, counting up for each lot that came later


class Memberships(NamedTuple):
    """Posterior draws of the class probabilities of a sample of the unanswered items."""

    items: Ints
    counts: Floats  # (items,) how many unanswered items each stands for
    probabilities: Floats  # (classes, items, draws)

    def expected(self, predicted: Ints) -> Floats:
        """Counts of shape (draws, predicted class, true class), given the sample's predictions."""
        cells = (predicted == np.arange(len(self.probabilities))[:, None]) * self.counts
        return np.transpose(cells.astype(np.float32) @ self.probabilities, (2, 1, 0)).astype(float)

    def confusions(self, predicted: Ints) -> Ints:
        """The same in whole items, with each item's class drawn at random."""
        expected = self.expected(predicted)
        sizes = expected.sum(axis=2, keepdims=True)
        counts = sizes[0, :, 0].round().astype(int)
        return np.random.default_rng(0).multinomial(counts, expected / np.maximum(sizes, 1e-9))


def memberships(evidence: Evidence, predicted: Ints, unanswered: Ints) -> Memberships:
    """Fit the regression, and draw from it. `predicted` has a class for every item of the pool."""
    used = np.flatnonzero(evidence.is_asked)
    used = np.union1d(used[-_MOST_CHOSEN:], np.flatnonzero(evidence.is_audited))
    items, counts = _stratified(unanswered, predicted, evidence.now.pool, evidence.additions)
    answers, count = evidence.answers[used], len(used)
    terms = _terms(evidence, used, items, counts)
    scores = terms.scores
    is_answer = np.tile(np.arange(scores.shape[1]) < count, len(scores))

    # For each class, the labels that have come from outside since each answer.
    outside = (evidence.answers == np.arange(len(scores))[:, None]) & ~evidence.is_asked
    since = (outside.sum(axis=1, keepdims=True) - outside.cumsum(axis=1))[:, used]
    chosen = np.bincount(answers[terms.is_chosen[:count]], minlength=len(scores)) + 1
    left = np.exp(scores[:, count:]) @ counts + 1
    depletion = np.zeros(scores.shape)
    for _ in range(4 if since.any() else 2):  # What is left of each class, and the fit, settle.
        may_stop()
        depletion[:, :count] = np.log1p(since / left[:, None])
        then = left + since.mean(axis=1)
        enrichment = np.log(chosen / chosen.sum() / (then / then.sum()))[:, None] * terms.is_chosen
        design, spreads = terms.design(depletion, enrichment)
        offsets = scores + depletion + _ENRICHED * enrichment
        mode, root = _posterior(design[is_answer], offsets[:, :count], answers, spreads)
        target = design[~is_answer]
        left = (
            probabilities(scores[:, count:] + (target @ mode).reshape(len(left), -1)) @ counts + 1
        )

    rng = np.random.default_rng(0)
    noise = rng.standard_normal((len(mode), _DRAWS // 2))
    noise /= np.sqrt(rng.chisquare(_FREEDOM, _DRAWS // 2) / _FREEDOM)
    draws = mode[:, None] + root.T @ np.hstack([noise, -noise])
    logits = scores[:, count:, None] + (target @ draws).reshape(len(scores), len(items), -1)
    return Memberships(items, counts, probabilities(logits.astype(np.float32)))


def _stratified(
    unanswered: Ints, predicted: Ints, weights: Floats, additions: Ints
) -> tuple[Ints, Floats]:
    """Items from each predicted class, evenly spaced in confidence, and what each stands for."""
    most = max(_SAMPLE_CELLS // len(weights) ** 2, 60 if len(weights) < 20 else 3)
    confidence = probabilities(weights[:, unanswered]).max(axis=0)
    ranked = unanswered[np.lexsort((confidence, additions[unanswered]))]
    items, counts = [], []
    for label in np.unique(predicted[ranked]):
        inside = ranked[predicted[ranked] == label]
        size = min(len(inside), most)
        items.append(inside[((np.arange(size) + 0.5) * len(inside) / size).astype(int)])
        counts.append(np.full(size, len(inside) / size))
    return np.concatenate(items), np.concatenate(counts)


def _standardised(weights: Floats, counts: Floats) -> Floats:
    """Log weights on one scale, whatever the model. The last columns are the weighted sample."""
    scores = (weights - log_sum(weights)).clip(_LOWEST)
    scores -= np.average(scores[:, -len(counts) :], axis=1, weights=counts)[:, None]
    scores -= scores.mean(axis=0)
    spread = np.sqrt(np.average(scores[:, -len(counts) :] ** 2, axis=1, weights=counts).mean())
    return np.asarray(_SCALE * (scores / (spread + 1e-9)).clip(-_FARTHEST, _FARTHEST))


class _Terms(NamedTuple):
    """What may correct the log probabilities of some items."""

    scores: Floats  # (classes, items): those log probabilities
    earlier: Floats  # (classes, items): how the earlier model differs
    additions: Ints
    is_chosen: Bools  # by a strategy or by Find

    def design(self, depletion: Floats, enrichment: Floats) -> tuple[Any, Floats]:
        """A sparse matrix with a row for each class and item, and its columns' prior deviations.

        Both arguments are logarithms, of shape (classes, items): of how much commoner a class was
        when the item was asked than now, and how much commoner among the chosen than in the pool.
        """
        from scipy import sparse

        scores, earlier, additions, is_chosen = self
        two = _two_class_weight(scores)
        lots = [additions == k + 1 for k in range(additions.max())]
        shared = [
            (scores, _SLOPE + _TWO_CLASS_SLOPE * two),
            *((scores.clip(low, high) - high, _BEND) for high, low in pairwise(_KNOTS)),
            (earlier, _EARLIER),
            (scores * is_chosen, _CHOSEN_SLOPE + _TWO_CLASS_CHOSEN_SLOPE * two),
            (enrichment, _CHOSEN_EXCESS),
            (scores * depletion.max(axis=0), _DEPLETED_SLOPE),
            *((scores * lot, _ADDED_SLOPE) for lot in lots),
        ]
        ones = np.ones(scores.shape)
        own = [
            (ones, _CLASS_SHIFT),
            (scores, _CLASS_SLOPE),
            (ones * is_chosen, _CHOSEN_SHIFT),
            (depletion, _DEPLETED_SHIFT),
            ((scores == scores.max(axis=0)) * ~is_chosen, _CLASS_LEAD),
            *((ones * lot, _ADDED_SHIFT) for lot in lots),
        ]
        # A shared term has one column, and any other a column for each class.
        classes = np.repeat(np.arange(len(scores)), scores.shape[1])[:, None]
        first_own = len(shared) + classes * len(own)
        columns = np.hstack([0 * classes + np.arange(len(shared)), first_own + np.arange(len(own))])
        values = np.stack([term.ravel() for term, _ in shared + own], axis=1)
        spreads = np.array([spread for _, spread in shared + own * len(scores)])
        starts = np.arange(len(values) + 1) * values.shape[1]
        shape = len(values), len(spreads)
        return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape), spreads


def _two_class_weight(scores: Floats) -> float:
    """1 for two classes, and towards 0 for many.

    With two, all questions lie on one boundary. Each is chosen to agree with the earlier labels,
    so their held-out scores look good even where there is nothing to learn.
    """
    return (2 / len(scores)) ** 2


def _terms(evidence: Evidence, used: Ints, items: Ints, counts: Floats) -> _Terms:
    """The terms of the labels `used`, followed by those of the sample of unanswered `items`."""
    count = len(used)
    now, earlier = (
        _standardised(np.hstack([each.held_out[:, used], each.pool[:, items]]), counts)
        for each in (evidence.now, evidence.earlier)
    )
    # Labels from outside make the model unlike the one that chose the questions.
    outside = np.mean(~evidence.is_asked[evidence.earlier_labels :])
    share = _EARLIER_SHARE + _EARLIER_IF_OUTSIDE * outside
    blend = _standardised(now + share * (earlier - now), counts)
    calibration = Calibration.of(blend[:, :count], evidence.answers[used])
    scores = calibration(blend) - log_sum(calibration(blend))
    scores += _TAIL * np.minimum(scores - _TAIL_FROM, 0)
    harder = _HARDER * min(np.log2(count / _HARDER_FROM), 1) + _HARDER_IF_OUTSIDE * outside
    shares = np.average(np.exp(scores[:, count:]), axis=1, weights=counts)
    overfit = _TWO_CLASS_OVERFIT * _two_class_weight(scores) * shares.min() / shares.max()
    # An audit is like any unanswered item.
    is_chosen = np.r_[~evidence.is_audited[used], np.zeros(len(items), bool)]
    scores[:, ~is_chosen] *= (1 + harder) * (1 - overfit)
    return _Terms(
        scores,
        calibration.slope * (earlier - now),
        evidence.additions[np.r_[evidence.items[used], items]],
        is_chosen,
    )


def _posterior(
    design: Any, offsets: Floats, answers: Ints, spreads: Floats
) -> tuple[Floats, Floats]:
    """The posterior mean of a softmax regression, and an R for which R'R is its covariance."""
    from scipy import sparse

    truth = answers == np.arange(len(offsets))[:, None]
    by_item = sparse.hstack([sparse.eye_array(len(answers))] * len(offsets), format="csr")

    def evaluate(at: Floats) -> tuple[float, Floats]:
        logs = offsets + (design @ at).reshape(offsets.shape)
        logs = logs - log_sum(logs)
        return np.sum((at / spreads) ** 2) / 2 - logs[truth].sum(), np.exp(logs)

    mode = np.zeros(len(spreads))
    loss, p = evaluate(mode)
    for _ in range(30):  # Newton's method
        weighed = sparse.diags_array(p.ravel()) @ design
        means = (by_item @ weighed).toarray()
        curvature = (design.T @ weighed).toarray() - means.T @ means + np.diag(spreads**-2)
        gradient = design.T @ (p - truth).ravel() + mode / spreads**2
        step = np.linalg.solve(curvature, gradient)
        if not step @ gradient > 1e-3:
            break
        while (trial := evaluate(mode - step))[0] > loss:
            step /= 2
        mode, (loss, p) = mode - step, trial
    root = inverse_root(curvature)
    # A class that is rare skews the posterior, so its mean is found from the mode: it is where
    # the gradient averages zero over the posterior's spread.
    noise = np.random.default_rng(0).standard_normal((len(mode), 32))
    deviations = (design @ (root.T @ np.hstack([noise, -noise]))).reshape(*offsets.shape, -1)
    for _ in range(3):
        logs = offsets + (design @ mode).reshape(offsets.shape)
        p = probabilities(logs[:, :, None] + deviations).mean(axis=2)
        mode = mode - 0.7 * root.T @ root @ (design.T @ (p - truth).ravel() + mode / spreads**2)
    return mode, root

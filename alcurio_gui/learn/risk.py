"""The risk that a model is expected to have after one more label (Roy & McCallum 2001).

Risk is the mean, over a reference set, of 1 − max P(class | point).
"""

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.interrupts import may_stop
from alcurio_gui.learn.logspace import BEYOND_ROUNDING, log_sum, probabilities
from alcurio_gui.learn.model import Model
from alcurio_gui.learn.parzen import Parzen

_BLOCK_CELLS = 1 << 17
_SINGLE_PRECISION_LIMIT = 1e4  # The largest exponent that float32 still gets right to 0.001.


def parzen_risk(
    model: Parzen,
    candidates: Floats,
    candidate_weights: Floats,
    reference: Floats,
    reference_weights: Floats,
    *,
    with_candidate: bool,
) -> Floats:
    """Each candidate's expected risk, in closed form.

    A new item takes a share w = K / (K + ΣS) of the vote at a reference point. If its class
    trails the leader there by `gap`, the highest probability p becomes

        p·(1 − w) + max(0, w·(1 + gap) − gap).

    The second term is (1 + gap) · max(w, gap / (1 + gap)) − gap. So the sum over the reference set
    is one matrix product for log(ΣS / K), then one `maximum` and one dot product for each class.
    Weights have shape (classes, items). `with_candidate` adds each candidate to the reference set.
    """
    answer_probabilities = probabilities(candidate_weights)
    before = probabilities(reference_weights)
    leader = before.max(axis=0)
    gaps = leader - before

    # Two more columns carry the terms that belong to the candidate alone and to the point alone.
    norms = np.einsum("ij,ij->i", candidates, candidates) / (2 * model.sigma**2)
    left = np.column_stack([candidates / model.sigma**2, -norms, np.ones(len(candidates))])
    right = np.vstack([reference.T, np.ones(len(reference)), -log_sum(reference_weights)])
    # In-sample risks differ only in their last digits, so they keep double precision.
    small = max(norms.max(), np.abs(right).max(initial=0)) < _SINGLE_PRECISION_LIMIT
    dtype = np.float32 if small and not with_candidate else np.float64
    left, right = np.ascontiguousarray(-left.T, dtype), right.T.astype(dtype)
    floors, slopes, highest = (each.astype(dtype) for each in (gaps / (1 + gaps), 1 + gaps, leader))

    confidence = np.zeros_like(answer_probabilities)
    rows, winners = max(_BLOCK_CELLS // len(candidates), 8), before.argmax(axis=0)
    for winner in range(len(before)):
        led = np.flatnonzero(winners == winner)
        for part in (led[start : start + rows] for start in range(0, len(led), rows)):
            shares = right[part] @ left
            np.exp(shares.clip(-BEYOND_ROUNDING, BEYOND_ROUNDING, out=shares), out=shares)
            shares += 1
            np.divide(1, shares, out=shares)
            confidence -= highest[part] @ shares
            confidence[winner] += slopes[winner, part] @ shares  # Its gap is 0: nothing to clip.
            scratch = shares if len(before) == 2 else np.empty_like(shares)
            for label in set(range(len(before))) - {winner}:
                clipped = np.maximum(shares, floors[label, part, None], out=scratch)
                confidence[label] += slopes[label, part] @ clipped
    confidence += (leader - gaps).sum(axis=1, keepdims=True)

    if with_candidate:
        own = probabilities(np.stack([norms, log_sum(candidate_weights)]))[0]
        confidence += np.maximum(
            answer_probabilities.max(axis=0) * (1 - own), answer_probabilities * (1 - own) + own
        )
    risk: Floats = 1 - (answer_probabilities * confidence).sum(axis=0) / (
        len(reference) + with_candidate
    )
    return risk


def refitted_risk(
    model: Model,
    x: Floats,
    y: Ints,
    candidates: Floats,
    candidate_weights: Floats,
    reference: Floats,
    *,
    with_candidate: bool,
) -> Floats:
    """Each candidate's expected risk for any model, by training it again for each answer."""
    answer_probabilities = probabilities(candidate_weights)
    risks = np.empty_like(answer_probabilities)
    for column, candidate in enumerate(candidates):
        may_stop()
        grown = np.vstack([x, candidate])
        points = np.vstack([reference, candidate]) if with_candidate else reference
        for label in range(len(answer_probabilities)):
            weights = model.fit(grown, np.append(y, label), len(answer_probabilities))(points)
            risks[label, column] = 1 - probabilities(weights).max(axis=0).mean()
    return (answer_probabilities * risks).sum(axis=0)  # type: ignore[no-any-return]

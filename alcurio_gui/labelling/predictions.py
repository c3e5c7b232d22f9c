"""From a model's probabilities to the predicted classes that an export holds."""

from dataclasses import dataclass

import numpy as np

from alcurio_gui.arrays import Bools, Columns, Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.columns import recordings
from alcurio_gui.learn.logspace import log_odds, probabilities
from alcurio_gui.phrases import listing
from alcurio_gui.settings import Settings, setting


@dataclass(frozen=True)
class Rule(Settings):
    """How probabilities become a predicted class."""

    flag: str = setting(
        "",
        "The class to predict by a threshold or a number. By default the most probable wins, "
        "after allowing for how rare each class is.",
    )
    threshold: float = setting(
        0.5, "The flagged class is predicted where its probability is at least this.", low=0, high=1
    )
    top: int = setting(
        0,
        "In place of a threshold, flags this many items: the likeliest. 0 is off.",
        low=0,
        label="Flag the top",
    )


def predict(
    weights: Floats | None,
    shares: Floats | None,
    usable: Bools,
    classes: tuple[str, ...],
    rule: Rule,
    flagged: int | None,
) -> tuple[Columns, str]:
    """The columns `predicted` and `p_CLASS`, empty for unusable items, and the rule in words.

    `weights` are the model's log weights, of shape (classes, items). Each class's probability is
    divided by its entry in `shares` to decide, and `flagged` is the number of the rule's class.
    """
    if rule.unusual() and flagged is None:
        raise AlcurioError(f"Say which class to flag: {listing(classes)}.")
    p, predicted = np.full((len(classes), len(usable)), np.nan), np.full(len(usable), "", object)
    words = ""
    if weights is not None and shares is not None:
        p[:, usable] = probabilities(weights[:, usable])
        codes, words = _decide(weights[:, usable], shares, classes, rule, flagged)
        predicted[usable] = np.array(classes, object)[codes]
    return {"predicted": predicted, **{f"p_{c}": p[k] for k, c in enumerate(classes)}}, words


def _decide(
    weights: Floats, shares: Floats, classes: tuple[str, ...], rule: Rule, flagged: int | None
) -> tuple[Ints, str]:
    if flagged is None and np.ptp(shares):
        return (weights - np.log(shares)[:, None]).argmax(axis=0), _by_shares(classes, shares)
    if flagged is None:
        threshold = " (threshold 0.5)" if len(classes) == 2 else ""
        return weights.argmax(axis=0), f"the most probable class{threshold}"
    name, others = classes[flagged], weights.copy()
    others[flagged] = -np.inf
    predicted = others.argmax(axis=0)
    if rule.top:
        predicted[np.argsort(-log_odds(weights, flagged), kind="stable")[: rule.top]] = flagged
        return predicted, f"{name} for the top {rule.top} by p_{name}"
    predicted[probabilities(weights)[flagged] >= rule.threshold] = flagged
    return predicted, f"{name} where p_{name} >= {rule.threshold}"


def _by_shares(classes: tuple[str, ...], shares: Floats) -> str:
    """The rule that allows for rare classes, in words. With two classes it is a threshold."""
    if len(classes) == 2:
        rare = classes[shares.argmin()]
        return (
            f"{rare} where p_{rare} >= {shares.min():.3g}: the threshold is its estimated share of "
            "the items, so that the rarer class is not overlooked"
        )
    each = ", ".join(f"{name} {share:.3g}" for name, share in zip(classes, shares, strict=True))
    return (
        "the class whose probability is highest once divided by its estimated share of the items "
        f"({each}), so that rare classes are not overlooked"
    )


def recording_columns(items: Columns, usable: Bools, classes: tuple[str, ...]) -> Columns:
    """A row for each recording. An item counts by its label, or else by its prediction."""
    labels = np.array(items["label"], dtype=object)
    results = np.where(labels != "", labels, items["predicted"])
    columns, inside = recordings(items, labels != "")
    files = columns["file"]
    for name in classes:
        columns[f"n_{name}"] = np.bincount(inside[usable & (results == name)], minlength=len(files))
        columns[f"max_p_{name}"] = highest = np.full(len(files), np.nan)
        np.fmax.at(highest, inside, items[f"p_{name}"])
    return columns

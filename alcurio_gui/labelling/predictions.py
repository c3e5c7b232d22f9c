"""What a person's model says of their own data, or of new data."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.preparation import Preparation, prepare
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.labelling import Labelling
from alcurio_gui.learn.logspace import log_odds, probabilities
from alcurio_gui.phrases import listing
from alcurio_gui.settings import Settings, setting


@dataclass(frozen=True)
class Rule(Settings):
    """How probabilities become a predicted class."""

    flag: str = setting(
        "", "The class to predict by a threshold or a number. By default, the most probable wins."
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


class Predictions(NamedTuple):
    chances: Floats  # (classes, items); NaN until the model has been taught two classes
    predicted: Ints  # or UNLABELLED
    rule: str  # in words


def predict(labelling: Labelling, rule: Rule, new: Dataset | None = None) -> Predictions:
    """For the pool, or for new data."""
    if rule.unusual() and not rule.flag:
        raise AlcurioError(f"Say which class to flag: {listing(labelling.classes)}.")
    flagged = labelling.code(rule.flag) if rule.flag else None
    if (weights := labelling.weights) is None:
        if new:
            raise AlcurioError("There is no model to apply until two classes have labels.")
        shape = len(labelling.classes), len(labelling.task.pool)
        why = "no prediction until two classes have labels"
        return Predictions(np.full(shape, np.nan), np.full(shape[1], UNLABELLED), why)
    if new:
        known = labelling.trial.run.known()
        task, how = labelling.task, labelling.setup.preparation
        points = prepared_like(task.dataset, how, task.rows, new)
        weights = known.learner.fitted(known.labels)(points)
    chances = probabilities(weights)
    if flagged is None:
        threshold = " (threshold 0.5)" * (len(chances) == 2)
        return Predictions(chances, weights.argmax(axis=0), f"the most probable class{threshold}")
    name, others = labelling.classes[flagged], weights.copy()
    others[flagged] = -np.inf
    predicted = others.argmax(axis=0)
    if rule.top:
        predicted[np.argsort(-log_odds(weights, flagged), kind="stable")[: rule.top]] = flagged
        return Predictions(chances, predicted, f"{name} for the top {rule.top} by p_{name}")
    predicted[chances[flagged] >= rule.threshold] = flagged
    return Predictions(chances, predicted, f"{name} where p_{name} >= {rule.threshold}")


def prepared_like(old: Dataset, how: Preparation, pool: Ints, new: Dataset) -> Floats:
    """New items' features, scaled and reduced with the statistics of the old data's pool."""
    columns = {name: column for column, name in enumerate(new.feature_names)}
    if missing := [name for name in old.feature_names if name not in columns]:
        raise AlcurioError(
            f"{new.name} lacks features that the model needs: {listing(missing, most=5)}. "
            f"Measure it with the same feature set as {old.name}."
        )
    speakers = None
    if old.speakers is not None and new.speakers is not None:
        speakers = np.concatenate([old.speakers, new.speakers])
    features = np.vstack([old.features, new.features[:, [columns[n] for n in old.feature_names]]])
    both = replace(old, name=new.name, features=features, speakers=speakers)
    is_pool = np.isin(np.arange(len(features)), pool)
    return prepare(both, how, is_pool, np.full(len(features), UNLABELLED)).values[len(old) :]

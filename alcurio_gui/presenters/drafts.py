"""What a draft can show while the frame that was asked for is still being made."""

from dataclasses import replace

import numpy as np

from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.margin import Scale, training_classes
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.step import Step
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup

_NEAR = 10  # labels
_SLOW_TO_PREPARE = 1_000_000  # feature values


def last_asked(run: Run) -> int:
    """The furthest position whose question is known; −1 before the first."""
    return run.labels if run.pending or run.labels >= run.budget else run.labels - 1


def is_near(one: Step, other: Step) -> bool:
    """Whether two steps are of one run, and so close that their models are nearly the same."""
    is_close = abs(one.labels - other.labels) <= max(_NEAR, one.policy.batch)
    return is_close and one.known.learner is other.known.learner


def margin_draft(latest: Frame, setup: Setup) -> Frame | None:
    """The latest frame, marked with the items that a new margin leaves out.

    It is None unless the margin alone has changed, and the data takes a while to prepare again.
    """
    task, margin, old = latest.scene.task, setup.preparation.margin, latest.setup
    is_moved = setup != old and setup == old.but(preparation=old.preparation.but(margin=margin))
    rating = task.dataset.ratings.get(task.target)
    if not (is_moved and rating and task.dataset.features.size > _SLOW_TO_PREPARE):
        return None
    offsets = Scale.of(rating, task.is_training).offsets(rating.values)
    is_rated = task.is_training & ~np.isnan(offsets)
    is_out = is_rated & (training_classes(offsets, margin) == UNLABELLED)
    leaving = np.flatnonzero(is_out[task.rows])
    sentence = (
        f"A margin of {margin:g} leaves out {is_out.sum():,} of "
        f"{counted(int(is_rated.sum()), 'item')}. "
        + ("Those that leave the pool are marked on the map. " if len(leaving) else "")
        + "The new run follows."
    )
    return replace(latest, sentence=sentence, reason="", leaving=leaving, is_draft=True)

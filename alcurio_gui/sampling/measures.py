"""What a learning curve can show. Explore, Compare and the commands all score a run here."""

from collections.abc import Sequence

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import UNLABELLED
from alcurio_gui.data.task import Task
from alcurio_gui.learn.metrics import HardScores, leader
from alcurio_gui.sampling.run import Batch

MEASURES = {
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "found": "rare-class items found",
    "accuracy": "accuracy",
}
ABOUT_MEASURES = (
    "auc is how well the model ranks the test items. accuracy is how often it is right, and "
    "balanced_accuracy the mean of that over classes. f1 is the rarer class's, or with more "
    "classes their mean. found counts the labelled items of the pool's rarest class."
)
_SAME = 0.025  # If the two accuracies are closer than this, only one is shown.


class DecisionScorer:
    """Every measure but the AUC, on one task."""

    def __init__(self, task: Task) -> None:
        self._task = task
        counts = np.bincount(task.truth[task.truth != UNLABELLED], minlength=1)
        self._rare = int(np.where(counts, counts, np.inf).argmin())
        self._hard_scores = HardScores(task.test_truth, len(task.classes), self._rare)

    def __call__(self, batches: Sequence[Batch], weights: Floats) -> dict[str, Floats]:
        """The scores after each of some batches that share a model and a policy.

        `weights` are the model's, of shape (batches, classes, test items).
        """
        learner, positions = batches[0].known.learner, [batch.end for batch in batches]
        decisive = batches[0].policy.decisive_along(learner, weights, positions)
        balanced_accuracy, f1, accuracy = self._hard_scores(leader(decisive.swapaxes(0, 1)))
        is_rare = self._task.truth[learner.training.items(positions[-1])] == self._rare
        found = np.flatnonzero(is_rare).searchsorted(positions).astype(float)
        return {
            "balanced_accuracy": balanced_accuracy,
            "f1": f1,
            "found": found,
            "accuracy": accuracy,
        }


def how_often_right(accuracy: float, balanced_accuracy: float) -> list[str]:
    """Such as ["92% right", "50% per class"]: accuracy alone would hide a missed rare class."""
    words = [f"{accuracy:.0%} right", f"{balanced_accuracy:.0%} per class"]
    return words[:1] if abs(accuracy - balanced_accuracy) < _SAME else words

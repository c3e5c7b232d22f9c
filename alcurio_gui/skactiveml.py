"""Alcurio's strategies as a pool strategy of scikit-activeml, for use in its loop."""

from typing import Any

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.utils import MISSING_LABEL, is_labeled

from alcurio_gui.arrays import Bools, Floats, Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.task import labelling_task
from alcurio_gui.sampling.picks import Given
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup


class AdaptiveCuriosity(SingleAnnotatorPoolQueryStrategy):  # type: ignore[misc]
    """Bondu & Lemaire's sampler, or any other `strategy` that `Setup.of` takes.

    `model` and `sigma` are as in a set-up. `classes` lists all the classes; without it, they are
    those in `y` so far. The zones depend on the order in which labels arrive, so it remembers
    that order from one `query` to the next, for as long as `X` and the earlier labels stay.
    """

    _x: Floats  # the `X` of the remembered run
    _basis: object  # and all else that it follows from

    def __init__(
        self,
        strategy: Any = "curiosity",
        model: Any = "parzen",
        sigma: float | str = "auto",
        classes: Any = None,
        missing_label: Any = MISSING_LABEL,
        random_state: Any = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.strategy, self.model, self.sigma, self.classes = strategy, model, sigma, classes

    def query(
        self,
        X: Any,  # noqa: N803 (scikit-activeml's name)
        y: Any,
        candidates: Any = None,
        batch_size: int = 1,
        return_utilities: bool = False,
    ) -> Ints | tuple[Ints, Floats]:
        """The rows of `X` to label next, from among the unlabelled rows that `candidates` lists.

        The utilities, of shape (batch, rows), are 1 for the row that is chosen, 0 for the other
        candidates and NaN elsewhere, since a zone's items are drawn and not ranked.
        """
        x, y, candidates, batch_size, return_utilities = self._validate_data(
            X, y, candidates, batch_size, return_utilities, reset=True
        )
        rows = self._transform_candidates(candidates, x, y, enforce_mapping=True)[1]
        labelled = np.flatnonzero(is_labeled(y, self.missing_label_))
        classes = np.unique(y[labelled] if self.classes is None else self.classes)
        if len(strange := np.setdiff1d(y[labelled], classes)):
            raise ValueError(f"y holds {strange[0]!r}, which is not among the classes.")
        answers = dict(zip(labelled.tolist(), classes.searchsorted(y[labelled]), strict=True))
        is_open = np.isin(np.arange(len(x)), rows)
        is_open[labelled] = False
        run = self._follow(np.array(x, float), answers, classes.tolist(), is_open, batch_size)
        run.ask()
        chosen = [question.item for question in run.pending]
        # Most strategies leave copies of a row out of a batch, but this one must be full.
        rest = self.random_state_.permutation(np.setdiff1d(np.flatnonzero(is_open), chosen))
        batch = np.array([*chosen, *rest[: batch_size - len(chosen)]], dtype=int)
        if not return_utilities:
            return batch
        utilities = np.tile(np.where(is_open, 0.0, np.nan), (len(batch), 1))
        for place, row in enumerate(batch):
            utilities[place, row], utilities[place + 1 :, row] = 1, np.nan
        return batch, utilities

    def _follow(
        self, x: Floats, answers: dict[int, int], classes: list[Any], is_open: Bools, size: int
    ) -> Run:
        """The run of the last query with the new answers, or a new one if that no longer fits."""
        basis = classes, size, self.strategy, self.model, self.sigma
        run: Run | None = getattr(self, "run_", None)
        if run and not (basis == self._basis and np.array_equal(x, self._x)):
            run = None
        told: dict[int, int] = {}
        if run:
            known = run.known()
            told = dict(zip(known.labelled.tolist(), known.answers.tolist(), strict=True))
            # A label has been changed or removed, or a row is a candidate again.
            if told.items() - answers.items() or (is_open & ~known.is_open).any():
                run = None
        order = [item for item in dict.fromkeys([*told, *answers]) if item in answers]
        if not run:
            run, told = self._start(x, max(len(classes), 2), size), {}
            self.run_, self._x, self._basis = run, x, basis
        if (asked := [q.item for q in run.pending]) and all(item in answers for item in asked):
            run.tell(*(answers[item] for item in asked))
            told |= {item: answers[item] for item in asked}
        for item in (item for item in order if item not in told):
            run.record([Given(item, "labelled outside Alcurio")], [answers[item]])
        for item in np.flatnonzero(run.known().is_open & ~is_open).tolist():
            run.bar(item)
        return run

    def _start(self, x: Floats, classes: int, size: int) -> Run:
        seed = int(self.random_state_.randint(2**31 - 1))
        if isinstance(self.random_state, int | np.integer):
            seed = int(self.random_state) % 2**31
        choices = {"strategy": self.strategy, "model": self.model, "sigma": self.sigma}
        setup = Setup.of(**choices, batch=size, budget=len(x), start="none", seed=seed)
        ids = np.arange(len(x)).astype(str).astype(object)
        dataset = Dataset("X", ids, x, tuple(f"x{column}" for column in range(x.shape[1])))
        names = tuple(map(str, range(classes)))
        return Run(setup, labelling_task(dataset, setup.preparation, names))

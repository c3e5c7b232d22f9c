"""One simulated run from a script."""

from typing import TYPE_CHECKING, Any

import numpy as np

from alcurio_gui.interrupts import progress_bar, unwatched
from alcurio_gui.notebook.arguments import as_dataset, as_setup
from alcurio_gui.phrases import counted
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from alcurio_gui.sampling.titles import caption, titles

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

_UPDATES = 50  # of a progress bar during one run


class SimulationResult(Simulation):
    """A finished run. In a notebook it shows itself as its map."""

    @property
    def name(self) -> str:
        return titles([self.run.setup])[0]

    def scores(self) -> "pl.DataFrame":
        """The AUC after each batch, by the number of labels."""
        from alcurio_gui.project.tables import as_frame

        return as_frame({"labels": self.positions, "auc": self.aucs})

    def queries(self) -> "pl.DataFrame":
        """The items in the order of asking, with the oracle's answers."""
        from alcurio_gui.project.tables import as_frame

        known, task = self.run.known(), self.task
        ids = task.dataset.ids[task.rows[known.labelled]]
        answers = [task.classes[answer] for answer in known.answers]
        return as_frame({"order": np.arange(len(ids)), "id": ids, "label": answers})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw its learning curve."""
        from alcurio_gui.notebook.plotting import Line, plot_lines

        line = Line(self.name, np.array(self.positions), np.array(self.aucs))
        return plot_lines([line], "auc", ax)

    def __repr__(self) -> str:
        score = f"AUC {self.aucs[-1]:.3f}" if self.aucs else "no score"
        result = f"{self.name} on {self.task.dataset.name}: {score}"
        notes = caption(self.run.setup, self.task)
        return f"{result} after {counted(self.run.labels, 'label')}\n{notes}".strip()

    def _repr_png_(self) -> bytes:
        from alcurio_gui.notebook.window import picture

        return picture(self.task.dataset, self.run.setup, self.run.labels)


def simulate(dataset: Any, setup: Setup) -> SimulationResult:
    """Run a set-up to the end of its budget, with the data as the oracle."""
    simulation = SimulationResult(as_setup(setup), Tasks(as_dataset(dataset))(setup))
    budget = simulation.run.budget
    with progress_bar() as progress:
        if progress is not unwatched:
            for labels in range(0, budget, max(budget // _UPDATES, 1)):
                simulation.reach(labels)
                progress("Simulating", labels, budget)
        simulation.finish()
    return simulation

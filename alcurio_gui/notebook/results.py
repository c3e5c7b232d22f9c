"""Comparing set-ups from a script."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import progress_bar
from alcurio_gui.notebook.arguments import as_dataset, as_setup
from alcurio_gui.notebook.plotting import Line, plot_lines
from alcurio_gui.project.tables import as_frame
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.titles import titles
from alcurio_gui.studies import report
from alcurio_gui.studies.outcome import Outcome
from alcurio_gui.studies.study import by_repeat, run_all
from alcurio_gui.studies.summary import Plan, Protocol, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Results(list[list[Outcome]]):
    """For each set-up, its repeats' outcomes. `names` are the curves' names, and may be changed."""

    def __init__(
        self,
        dataset: Dataset,
        setups: Mapping[str, Setup],
        repeats: int,
        run: Callable[..., dict[Setup, Outcome]],
    ) -> None:
        self.names, self._setups = list(setups), list(setups.values())
        self._dataset, self._protocol, self._run = dataset, Protocol(repeats), run
        self._plans = [Plan.of(each, dataset, self._protocol.repeats) for each in self._setups]
        self._done: dict[Setup, Outcome] = {}
        self._finish(plan.own for plan in self._plans)
        super().__init__([self._done[each] for each in plan.own] for plan in self._plans)

    def summary(self, measure: str = "auc", goal: float | str = "random") -> pl.DataFrame:
        """A row for each set-up, as in summary.csv.

        The first call runs random sampling and the whole pool, which the set-ups are read against.
        """
        protocol = self._protocol.but(measure=measure, goal=goal)
        return as_frame(report.summary_columns(self._against_random(protocol), protocol))

    def curves(self) -> pl.DataFrame:
        """Every run's scores after each batch, as in curves.csv."""
        return as_frame(report.curve_columns(self._results(self._protocol)))

    def queries(self) -> pl.DataFrame:
        """The items that each run asked for, in order, as in queries.csv."""
        return as_frame(report.query_columns(self._results(self._protocol), self._dataset))

    def plot(
        self, ax: "Axes | None" = None, measure: str = "auc", band: str = "confidence"
    ) -> "Axes":
        """Draw each mean curve, in a band of its 95% `confidence` interval or of its `spread`."""
        protocol = self._protocol.but(measure=measure, band=band)
        lines = (
            Line(name, summary.curves.labels, summary.band.mean, summary.band[1:])
            for name, _, _, summary in self._results(protocol)
        )
        return plot_lines(lines, protocol.measure, ax)

    def __repr__(self) -> str:
        return report.as_text(self._against_random(self._protocol), self._protocol)

    def _repr_html_(self) -> str:
        results = self._against_random(self._protocol)
        head, *body = report.printed_rows(results, self._protocol)

        def row(cells: Sequence[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(c)}</{tag}>' for c in cells)}</tr>"

        notes = html.escape(" ".join(report.footnotes(results, self._protocol)))
        rows = "".join(row(cells, "td") for cells in body)
        return f"<table><thead>{row(head, 'th')}</thead>{rows}</table><small>{notes}</small>"

    def _against_random(self, protocol: Protocol) -> list[report.Result]:
        self._finish(runs for plan in self._plans for runs in plan)
        return self._results(protocol)

    def _results(self, protocol: Protocol) -> list[report.Result]:
        results = []
        for name, setup, plan in zip(self.names, self._setups, self._plans, strict=True):
            has_random = all(run in self._done for run in plan.random)
            known = plan if has_random else Plan(plan.own, [], [])
            summary = Summary.of(known, self._done, protocol)
            assert summary
            results.append(report.Result(name, setup, {}, summary))
        return results

    def _finish(self, curves: Iterable[Sequence[Setup]]) -> None:
        if missing := [run for run in by_repeat(curves) if run not in self._done]:
            with progress_bar() as progress:
                self._done |= self._run(missing, progress=progress)


def compare(
    dataset: Any,
    setups: Sequence[Setup] | Mapping[str, Setup],
    repeats: int = 20,
    jobs: int | None = None,
    scheduler: str = "",
) -> Results:
    """Each set-up's outcomes over paired repeats, on `jobs` cores or on a Dask cluster.

    Give the set-ups as a list, or as a dictionary by the names that their curves should bear.
    """
    if isinstance(setups, Setup | str) or not (listed := list(setups)):
        raise AlcurioError("Give compare a list of set-ups, each made with Setup.of.")
    if isinstance(setups, Mapping):
        named = {str(name): as_setup(setup) for name, setup in setups.items()}
    else:
        checked = [as_setup(setup) for setup in listed]
        named = dict(zip(titles(checked), checked, strict=True))
    dataset = as_dataset(dataset)
    run = partial(run_all, dataset, jobs=jobs, scheduler=scheduler)
    return Results(dataset, named, repeats, run)

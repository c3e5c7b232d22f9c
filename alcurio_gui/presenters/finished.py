"""A finished comparison in the form that Compare's views draw."""

from collections.abc import Sequence

from alcurio_gui.studies import sweeps
from alcurio_gui.studies.comparison import Entry, Standings
from alcurio_gui.studies.report import Result, optimum
from alcurio_gui.studies.summary import Protocol

_MOST_CURVES = 12  # that a reader can tell apart


def comparison_plots(
    results: Sequence[Result], protocol: Protocol
) -> dict[str, tuple[Standings, int]]:
    """The curves, and a sweep's heat map, each as standings with the row to show.

    The heat map is of the strategy that has the optimum. Of a sweep with too many curves, the
    optimum's row is drawn.
    """
    plots = {"curves": (_standings(results, protocol), 0)}
    if best := optimum(results):
        cells = [result for result in results if result.name == best.name]
        settings = sweeps.sweepable(best.setup)
        axes = tuple(
            sweeps.Axis(settings[name], tuple(dict.fromkeys(cell.swept[name] for cell in cells)))
            for name in best.swept
        )
        place = next(k for k, cell in enumerate(cells) if cell is best)
        plots["heat_map"] = _standings(cells, protocol, axes), place // len(axes[0].values)
        if len(results) > _MOST_CURVES:
            plots["curves"] = plots["heat_map"]
    return plots


def _standings(
    results: Sequence[Result], protocol: Protocol, axes: tuple[sweeps.Axis, ...] = ()
) -> Standings:
    setups = tuple(result.setup for result in results)
    return Standings(
        setups=setups[:1] if axes else setups,
        current=0,
        axes=axes,
        entries=tuple(Entry(r.title, r.setup, r.swept, r.summary, None, None) for r in results),
        protocol=protocol,
        done=0,
        total=0,
        is_running=False,
        adopted=setups[0],
    )

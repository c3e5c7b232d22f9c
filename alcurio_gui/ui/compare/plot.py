"""A comparison's curves."""

from alcurio_gui.sampling.explain import count
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.studies.comparison import Standings
from alcurio_gui.ui.plots.curves import Curve, CurvePlot
from alcurio_gui.ui.theme import BASELINE


def colours(standings: Standings) -> list[int]:
    """Random sampling is grey, and the other curves take the colours in turn."""
    numbers = iter(range(len(standings.entries)))
    return [
        BASELINE if isinstance(entry.setup.policy.strategy, Random) else next(numbers)
        for entry in standings.entries
    ]


class ComparisonPlot(CurvePlot):
    def show_standings(self, standings: Standings) -> None:
        curves = []
        for k, (entry, colour) in enumerate(
            zip(standings.entries, colours(standings), strict=True)
        ):
            if entry.trace and not self.is_exporting:
                labels, aucs = entry.trace
                curves.append(Curve("", colour, labels * 1.0, aucs.mean, is_trace=True))
            if entry.line:
                labels, (mean, low, high) = entry.line
                title, current = f"{entry.title}  {mean[-1]:.3f}", k == standings.current
                is_lit = current and not self.is_exporting
                curves.append(Curve(title, colour, labels * 1.0, mean, (low, high), False, is_lit))
        waiting = "Running the first repeats…" if standings.is_running else "Press Run to compare."
        self.hint = "" if curves else waiting
        reach = max((curve.labels[-1] for curve in curves if not curve.is_trace), default=0)
        budget = int(reach or standings.setup.budget)
        self.show_curves(curves, budget, "labels", "AUC", _caption(standings))


def _caption(standings: Standings) -> str:
    started = [entry.outcomes for entry in standings.entries if entry.outcomes]
    if not started:
        return ""
    fewest, most = min(map(len, started)), max(map(len, started))
    repeats = f"{fewest} to " * (fewest < most) + count(most, "paired repeat")
    confidence = standings.protocol.band == "confidence"
    band = "95% confidence intervals" if confidence else "±2 standard deviations"
    notes = [note for outcomes in started for note in outcomes[0].caption.split(" · ")]
    parts = [f"Means of {repeats}, with {band}, {started[0][0].split}", *notes]
    return " · ".join(dict.fromkeys(filter(None, parts)))

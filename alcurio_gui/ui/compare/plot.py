"""A comparison's curves."""

from collections.abc import Sequence

import numpy as np

from alcurio_gui.phrases import counted
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.studies.comparison import Contender, Standings
from alcurio_gui.studies.outcome import MEASURES
from alcurio_gui.studies.summary import SCOPE
from alcurio_gui.ui.plots.curves import Curve, CurvePlot
from alcurio_gui.ui.theme import BASELINE


def colours(setups: Sequence[Setup]) -> list[int]:
    """The one curve of random sampling is grey, and the others take the colours in turn."""
    random = [isinstance(setup.policy.strategy, Random) for setup in setups]
    numbers = iter(range(len(setups)))
    return [BASELINE if each and sum(random) == 1 else next(numbers) for each in random]


def on_show(standings: Standings, row: int) -> dict[int, Contender]:
    """The entries to draw, by colour. Of a sweep over two settings, that is one row."""
    entries = standings.entries
    if standings.axes:
        width = len(standings.axes[0].values)
        entries = entries[row * width : (row + 1) * width] or entries[:width]
    return dict(zip(colours([entry.setup for entry in entries]), entries, strict=True))


class ComparisonPlot(CurvePlot):
    def show_standings(self, standings: Standings, row: int = 0) -> None:
        entries, measure = on_show(standings, row), standings.protocol.measure
        style = ".1f" if measure == "found" else ".3f"
        curves = []
        for colour, entry in entries.items():
            if (trace := entry.trace) and not self.is_exporting:
                curves.append(
                    Curve("", colour, trace.curves.labels * 1.0, trace.band.mean, is_trace=True)
                )
            if summary := entry.summary:
                labels, (mean, low, high) = summary.curves.labels * 1.0, summary.band
                is_lit = entry.setup == standings.setup and not self.is_exporting
                title = f"{entry.title}  {mean[-1]:{style}}"
                curves.append(Curve(title, colour, labels, mean, (low, high), is_current=is_lit))
        reach = max(
            (c.labels[-1] for c in curves if not c.is_trace), default=standings.setup.budget
        )
        ceilings = {e.summary.whole_pool for e in entries.values() if e.summary} - {None}
        # Where the curves have different ceilings there is no one line, and all that the pool
        # holds of a class would dwarf what a run can find.
        if len(ceilings) == 1 and measure != "found":
            level = np.full(2, ceilings.pop())
            title = f"whole pool  {level[0]:{style}}"
            curves.append(Curve(title, BASELINE, np.array([0, reach]), level, is_reference=True))
        waiting = "Running the first repeats…" if standings.is_running else "Press Run to compare."
        self.hint = "" if curves else waiting
        confidence = standings.protocol.band == "confidence"
        band = "95% confidence intervals" if confidence else "±2 standard deviations"
        notes = caption(standings, list(entries.values()), band)
        self.show_curves(curves, int(reach), "labels", MEASURES[measure], notes)


def caption(standings: Standings, entries: list[Contender], band: str) -> str:
    started = [entry.summary.outcomes for entry in entries if entry.summary]
    if not started:
        return ""
    fewest, most = min(map(len, started)), max(map(len, started))
    repeats = f"{fewest} to " * (fewest < most) + counted(most, "paired repeat")
    notes = [note for outcomes in started for note in outcomes[0].caption.split(" · ")]
    notes = [note for note in notes if not (standings.axes and note.endswith("left out"))]
    parts = [f"Means of {repeats}, with {band} {SCOPE}", started[0][0].split, *notes]
    return " · ".join(dict.fromkeys(filter(None, parts)))

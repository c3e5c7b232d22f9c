"""Precision at K: of the three methods, and of the strategies that choose pairs."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from alcurio_gui.arrays import Columns
from alcurio_gui.phrases import counted
from alcurio_gui.ranking.methods import METHODS
from alcurio_gui.ranking.precision import KS
from alcurio_gui.studies.rank_jobs import over_folds
from alcurio_gui.studies.rank_methods import Findings
from alcurio_gui.studies.rank_report import pair_table, precision_table
from alcurio_gui.studies.rank_strategies import PairCurves
from alcurio_gui.ui.plots.curves import Curve
from alcurio_gui.ui.plots.drawing import pen
from alcurio_gui.ui.rank.shares import (
    CLASSES,
    PAIRS,
    THIRD,
    SharePlot,
    marked_if_synthetic,
    percent,
)
from alcurio_gui.ui.theme import BASELINE

_COLOURS = {"rank-svm": PAIRS, "svm": CLASSES, "svr": BASELINE}
_STRATEGY_COLOURS = {"random": BASELINE, "uncertainty": THIRD, "information": PAIRS}


class PrecisionPlot(SharePlot):
    """Each method at the current margin, or at its best. The legend gives P@100."""

    def __init__(self) -> None:
        self._findings: Findings | None = None
        super().__init__("Precision of the three methods")

    def show_findings(self, findings: Findings, waiting: str = "") -> None:
        self._findings, training = findings, findings.training
        results = [findings.results[each] for each in findings.compared if each in findings.results]
        problems = [findings.problems[t] for t in findings.compared if t in findings.problems]
        curves, caption = [], ""
        for result in results:
            method = result.method.name
            mean, low, high = over_folds(result.precisions).within(0, 1)
            title = f"{METHODS[method]}  {percent(mean[-1])}"
            curves.append(Curve(title, _COLOURS[method], np.array(KS, float), mean, (low, high)))
        if results and findings.experiment:
            splits, first = findings.experiment.splits, results[0]
            pairs, wanted = "", first.method.pairs
            if wanted:
                every = "all " if first.constraints < wanted else ""
                pairs = f", {every}{counted(round(first.constraints), 'pair')} of a training fold"
            margin = f"Margin {training.margin:g}"
            if others := {each.method.margin for each in results} - {training.margin, None}:
                margin += f" ({others.pop():g} for the SVM)"
            legend = " Legend: P@100." if self.figure.scores else ""
            caption = marked_if_synthetic(
                f"{margin}{pairs}.{legend} Bands: 95% intervals over {splits.words}.",
                splits.dataset,
                self.is_exporting,
            )
        self.hint = findings.problem or ("" if curves else waiting)
        self.show_curves(
            curves, 100, "K, % of the test items", "P@K", problems[0] if problems else caption
        )

    def heading(self, at: int) -> str:
        return f"P@{min(at // 10 * 10, 100)}"

    def table(self) -> Columns:
        assert self._findings
        training = self._findings.training
        return precision_table(self._findings, [training.margin], [training.pairs])

    def _value_range(self) -> tuple[float, float]:
        bands = np.array([curve.band for curve in self._curves])
        return bands.min() - 0.01, bands.max() + 0.01


class StrategyPlot(SharePlot):
    """Precision against the number of comparisons. A ring marks where random pairs are matched."""

    def __init__(self) -> None:
        self._shown: PairCurves | None = None
        super().__init__("Strategies that choose pairs")

    def show_strategies(self, shown: PairCurves, waiting: str = "") -> None:
        self._shown, curves, matches = shown, [], []
        for strategy, (mean, low, high), needs in shown.by_strategy:
            title, colour = f"{strategy}  {percent(mean[-1])}", _STRATEGY_COLOURS[strategy]
            curves.append(Curve(title, colour, shown.comparisons * 1.0, mean, (low, high)))
            if strategy != "random" and needs:
                matches.append(f"{strategy} after {needs:,}")
        matched = "No strategy ends above random pairs."
        if matches:
            matched = f"Random's last level is reached by {', and by '.join(matches)}."
        caption = marked_if_synthetic(
            f"{matched} Ratings within "
            f"{shown.margin:g} are answered as about the same. 95% intervals over "
            f"{counted(len(shown.precisions), 'simulated run')}, for this data set only"
            + (f", in {shown.split}." if shown.split else "."),
            shown.dataset,
            self.is_exporting,
        )
        self.hint = shown.problem or ("" if curves else waiting)
        y = "P@K, mean over K" if shown.simulation.k == "mean" else f"P@{shown.simulation.k}"
        self.show_curves(curves, shown.simulation.comparisons, "comparisons", y, caption)

    def heading(self, at: int) -> str:
        return counted(at, "comparison")

    def draw_over(self, painter: QPainter) -> None:
        if self._shown and not self.hint and (curves := self._shown.by_strategy):
            y = self.pixel(0, curves[0].precision.mean[-1]).y()
            painter.setPen(pen(self.theme.muted, 1, dashed=True))
            painter.drawLine(QPointF(self.area.left(), y), QPointF(self.area.right(), y))
            painter.setBrush(QColor(self.theme.paper))
            for curve in curves[1:]:
                if curve.needs:
                    painter.setPen(pen(self.theme.of_curve(_STRATEGY_COLOURS[curve.strategy]), 2))
                    painter.drawEllipse(QPointF(self.pixel(curve.needs, 0).x(), y), 4, 4)
        super().draw_over(painter)

    def table(self) -> Columns:
        assert self._shown
        return pair_table(self._shown)

    def _value_range(self) -> tuple[float, float]:
        """Wide enough for the intervals, once the first wild answers are past."""
        low, high = super()._value_range()
        ends = np.array([curve.band for curve in self._curves])[..., -1]
        return np.nanmin([low, ends.min() - 0.003]), np.nanmax([high, ends.max() + 0.003])

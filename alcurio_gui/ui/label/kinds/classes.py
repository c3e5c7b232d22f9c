"""The widgets for asking which class an item has."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from alcurio_gui.labelling.assessment import Assessment, ClassProgress
from alcurio_gui.labelling.class_learner import Aim
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.quality import LEVEL, Estimate
from alcurio_gui.labelling.question import Question
from alcurio_gui.learn.models import model_names
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.presenters.label_report import Report
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.ui.label.classes import ClassEditor
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.plots.curves import Curve, CurvePlot
from alcurio_gui.ui.plots.drawing import RIGHT, fill, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.theme import BASELINE, Theme, faded
from alcurio_gui.ui.widgets.basics import described, label, titled
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding
from alcurio_gui.ui.workspace import Workspace

_LINE = 19
_GAP = 8
_WIDEST = 0.5  # A class's interval that is wider than this says too little to be shown.
_TIPS = {
    "find": "Ask for what teaches the model most, or for one class.",
    "strategy": "How the next item is chosen. Explore has its settings.",
    "model": "The classifier that learns from your answers.",
}


class AccuracyView(Picture):
    """The balanced accuracy of the predictions, with its interval."""

    def __init__(self) -> None:
        super().__init__("Balanced accuracy")
        self.interval: Estimate | None = None
        self.setFixedHeight(64)
        about = (
            "The share of each class's unanswered items that is predicted right, averaged over the "
            f"classes.\nThe band is its {LEVEL:.0%} interval."
        )
        described(self, self.accessibleName(), about)

    def show_interval(self, interval: Estimate | None) -> None:
        self.interval = interval
        self.setVisible(interval is not None)
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        if not (interval := self.interval):
            return
        theme, box = self.theme, QRectF(0, 4, self.width() - 4, 38)
        write(painter, box, f"{interval.estimate:.0%}", theme.text, scale=2.1, bold=True)
        box.setHeight(_LINE)
        write(painter, box, "balanced accuracy", theme.muted, RIGHT)
        write(painter, box.translated(0, _LINE), _span(interval), theme.text, RIGHT)
        _draw_band(painter, QRectF(4, 50, self.width() - 12, 8), interval, theme.accent, theme)


class ClassesView(Picture):
    """Each class's labels, and its precision and recall once their intervals say something."""

    def __init__(self) -> None:
        super().__init__("Precision and recall")
        self.classes: tuple[ClassProgress, ...] = ()
        about = (
            "Precision: of the items predicted to have the class, the share that has it.\n"
            "Recall: of the items that have it, the share that is predicted to.\n"
            f"Each appears once its interval is within {_WIDEST * 100:.0f} points."
        )
        described(self, self.accessibleName(), about)

    def show_classes(self, classes: tuple[ClassProgress, ...]) -> None:
        self.classes = classes
        estimates = sum(len(_narrow_estimates(each)) for each in classes)
        self.setFixedHeight(len(classes) * (_GAP + _LINE) + estimates * _LINE)
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme, box = self.theme, QRectF(18, 0, self.width() - 22, _LINE)
        for k, each in enumerate(self.classes):
            marker(painter, QPointF(7, box.center().y()), k, theme)
            write(painter, box.adjusted(0, 0, -80, 0), each.name, theme.text, scale=1, bold=True)
            write(painter, box, counted(each.labels, "label"), theme.muted, RIGHT)
            for name, interval in _narrow_estimates(each).items():
                box.translate(0, _LINE)
                write(painter, box, name, theme.muted)
                write(painter, box, _span(interval), theme.text, RIGHT)
                track = QRectF(box.left() + 64, box.center().y() - 4, box.width() - 130, 8)
                _draw_band(painter, track, interval, theme.of_class(k), theme)
            box.translate(0, _LINE + _GAP)


def _narrow_estimates(progress: ClassProgress) -> dict[str, Estimate]:
    """Those of a class's estimates that are worth showing, by name."""
    both = {"precision": progress.precision, "recall": progress.recall}
    return {name: each for name, each in both.items() if each and each.high - each.low <= _WIDEST}


def _span(interval: Estimate) -> str:
    return f"{interval.low * 100:.0f}–{interval.high:.0%}"


def _draw_band(
    painter: QPainter, track: QRectF, interval: Estimate, colour: str, theme: Theme
) -> None:
    estimate, low, high = (track.left() + share * track.width() for share in interval)
    fill(painter, track.adjusted(0, 2, 0, -2), theme.control, 2)
    fill(painter, QRectF(low, track.top(), high - low, 8), faded(colour, 0.4), 4)
    fill(painter, QRectF(estimate - 4, track.top(), 8, 8), colour, 4)


class ProgressPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.advice = label(wrap=True, bold=True)
        self.overall, self.qualities = AccuracyView(), ClassesView()
        self.overall.hide()
        self.outlook = label(wrap=True)
        self.basis = label(style="muted", wrap=True)
        self.agreement = label(wrap=True)
        self.curves = CurvePlot()
        self.curves.setFixedHeight(170)
        self.curves.hide()
        verdict = self.overall, self.outlook, self.advice, self.agreement
        # On a short page it is the list of classes that scrolls, since half a curve says nothing.
        self.setLayout(column(*verdict, self.curves, self.qualities, self.basis, None))

    def show_report(self, report: Report) -> None:
        self.overall.show_interval(report.progress.balanced_accuracy)
        self.qualities.show_classes(report.progress.classes)
        agreed, checked = report.progress.agreement
        agreement = f"You agree with the data on {agreed:,} of {checked:,}." if checked else ""
        for line, text in (
            (self.outlook, report.progress.outlook),
            (self.advice, report.progress.advice),
            (self.agreement, agreement),
            (self.basis, _basis(report.progress)),
        ):
            line.setText(text)
            line.setVisible(bool(text))
        self.curves.setVisible(bool(report.curves))
        curves = [
            Curve(lane.title, BASELINE if lane.title == "random" else k, lane.labels, lane.aucs)
            for k, lane in enumerate(report.curves)
        ]
        reach = max((curve.labels[-1] for curve in curves if len(curve.labels)), default=0)
        self.curves.hint = "" if reach else "Your curve starts with the first label."
        self.curves.show_curves(curves, max(int(reach), 20), "labels", "AUC")


def _basis(assessment: Assessment) -> str:
    """What the intervals are about, and why some are missing."""
    if not assessment.balanced_accuracy:
        return ""
    basis = f"{LEVEL:.0%} intervals, for the {counted(assessment.unanswered, 'item')} unanswered."
    if all(len(_narrow_estimates(each)) == 2 for each in assessment.classes):
        return basis
    return f"{basis} A precision or recall that is not shown is still too uncertain."


class Panel(KindPanel):
    title, link, heading = "one item's class", "Give classes", "Name the classes"
    about = (
        "You will {way} one item at a time, and answer with a number key. Alcurio asks for those "
        "it can learn most from, and predicts the rest."
    )
    form: ClassEditor
    progress: ProgressPage

    def __init__(self, parent: Workspace) -> None:
        super().__init__(parent)
        self._workspace, self.form, self.progress = parent, ClassEditor(), ProgressPage()
        self.pickers = {name: self.picker(name, name.capitalize(), _TIPS[name]) for name in _TIPS}
        self.audit = Form([Aim.declared()["audit"]])
        self.settings, *more = map(titled, self.pickers.values())
        self.more = holding(column(*more, 8, self.audit, spacing=6))
        self.form.entered.connect(self.entered)
        self.audit.changed.connect(self.adjusted)

    def worded(self) -> Question:
        return self.form.edited()

    def show_page(self, page: Page) -> None:
        assert isinstance(page.question, Classes)
        self.form.show_question(page.question, self._workspace.dataset)
        self.first, classes = self.form.lines[0], page.question.classes
        if settings := page.settings:
            more = {name: f"more {name}" for name in classes.values()}
            self.pickers["find"].offer(
                {"": "every class", **more}, classes.get(settings["find"], "")
            )
            for name, names in (("strategy", strategies()), ("model", model_names())):
                spec = settings[name]
                self.pickers[name].offer({each: each for each in (*names, spec)}, spec)
            self.audit.show_values(settings)

    def show_report(self, report: Report) -> None:
        self.progress.show_report(report)

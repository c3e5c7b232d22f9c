"""The widgets for asking which class an item has."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from alcurio_gui.labelling.assessment import Assessment, ClassProgress
from alcurio_gui.labelling.audit import LEVEL, Estimate
from alcurio_gui.labelling.class_learner import Aim
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.question import Question
from alcurio_gui.learn.models import model_names
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.label_page import Page, Report
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.ui.label.classes import ClassEditor
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.plots.curves import Curve, CurvePlot
from alcurio_gui.ui.plots.drawing import RIGHT, fill, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.theme import BASELINE, faded
from alcurio_gui.ui.widgets.basics import Picker, described, label, titled
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, scrolling
from alcurio_gui.ui.workspace import Workspace

_LINE = 19
_BLOCK = 3 * _LINE + 12


class Qualities(Picture):
    """Each class's labels, and its precision and recall with their intervals."""

    def __init__(self) -> None:
        super().__init__("Precision and recall")
        self.classes: tuple[ClassProgress, ...] = ()
        about = (
            "Precision: of the items predicted to have the class, the share that has it.\n"
            "Recall: of the items that have it, the share that is predicted to."
        )
        described(self, self.accessibleName(), about)

    def show_classes(self, classes: tuple[ClassProgress, ...]) -> None:
        self.classes = classes
        self.setMinimumHeight(len(classes) * _BLOCK)
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        for k, each in enumerate(self.classes):
            box = QRectF(18, k * _BLOCK, self.width() - 22, _LINE)
            marker(painter, QPointF(7, box.center().y()), k, self.theme)
            write(
                painter, box.adjusted(0, 0, -80, 0), each.name, self.theme.text, scale=1, bold=True
            )
            write(painter, box, counted(each.labels, "label"), self.theme.muted, RIGHT)
            self._draw_interval(painter, box.translated(0, _LINE), "precision", each.precision, k)
            self._draw_interval(painter, box.translated(0, 2 * _LINE), "recall", each.recall, k)

    def _draw_interval(
        self, painter: QPainter, box: QRectF, name: str, interval: Estimate | None, label: int
    ) -> None:
        theme = self.theme
        write(painter, box, name, theme.muted)
        if not interval:
            write(painter, box, "too early to tell", theme.muted, RIGHT)
            return
        estimate, low, high = interval
        write(painter, box, f"{low * 100:.0f}–{high:.0%}", theme.text, RIGHT)
        left, width, middle = box.left() + 64, box.width() - 130, box.center().y()
        fill(painter, QRectF(left, middle - 2, width, 4), theme.control, 2)
        span = QRectF(left + low * width, middle - 4, (high - low) * width, 8)
        fill(painter, span, faded(theme.of_class(label), 0.4), 4)
        fill(
            painter, QRectF(left + estimate * width - 4, middle - 4, 8, 8), theme.of_class(label), 4
        )


class ProgressPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.advice = label(wrap=True, bold=True)
        self.advice.setMinimumHeight(2 * self.advice.fontMetrics().lineSpacing())
        self.qualities = Qualities()
        self.basis = label(style="muted", wrap=True)
        self.curves = CurvePlot()
        self.curves.setMinimumHeight(170)
        self.curves.hide()
        layout = column(self.advice, scrolling(self.qualities), self.basis, self.curves)
        layout.setStretch(1, 3)
        layout.setStretch(3, 2)
        self.setLayout(layout)

    def show_report(self, report: Report) -> None:
        self.advice.setText(report.progress.advice)
        self.qualities.show_classes(report.progress.classes)
        self.basis.setText(_basis(report.progress))
        self.curves.setVisible(bool(report.curves))
        curves = [
            Curve(lane.title, BASELINE if lane.title == "random" else k, lane.labels, lane.aucs)
            for k, lane in enumerate(report.curves)
        ]
        reach = max((curve.labels[-1] for curve in curves if len(curve.labels)), default=0)
        self.curves.hint = "" if reach else "Your curve starts with the first label."
        self.curves.show_curves(curves, max(int(reach), 20), "labels", "AUC")


def _basis(assessment: Assessment) -> str:
    text = "Precision and recall will come from audit items, mixed in among the questions."
    if assessment.audited:
        audited = counted(assessment.audited, "audit item")
        text = f"{LEVEL:.0%} intervals on the items still unanswered, from {audited}."
    agreed, checked = assessment.agreement
    return f"{text} You agree with the data on {agreed:,} of {checked:,}." if checked else text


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
        self.pickers = {
            "find": Picker("Find", "Ask for what teaches the model most, or for one class."),
            "strategy": Picker(
                "Strategy", "How the next item is chosen. Explore has its settings."
            ),
            "model": Picker("Model", "The classifier that learns from your answers."),
        }
        self.audit = Form([Aim.declared()["audit"]])
        self.settings, *more = map(titled, self.pickers.values())
        self.more = holding(column(*more, 8, self.audit, spacing=6))
        self.form.entered.connect(self.entered)
        self.audit.changed.connect(self.adjusted)
        for name, picker in self.pickers.items():
            picker.picked.connect(partial(self._pick, name))

    def worded(self, question: Question) -> Question:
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

    def _pick(self, name: str, value: str) -> None:
        self.adjusted.emit({name: value})

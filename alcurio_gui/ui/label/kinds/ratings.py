"""The widgets for asking how much of something an item has."""

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.labelling.question import LOOK_BACK, Question
from alcurio_gui.labelling.rating_learner import STRATEGIES, RatingProgress
from alcurio_gui.phrases import counted, typeset
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.presenters.label_report import Report
from alcurio_gui.ui.label.panel import KindPanel
from alcurio_gui.ui.label.tally import Tally
from alcurio_gui.ui.widgets.basics import check_box, described, label, titled
from alcurio_gui.ui.widgets.layouts import column, holding, row
from alcurio_gui.ui.workspace import Workspace

_FARTHEST = 1_000  # from 0, of a scale's end


class ScaleEditor(QWidget):
    """A scale's name, and the number and the word at each of its ends."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name = QLineEdit(placeholderText="such as arousal")
        described(self.name, "Dimension", "What an item can have more or less of.")
        self.numbers = [QSpinBox(minimum=-_FARTHEST, maximum=_FARTHEST) for _ in range(2)]
        self.words = [QLineEdit() for _ in range(2)]
        self.use = check_box(
            "Use the ratings that the data has",
            "They teach the model and are exported. Otherwise you rate blind, and see how well "
            "you agree with them.",
        )
        layout = column(self.name, spacing=6)
        for end, number, word in zip(("Lowest", "Highest"), self.numbers, self.words, strict=True):
            described(number, end, f"The {end.lower()} rating.")
            described(word, f"{end} means", "What this end means. It is shown under its button.")
            number.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            number.setFixedWidth(56)
            (title := label(end, "muted")).setFixedWidth(56)
            layout.addLayout(row(title, number, label("means", "muted"), word))
            number.returnPressed.connect(self.entered)
            word.returnPressed.connect(self.entered)
        layout.addWidget(self.use)
        self.setLayout(layout)
        self._shown: Ratings | None = None
        self.name.returnPressed.connect(self.entered)
        self.name.textEdited.connect(self._follow_name)

    def edited(self) -> Ratings:
        """The question as the form has it now."""
        if not self.name.text().strip():
            raise AlcurioError("Name what is to be rated, such as arousal.")
        question = self._named.with_scale([number.value() for number in self.numbers])
        question = question.with_ends([word.text() for word in self.words])
        is_switched = self.use.isChecked() == question.is_blind(self._dataset)
        return question.with_blind(not self.use.isChecked()) if is_switched else question

    def show_question(self, question: Ratings, others: list[Ratings], dataset: Dataset) -> None:
        """`others` are the scales that the project has, which a name that is typed may mean."""
        self._others, self._dataset = others, dataset
        if question != self._shown:
            self._shown = question
            self.name.setText(question.name)
            self._show_named(question, with_scale=True)

    def _follow_name(self, name: str) -> None:
        question = Ratings.suggested(self._dataset, name.strip())
        known = next((each for each in self._others if each.key == question.key), None)
        self._show_named(known or question, bool(known or question.in_data(self._dataset)))

    def _show_named(self, question: Ratings, with_scale: bool) -> None:
        self._named = question
        for k in range(2):
            self.words[k].setPlaceholderText(question.ends[k])
            if with_scale:
                self.numbers[k].setValue(question.scale[k])
                self.words[k].setText(question.parts.get("ends", ("", ""))[k])
        self.use.setChecked(not question.is_blind(self._dataset))
        self.use.setVisible(question.in_data(self._dataset) is not None)


class Panel(KindPanel):
    title, link, heading = "a rating", "Rate", "Name what to rate"
    about = (
        "You will {way} one item at a time, and rate it with one key. Alcurio asks for those it "
        "can learn most from, and predicts a rating for all {items}."
    )
    form: ScaleEditor

    def __init__(self, parent: Workspace) -> None:
        super().__init__(parent)
        self._workspace, self.form = parent, ScaleEditor()
        self.first = self.form.name
        self.strategy = self.picker(
            "strategy",
            "Items by",
            "How the next item is chosen: to tell most about all others, or at random.",
        )
        self.settings, self.more = QWidget(), titled(self.strategy)
        self.advice, self.basis = label(wrap=True, bold=True), label(style="muted", wrap=True)
        self.tally = Tally("How often you gave each rating.", indent=70)
        self.progress = holding(column(self.advice, self.tally, self.basis, None, spacing=14))
        self.form.entered.connect(self.entered)

    def worded(self) -> Question:
        return self.form.edited()

    def show_page(self, page: Page) -> None:
        assert isinstance(page.question, Ratings)
        scales = [each for each in page.others if isinstance(each, Ratings)]
        self.form.show_question(page.question, scales, self._workspace.dataset)
        if page.settings:
            self.strategy.offer({name: name for name in STRATEGIES}, page.settings["strategy"])

    def show_report(self, report: Report) -> None:
        points = {option.text: float(option.said) for option in report.question.options}

        def nearest(rating: float) -> str:
            return min(points, key=lambda text: abs(points[text] - rating))

        said = Counter(each.annotation.value for each in report.history)
        counts: Counter[str] = Counter()
        for value, count in said.items():
            counts[value if isinstance(value, str) else nearest(value)] += count
        self.tally.show_counts({words: counts[words] for words in (*points, *Skip)})
        self.advice.setText(report.progress.advice)
        self.basis.setText(_basis(report.progress))


def _basis(progress: RatingProgress) -> str:
    pairs = f" The model also learns from {counted(progress.pairs, 'pair')}."
    lines = [f"Rated: {progress.rated:,} of {progress.items:,}.{pairs if progress.pairs else ''}"]
    if progress.error is not None:
        lines.append(
            f"Tried on each rated item without its rating, the model is off by {progress.error:.2f}"
            f" on average. Guessing the mean is off by {progress.plain_error:.2f}."
        )
    if progress.change is not None:
        lines.append(
            f"The last {LOOK_BACK} ratings moved its predictions by {progress.change:.2f}."
        )
    if progress.correlation:
        correlation, items = progress.correlation
        lines.append(
            f"The answers correlate {typeset(correlation, '.2f')} with the data's own ratings, "
            f"on {counted(items, 'item')}."
        )
    return "\n\n".join(lines)

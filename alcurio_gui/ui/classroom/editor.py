"""Making a lesson from views of Explore."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.presenters.lesson_files import SUFFIX, data_of, write_lesson
from alcurio_gui.presenters.lessons import Lesson, Slide
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.studies.sweeps import sweepable
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.widgets.basics import Picker, allow, button, check_box, described, label
from alcurio_gui.ui.widgets.layouts import column, empty, row

LESSON_FILES = f"Lessons (*{SUFFIX})"
_FIGURES = {"none": "no picture", "kernel": "the kernel under σ", "ratings": "the rating axis"}


class LessonEditor(QDialog):
    """A lesson's steps. It stays open beside the window, in which the teacher sets up each view."""

    tried = Signal(Lesson, int)  # and the step to start at
    recalled = Signal(Bookmark)  # a step's view, to be shown in Explore

    def __init__(self, parent: QWidget, view: Callable[[], Bookmark]) -> None:
        """`view` gives what Explore shows, or raises an AlcurioError."""
        super().__init__(parent)
        self.setWindowTitle("Make a lesson")
        self._view = view
        self.slides: list[Slide] = []
        self._name = ""
        self.title = described(QLineEdit("My lesson"), "Title", "The lesson's name.")
        self._saved = self.lesson
        self.steps = described(QListWidget(), "Steps", "The lesson's steps, in order.")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text = described(QPlainTextEdit(tabChangesFocus=True), "Text", "What this step says.")
        self.text.setPlaceholderText("What should the class see here? A few sentences fit best.")
        self.figure = Picker("Picture", "A picture to draw under the step's controls.", 16)
        self._controls = QGridLayout()
        self.status = label(style="muted", wrap=True)
        add = button("Add the view", "Add what Explore shows now as a step.", self.add, "primary")
        tools: dict[str, tuple[str, Callable[[], object]]] = {
            "Up": ("Move this step up.", partial(self._move, -1)),
            "Down": ("Move this step down.", partial(self._move, 1)),
            "Remove": ("Take this step out.", self._remove),
            "Show": ("Show this step's view in Explore.", self._recall),
            "Replace": ("Give this step what Explore shows now.", self._replace),
            "Try it": ("Open the lesson at this step.", self._try),
            "Save…": ("Save the lesson as one file, to hand out.", self.save),
        }
        self.buttons = {name: button(name, *rest) for name, rest in tools.items()}
        up, down, remove, show, replace, try_it, save = self.buttons.values()
        steps = column(self.steps, row(add, up, down, remove, spacing=4))
        step = column(
            self.text,
            label("Controls that the student may move", "muted"),
            self._controls,
            row(self.figure, None, label("Its view", "muted"), show, replace, spacing=4),
        )
        last = row(self.status, try_it, save)
        last.setStretch(0, 1)
        top = row(label("Title"), self.title)
        self.setLayout(column(top, row(steps, step, spacing=14), last, margins=14))
        self.resize(780, 400)
        self.steps.currentRowChanged.connect(self._show_step)
        self.text.textChanged.connect(self._take_text)
        self.figure.picked.connect(self._take_figure)
        self._list(0)

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.title.text().strip() or "My lesson", tuple(self.slides))

    def load(self, lesson: Lesson, name: str) -> None:
        """Go on with a lesson from a file, unless the user would rather keep unsaved work."""
        if self.may_discard():
            self.title.setText(lesson.title)
            self.slides, self._saved, self._name = list(lesson.slides), lesson, name
            self._list(0)

    def add(self) -> None:
        if bookmark := self._current_view():
            place = self.steps.currentRow() + 1
            self.slides.insert(place, Slide(bookmark))
            self._list(place)
            self.text.setFocus()

    def save(self) -> bool:
        """Whether it was saved."""
        if not self._check_texts():
            return False
        lesson, name = self.lesson, self._name or f"lesson{SUFFIX}"
        tables, packing = [path for path in data_of(lesson) if path.is_file()], "no"
        if tables:
            question = f"Whoever gets the lesson needs {listing(path.name for path in tables)}."
            choices = {"yes": "put all of that data into the lesson", "no": "I will send it along"}
            packing = dialogs.choose(self, "The lesson's data", question, choices)
        path = dialogs.ask_to_save(self, "Save the lesson", name, LESSON_FILES) if packing else None
        return self._write(path, packing == "yes") if path else False

    def may_discard(self) -> bool:
        """Ask first, if there is work that has not been saved."""
        if not self.slides or self.lesson == self._saved:
            return True
        choices = {"save": "save it", "discard": "discard the changes"}
        choice = dialogs.choose(self, "Save?", f"“{self.lesson.title}” is not saved.", choices)
        return self.save() if choice == "save" else bool(choice)

    def _write(self, path: Path, with_tables: bool) -> bool:
        try:
            write_lesson(path, self.lesson, with_tables)
        except (AlcurioError, OSError) as error:
            self.status.setText(str(error))
            return False
        self._saved, self._name = self.lesson, path.name
        apart = [p.name for p in data_of(self.lesson) if not (with_tables and p.is_file())]
        along = f" Send {listing(apart)} along, in the same place beside it." if apart else ""
        self.status.setText(f"Wrote {path}.{along}")
        return True

    def _check_texts(self) -> bool:
        """Whether every step has a text. If not, go to the first that lacks one, and say so."""
        for number, slide in enumerate(self.slides):
            if not slide.text.strip():
                self.steps.setCurrentRow(number)
                self.status.setText(f"Step {number + 1} needs a text.")
                return False
        return True

    def _current_view(self) -> Bookmark | None:
        try:
            return self._view()
        except AlcurioError as error:
            self.status.setText(str(error))
            return None

    def _move(self, by: int) -> None:
        place = max(self.steps.currentRow() + by, 0)
        self.slides.insert(place, self.slides.pop(self.steps.currentRow()))
        self._list(place)

    def _remove(self) -> None:
        del self.slides[self.steps.currentRow()]
        self._list(self.steps.currentRow())

    def _recall(self) -> None:
        slide = self.slides[self.steps.currentRow()]
        self.recalled.emit(
            Bookmark(slide.setup, view=slide.bookmark.view) if slide.race else slide.bookmark
        )

    def _replace(self) -> None:
        if bookmark := self._current_view():
            controls, offered = (
                self.slides[self.steps.currentRow()].controls,
                sweepable(bookmark.setup),
            )
            self._change(
                bookmark=bookmark, race=False, controls=[c for c in controls if c in offered]
            )
            self._list(self.steps.currentRow())

    def _try(self) -> None:
        if self._check_texts():
            self.tried.emit(self.lesson, self.steps.currentRow())

    def _take_text(self) -> None:
        if self.slides:
            self._change(text=self.text.toPlainText())

    def _take_figure(self, figure: str) -> None:
        self._change(figure=figure)

    def _take_controls(self) -> None:
        self._change(controls=[name for name, box in self.controls.items() if box.isChecked()])

    def _change(self, **changes: object) -> None:
        number = self.steps.currentRow()
        self.slides[number] = self.slides[number].but(**changes)
        self.steps.item(number).setText(self._row_text(number))

    def _row_text(self, number: int) -> str:
        return f"{number + 1}  {' '.join(self.slides[number].text.split())}"

    def _list(self, current: int) -> None:
        self.steps.blockSignals(True)
        self.steps.clear()
        self.steps.addItems(list(map(self._row_text, range(len(self.slides)))))
        self.steps.setCurrentRow(min(current, len(self.slides) - 1))
        self.steps.blockSignals(False)
        for each in (*self.buttons.values(), self.text, self.figure):
            allow(each, "" if self.slides else "Add a view first.")
        self._show_step(self.steps.currentRow())

    def _show_step(self, number: int) -> None:
        empty(self._controls)
        slide = self.slides[number] if self.slides else Slide(Bookmark())
        offered = sweepable(slide.setup) if self.slides and not slide.race else {}
        self.controls = {name: check_box(s.label, s.help) for name, s in offered.items()}
        for place, (name, box) in enumerate(self.controls.items()):
            box.setChecked(name in slide.controls)
            box.clicked.connect(self._take_controls)
            self._controls.addWidget(box, *divmod(place, 3))
            box.show()
        self.text.setPlainText(slide.text)
        self.figure.offer(_FIGURES, slide.figure)
        labels, strategy = counted(slide.bookmark.view.labels, "label"), slide.setup.policy.strategy
        about = f"{strategy.spec} on {slide.setup.source.path.name}, after {labels}."
        self.status.setText(about if self.slides else "Set up a view in Explore, and add it.")

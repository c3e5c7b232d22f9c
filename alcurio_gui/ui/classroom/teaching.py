"""The Learn menu's work: listing, opening and making lessons."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.lesson_files import built_in_lessons, read_lesson
from alcurio_gui.presenters.lessons import Lesson
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.readers.source import Source
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.classroom.editor import LESSON_FILES, LessonEditor
from alcurio_gui.ui.classroom.window import Classroom
from alcurio_gui.ui.theme import Theme
from alcurio_gui.ui.widgets.basics import literal


class Teaching(QObject):
    failed = Signal(Exception)
    wants = Signal(Bookmark)  # to be shown in Explore

    def __init__(
        self,
        window: QWidget,
        theme: Callable[[], Theme],
        view: Callable[[], Bookmark],
        may_show: Callable[[Source], bool],
    ) -> None:
        """`view` gives what Explore shows. `may_show` says if some data's labels may be seen."""
        super().__init__(window)
        self._window, self._theme, self._view, self._may_show = window, theme, view, may_show
        self.editor: LessonEditor | None = None

    def list_lessons(self, menu: QMenu, before: QAction) -> None:
        """A lesson with a mistake is listed by its file's name, and picking it says why."""
        for number, path in enumerate(built_in_lessons(), 1):
            try:
                title = read_lesson(path).title
            except AlcurioError:
                title = path.name
            action = menu.addAction(f"&{number}  {literal(title)}", partial(self.open, path))
            menu.insertAction(before, action)
        menu.insertSeparator(before)

    def open(self, path: Path | None = None) -> None:
        """Teach the lesson in a file, by default one that the user picks."""
        if path := path or dialogs.ask_to_open(self._window, "Open a lesson", LESSON_FILES):
            try:
                self.teach(read_lesson(path))
            except AlcurioError as error:
                self.failed.emit(error)

    def open_first(self) -> None:
        self.open(built_in_lessons()[0])

    def teach(self, lesson: Lesson, step: int = 0) -> None:
        if all(map(self._may_show, {slide.setup.source for slide in lesson.slides})):
            room = Classroom(self._window, lesson, self._theme())
            room.setWindowState(self._window.windowState())
            room.turn_to(step)
            room.show()

    def add_step(self) -> None:
        self._shown_editor().add()

    def edit(self) -> None:
        if path := dialogs.ask_to_open(self._window, "Edit a lesson", LESSON_FILES):
            lesson = read_lesson(path)
            self._shown_editor().load(lesson, path.name)

    def may_quit(self) -> bool:
        return not self.editor or self.editor.may_discard()

    def _shown_editor(self) -> LessonEditor:
        """Closing it only hides it, so that the lesson lasts as long as the window."""
        if not self.editor:
            self.editor = LessonEditor(self._window, self._view)
            self.editor.tried.connect(self.teach)
            self.editor.recalled.connect(self.wants)
        self.editor.show()
        self.editor.activateWindow()
        return self.editor

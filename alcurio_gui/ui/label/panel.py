"""What the Label workspace needs from the widgets of one kind of question."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.question import Question
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.presenters.label_report import Report
from alcurio_gui.ui.widgets.basics import Picker


class KindPanel(QObject):
    """The widgets of one kind of question.

    Its `form` goes on the start page, `settings` and `more` in the sidebar, and `progress` beside
    the card.
    """

    title: ClassVar[str]  # completes "Ask for"
    link: ClassVar[str]  # leads to it from another kind's start page
    heading: ClassVar[str]  # of the start page
    about: ClassVar[str]  # below that; it may hold {way}, which is hear or see, and {items}

    entered = Signal()  # the form is filled in
    adjusted = Signal(dict)  # the learner's settings that were changed

    form: QWidget
    first: QLineEdit  # where typing begins in the form
    settings: QWidget
    more: QWidget
    progress: QWidget

    def worded(self) -> Question:
        """The question as the form has it now."""
        raise NotImplementedError

    def show_page(self, page: Page) -> None:
        raise NotImplementedError

    def show_report(self, report: Report) -> None:
        raise NotImplementedError

    def say_unusable(self, parent: QWidget) -> object:
        """What to answer when the card is called unusable; nothing, if that is cancelled."""
        return Skip.UNUSABLE

    def picker(self, setting: str, title: str, tip: str) -> Picker:
        """A drop-down list that adjusts one of the learner's settings."""
        made = Picker(title, tip)
        made.picked.connect(partial(self._adjust, setting))
        return made

    def _adjust(self, setting: str, value: str) -> None:
        self.adjusted.emit({setting: value})

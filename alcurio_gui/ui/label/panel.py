"""What the Label workspace needs from the widgets of one kind of question."""

from typing import ClassVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from alcurio_gui.labelling.annotations import Skip
from alcurio_gui.labelling.question import Question
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.presenters.label_report import Report


class KindPanel(QObject):
    """Its `form` goes on the start page, `settings` and `more` in the sidebar, and `progress` next
    to the card. `about` may hold {way}, which is hear or see, and {items}."""

    title: ClassVar[str]  # completes "Ask for"
    link: ClassVar[str]  # leads to it from another kind's start page
    heading: ClassVar[str]
    about: ClassVar[str]

    entered = Signal()  # the form is filled in
    adjusted = Signal(dict)

    form: QWidget
    first: QLineEdit  # where typing begins in the form
    settings: QWidget
    more: QWidget
    progress: QWidget

    def worded(self, question: Question) -> Question:
        """The question as the form has it now."""
        raise NotImplementedError

    def show_page(self, page: Page) -> None:
        raise NotImplementedError

    def show_report(self, report: Report) -> None:
        raise NotImplementedError

    def say_unusable(self, parent: QWidget) -> object:
        """What to answer when the card is called unusable; nothing, if that is cancelled."""
        return Skip.UNUSABLE

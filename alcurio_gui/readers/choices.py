"""What only the user can decide about their data."""

from collections.abc import Mapping
from typing import TypeVar

from alcurio_gui.errors import AlcurioError
from alcurio_gui.settings import Settings, option

S = TypeVar("S", bound=Settings)


class NeedsChoice(AlcurioError):  # noqa: N818
    """Reading stopped at a question. The window asks it; the command line names the option."""

    def __init__(self, setting: str, question: str, choices: Mapping[str, str]) -> None:
        super().__init__(setting, question, choices)
        self.setting = setting
        self.question = question
        self.choices = choices  # each value of the setting, and what it means

    def answer(self, source: S, choice: str) -> S:
        """The source to read instead."""
        before = getattr(source, self.setting)
        return source.but(**{self.setting: (*before, choice) if type(before) is tuple else choice})

    def __str__(self) -> str:
        name = option(self.setting)
        lines = [f"  {name} {value}: {meaning}" for value, meaning in self.choices.items()]
        return "\n".join([f"{self.question} Add one of:", *lines])

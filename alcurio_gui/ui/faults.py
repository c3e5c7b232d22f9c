"""What happens when Alcurio itself goes wrong."""

import platform
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from types import TracebackType

from PySide6.QtWidgets import QDialog, QWidget
from shiboken6 import isValid

from alcurio_gui.paths import data_folder
from alcurio_gui.ui.dialogs import show_text

_MOST_LOG_BYTES = 1_000_000


class Faults:
    """Logs an unexpected exception and shows it. The window stays open."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._dialog: QDialog | None = None

    def report(
        self, _: type[BaseException], error: BaseException, __: TracebackType | None
    ) -> None:
        details = (
            f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC, Alcurio {version('alcurio-gui')}, "
            f"Python {platform.python_version()}, {platform.platform()}\n"
            + "".join(traceback.format_exception(error))
        )
        print(details, file=sys.stderr)
        log, where = data_folder() / "errors.log", ""
        with suppress(OSError):  # The dialog matters more.
            log.parent.mkdir(parents=True, exist_ok=True)
            is_full = log.exists() and log.stat().st_size > _MOST_LOG_BYTES
            with log.open("w" if is_full else "a", encoding="utf-8") as file:
                print(details, file=file)
            where = f" These details are also in {log}."
        # A fault in painting comes again with every frame, and one dialog is enough.
        if not (self._dialog and isValid(self._dialog)):
            lead = f"This is a fault in Alcurio. Your answers are saved, and you can go on.{where}"
            self._dialog = show_text(self._window, "Something went wrong", details, lead)

"""A check that there is a screen. Without one, Qt would end the process instead of raising."""

import os
import sys

from alcurio_gui.errors import AlcurioError

_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def require_screen() -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, _SCREENS)):
        raise AlcurioError("There is no screen to open a window on. See alcurio --help.")

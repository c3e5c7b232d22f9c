"""Qt's plugins, without the virtual keyboard, which is GPL, and those that would bring in much."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_UNUSED = ("virtualkeyboard", "qgtk3", "qpdf", "qeglfs", "qvnc")

hiddenimports, _plugins, _translations = add_qt6_dependencies(__file__)
binaries = [each for each in _plugins if not any(name in Path(each[0]).name for name in _UNUSED)]

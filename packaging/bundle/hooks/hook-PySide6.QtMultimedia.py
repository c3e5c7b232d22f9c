"""Alcurio hands samples straight to the speakers, so Qt needs no FFmpeg of its own."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

hiddenimports, _plugins, _translations = add_qt6_dependencies(__file__)
binaries = [each for each in _plugins if "ffmpeg" not in Path(each[0]).name]

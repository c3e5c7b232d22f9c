"""Alcurio hands samples straight to the speakers, which needs no FFmpeg."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

hiddenimports, _plugins, _translations = add_qt6_dependencies(__file__)
binaries = [each for each in _plugins if "ffmpeg" not in Path(each[0]).name]

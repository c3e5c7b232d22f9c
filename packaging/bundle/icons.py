"""The icon files of Windows and macOS, drawn from the SVG that Linux uses as it is."""

from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader


def write_icons(svg: Path, folder: Path) -> None:
    reader = QImageReader(str(svg))
    reader.setScaledSize(QSize(1024, 1024))
    picture = ImageQt.fromqimage(reader.read())
    folder.mkdir(parents=True, exist_ok=True)
    picture.save(folder / "alcurio.ico")
    picture.save(folder / "alcurio.icns")

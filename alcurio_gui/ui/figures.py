"""Any plot as a figure of a given size, in PNG, SVG or PDF, or its data as CSV.

A fresh view is laid out with the window's text size, as large as the figure's text size calls for,
and the whole is scaled to the page. Lines and markers therefore keep their weight against the text.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.presenters.figure import FORMATS, Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.ui.plots.curves import RunCurves
from alcurio_gui.ui.plots.cuts import CutPlot
from alcurio_gui.ui.plots.drawing import SMALL
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.plots.overview import Overview
from alcurio_gui.ui.plots.sketch import Rows
from alcurio_gui.ui.plots.zones import Ranking, ZoneTree
from alcurio_gui.ui.theme import TEXT_PX, THEMES

_INCH = 25.4
_RUN_VIEWS = {
    "map": Maps,
    "curve": RunCurves,
    "both": Overview,
    "zones": Ranking,
    "tree": ZoneTree,
    "cut": CutPlot,
}

# How to make a view, and how to give it its state.
Subject = tuple[Callable[[], Any], Callable[[Any], object]]


def run_subjects(frame: Frame) -> dict[str, Subject]:
    """The plots of one frame, by their names in `Figure.plot`."""
    return {name: (kind, lambda view: view.show_frame(frame)) for name, kind in _RUN_VIEWS.items()}


def fitted(subject: Subject, figure: Figure) -> Figure:
    """The figure, made as tall as a list or a table needs."""
    with _laid_out(subject, figure) as view:
        if (
            not isinstance(view, Rows)
            or (needs := view.figure_height(view.height())) == view.height()
        ):
            return figure
        height, limits = (needs + 1) * figure.width / view.width(), Figure.declared()["height"]
    return figure.but(height=min(max(height, limits.low), limits.high))


def render(subject: Subject, figure: Figure, dpi: float) -> QImage:
    with _laid_out(subject, figure) as view:
        size = QSizeF(figure.width, figure.height) * dpi / _INCH
        image = QImage(size.toSize(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(size.width() / view.width())
        image.fill(QColor(view.theme.paper))
        _paint(view, image)
    image.setDotsPerMeterX(round(dpi / _INCH * 1000))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def save(subject: Subject, figure: Figure, path: Path) -> None:
    """The path's suffix says in which format."""
    suffix = path.suffix.lower()
    if suffix not in (*FORMATS, ".csv"):
        raise AlcurioError(f"{path}: name a .png, .svg, .pdf or .csv file.")
    figure = fitted(subject, figure)
    if suffix == ".csv":
        from alcurio_gui.project.tables import write_table

        with _laid_out(subject, figure) as view:
            write_table(path, view.table())
        return
    content = _encoded(subject, figure, suffix)
    with writing(path) as draft:
        draft.write_bytes(content)


def _encoded(subject: Subject, figure: Figure, suffix: str) -> bytes:
    """The file's content. Qt never gets the file itself, as it does not report a failed write."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        if not QImageWriter(buffer, b"png").write(render(subject, figure, figure.dpi)):
            raise AlcurioError("The image is too large to make. Lower its size or its dpi.")
    else:
        with _laid_out(subject, figure) as view:
            (_write_svg if suffix == ".svg" else _write_pdf)(view, figure, buffer)
    return bytes(buffer.data().data())


@contextmanager
def _laid_out(subject: Subject, figure: Figure) -> Iterator[Any]:
    make, fill = subject
    pixels_per_mm = 72 / _INCH * round(TEXT_PX * SMALL) / figure.font_size
    view = make()
    try:
        view.is_exporting = True
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.set_theme(THEMES[figure.theme])
        view.setFixedSize((QSizeF(figure.width, figure.height) * pixels_per_mm).toSize())
        fill(view)
        if view.hint:
            raise AlcurioError(f"There is nothing to draw. {view.hint}")
        view.show()
        yield view
    finally:
        view.hide()
        shiboken6.delete(view)


def _paint(view: Any, device: QPaintDevice, scale: float = 1) -> None:
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.fillRect(view.rect(), QColor(view.theme.paper))
        view.paint_to(painter)


def _write_svg(view: Any, figure: Figure, buffer: QBuffer) -> None:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # Version 1.1 can clip.
    svg.setOutputDevice(buffer)
    svg.setTitle(view.accessibleName())
    svg.setDescription("")
    svg.setResolution(2_540)  # Sizes are whole dots, and these are hundredths of a millimetre.
    svg.setSize(QSize(round(100 * figure.width), round(100 * figure.height)))
    svg.setViewBox(QRectF(view.rect()))
    _paint(view, svg)


def _write_pdf(view: Any, figure: Figure, buffer: QBuffer) -> None:
    pdf = QPdfWriter(buffer)
    size, exact = QSizeF(figure.width, figure.height), QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
    pdf.setPageMargins(QMarginsF())
    pdf.setCreator("Alcurio")
    _paint(view, pdf, pdf.width() / view.width())

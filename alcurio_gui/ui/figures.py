"""Any plot as a figure of a given size, in PNG, SVG or PDF, or its data as CSV.

A fresh view is laid out with the window's text size, as large as the figure's text size calls for,
and the whole is scaled to the page. Lines and markers therefore keep their weight against the text.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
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
from alcurio_gui.presenters.figure import AUTO, FORMATS, LIMITS, NO_LIMITS, TALLEST_AUTO, Figure
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.paper_tables import MARKUPS, write_markup
from alcurio_gui.ui.plots.curves import CurvePlot, RunCurves
from alcurio_gui.ui.plots.cuts import CutPlot
from alcurio_gui.ui.plots.drawing import SMALL
from alcurio_gui.ui.plots.maps import Maps
from alcurio_gui.ui.plots.overview import Overview
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.plots.printed_table import PrintedTable
from alcurio_gui.ui.plots.sketch import Rows
from alcurio_gui.ui.plots.zones import Ranking, ZoneTree
from alcurio_gui.ui.theme import TEXT_PX, THEMES

_INCH = 25.4
_ENOUGH_PLOT = 0.55  # An automatic height grows until the plot has this share of the figure.
_HEIGHT_STEP = 4  # mm
_RUN_VIEWS = {
    "map": Maps,
    "curve": RunCurves,
    "both": Overview,
    "zones": Ranking,
    "tree": ZoneTree,
    "cut": CutPlot,
}

# What a figure shows: a function that makes an empty view, and one that fills that view.
Subject = tuple[Callable[[], Any], Callable[[Any], object]]


def run_subjects(frame: Frame) -> dict[str, Subject]:
    """The plots of one frame, by their names in `Figure.plot`."""
    return {name: (kind, lambda view: view.show_frame(frame)) for name, kind in _RUN_VIEWS.items()}


class PlotTraits(NamedTuple):
    """What a plot has, which decides the settings that apply to it."""

    names: list[str]  # that can be renamed
    limits: dict[str, float]  # its own, by their names in `Figure`; none if it has no axes
    has_curves: bool
    is_table: bool


def traits(subject: Subject) -> PlotTraits:
    with _laid_out(subject, Figure()) as view:
        plots = _plots(view)
        has_curves = any(isinstance(plot, CurvePlot) for plot in plots)
        limits = {}
        for plot in _with_limits(plots)[:1]:
            ends = np.array(plot.box.viewRange()) * np.array(plot.units)[:, None]
            limits = dict(zip(LIMITS, ends.ravel().tolist(), strict=True))
        return PlotTraits(_names(view), limits, has_curves, _is_table(view))


def fitted(subject: Subject, figure: Figure) -> Figure:
    """The figure with its final height: what a list needs, or enough for a plot to dominate."""
    with _laid_out(subject, figure) as view:
        if figure.has_limits and not _with_limits(_plots(view)):
            raise AlcurioError("This plot has no axes, so it takes no limits.")
        if isinstance(view, Rows | PrintedTable):
            if (needs := view.figure_height(view.height())) == view.height():
                return figure
            height, limits = (needs + 1) * figure.width / view.width(), Figure.declared()["height"]
            return figure.but(height=min(max(height, limits.low), limits.high))
        if figure.height != AUTO or not _plots(view) or figure.size[1] == TALLEST_AUTO:
            return figure
        shares = {}
        for height in [
            *np.arange(figure.size[1], TALLEST_AUTO, _HEIGHT_STEP).tolist(),
            TALLEST_AUTO,
        ]:
            view.resize(_pixels(figure.but(height=height)))
            _arrange(view, figure)
            shares[height] = min(plot_share(view), _ENOUGH_PLOT)
            if shares[height] == _ENOUGH_PLOT:
                break
    return figure.but(height=max(shares, key=shares.__getitem__))


def render(subject: Subject, figure: Figure, dpi: float) -> QImage:
    """The figure as an image, at `dpi` dots to an inch of its size on paper."""
    with _laid_out(subject, figure) as view:
        size = QSizeF(*figure.size) * dpi / _INCH
        image = QImage(size.toSize(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(size.width() / view.width())
        image.fill(QColor(view.theme.paper))
        _paint(view, image)
    image.setDotsPerMeterX(round(dpi / _INCH * 1000))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def save(subject: Subject, figure: Figure, path: Path, is_one_of_many: bool = False) -> None:
    """Write the figure in the format that the path's suffix names.

    Renaming a name that the plot lacks is an error, unless the figure `is_one_of_many` that share
    their settings.
    """
    suffix = path.suffix.lower()
    if suffix not in (*FORMATS, ".csv", *MARKUPS):
        raise AlcurioError(f"{path}: name a .png, .svg, .pdf, .csv, .tex or .md file.")
    if figure.rename and not is_one_of_many:
        figure.check_names(traits(subject).names)
    figure = fitted(subject, figure)
    if suffix == ".csv":
        from alcurio_gui.project.tables import write_table

        with _laid_out(subject, figure) as view:
            write_table(path, view.table())
        return
    if suffix in MARKUPS:
        with _laid_out(subject, figure) as view:
            if not _is_table(view):
                raise AlcurioError(f"{path}: only a table can be saved as LaTeX or Markdown.")
            write_markup(path, view.printed)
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
    """A filled view of the figure's size and theme, which is never on screen."""
    make, fill = subject
    view = make()
    try:
        view.is_exporting, view.figure = True, figure.but(**NO_LIMITS)
        view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.set_theme(THEMES[figure.theme])
        view.setMinimumSize(1, 1)
        if layout := view.layout():  # The figure's size rules, not the layout's.
            layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        view.resize(_pixels(figure))
        fill(view)
        if view.hint:
            raise AlcurioError(f"There is nothing to draw. {view.hint}")
        view.show()
        _arrange(view, figure)
        yield view
    finally:
        view.hide()
        shiboken6.delete(view)


def _pixels(figure: Figure) -> QSize:
    pixels_per_mm = 72 / _INCH * round(TEXT_PX * SMALL) / figure.points
    return (QSizeF(*figure.size) * pixels_per_mm).toSize()


def _arrange(view: Any, figure: Figure) -> None:
    plots = _plots(view)
    limited = _with_limits(plots)
    for plot in plots:
        plot.become(figure if plot in limited else figure.but(**NO_LIMITS))


def _plots(view: Any) -> list[Plot]:
    return [view] if isinstance(view, Plot) else view.findChildren(Plot)


def _with_limits(plots: list[Plot]) -> list[Plot]:
    """The plots that limits apply to. With a map over a curve, that is the curve."""
    curves: list[Plot] = [plot for plot in plots if isinstance(plot, CurvePlot)]
    return curves or [plot for plot in plots if plot.has_axes]


def _names(view: Any) -> list[str]:
    parts = [view] if _is_table(view) else _plots(view)
    return list(dict.fromkeys(name for part in parts for name in part.names))


def _is_table(view: Any) -> bool:
    return isinstance(view, PrintedTable)


def plot_share(view: Any) -> float:
    """How much of a laid-out figure lies within the axes, or within a map's edge."""
    inside = sum(plot.area.width() * plot.area.height() for plot in _plots(view))
    return float(inside / (view.width() * view.height()))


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
    svg.setSize((QSizeF(*figure.size) * 100).toSize())
    svg.setViewBox(QRectF(view.rect()))
    _paint(view, svg)


def _write_pdf(view: Any, figure: Figure, buffer: QBuffer) -> None:
    pdf = QPdfWriter(buffer)
    size, exact = QSizeF(*figure.size), QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exact))
    pdf.setPageMargins(QMarginsF())
    pdf.setCreator("Alcurio")
    _paint(view, pdf, pdf.width() / view.width())

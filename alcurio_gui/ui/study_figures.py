"""The figures that the compare and rank commands write, with no window."""

import os
import sys
from operator import methodcaller
from pathlib import Path
from typing import cast

from PySide6.QtCore import QPluginLoader
from PySide6.QtGui import QFontDatabase

from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ui import figures
from alcurio_gui.ui.app import application
from alcurio_gui.ui.compare.plot import ComparisonPlot
from alcurio_gui.ui.compare.sweep import HeatMap
from alcurio_gui.ui.rank.labels import AtMargin, ReliabilityPlot, RetentionPlot
from alcurio_gui.ui.rank.precision import PrecisionPlot, StrategyPlot
from alcurio_gui.ui.rank.sweep import SweepTable

_VIEWS = {
    "curves": (ComparisonPlot, "show_standings"),
    "heat_map": (HeatMap, "show_standings"),
    "retention": (RetentionPlot, "show_labels"),
    "reliability": (ReliabilityPlot, "show_labels"),
    "precision": (PrecisionPlot, "show_findings"),
    "sweep": (SweepTable, "show_findings"),
    "strategies": (StrategyPlot, "show_strategies"),
}


def start() -> None:
    """Start Qt without a screen. It would end the process if it could not load what that needs."""
    if sys.platform != "win32":  # There, only the usual platform finds the fonts.
        if not (plugin := QPluginLoader("platforms/qoffscreen")).load():
            raise ImportError(plugin.errorString())
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    if not QFontDatabase.families():
        raise AlcurioError("This machine has no fonts. Install one, such as Inter or DejaVu Sans.")


def save(path: Path, state: tuple[object, ...], figure: Figure) -> list[str]:
    """Draw the plot that the file is named after. `state` holds its view's arguments.

    If the figure renames anything, the result is the names that this plot has.
    """
    view, method = _VIEWS[path.stem]
    if isinstance(study := state[0], MarginStudy):
        margin = cast(float, state[1])
        state = (AtMargin(study, study.curves, study.at(margin), study.classes(margin)),)
    subject = view, methodcaller(method, *state)
    figures.save(subject, figure, path, is_one_of_many=True)
    return figures.traits(subject).names if figure.rename else []

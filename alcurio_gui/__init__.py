"""Alcurio: see, steer and compare active learning on speech emotion.

Importing it loads nothing else, and none of the names below loads Qt.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from alcurio_gui.data.dataset import Dataset
    from alcurio_gui.errors import AlcurioError
    from alcurio_gui.learn.models import add_model
    from alcurio_gui.notebook.results import compare
    from alcurio_gui.notebook.simulation import simulate
    from alcurio_gui.notebook.window import show
    from alcurio_gui.project.file_agreement import agreement
    from alcurio_gui.project.merging import merge
    from alcurio_gui.project.project import Project
    from alcurio_gui.readers.loading import load
    from alcurio_gui.sampling.catalogue import add_strategy
    from alcurio_gui.sampling.known import Known
    from alcurio_gui.sampling.setup import Setup
    from alcurio_gui.sampling.strategy import UtilityStrategy, ZoneStrategy
    from alcurio_gui.settings import setting

_HOMES = {
    "AlcurioError": "errors",
    "Dataset": "data.dataset",
    "Known": "sampling.known",
    "Project": "project.project",
    "Setup": "sampling.setup",
    "UtilityStrategy": "sampling.strategy",
    "ZoneStrategy": "sampling.strategy",
    "add_model": "learn.models",
    "add_strategy": "sampling.catalogue",
    "agreement": "project.file_agreement",
    "compare": "notebook.results",
    "load": "readers.loading",
    "merge": "project.merging",
    "setting": "settings",
    "show": "notebook.window",
    "simulate": "notebook.simulation",
}
__all__ = [
    "AlcurioError",
    "Dataset",
    "Known",
    "Project",
    "Setup",
    "UtilityStrategy",
    "ZoneStrategy",
    "add_model",
    "add_strategy",
    "agreement",
    "compare",
    "load",
    "merge",
    "setting",
    "show",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

"""The window and its pictures, from a process of their own: Qt never enters the caller's."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import cloudpickle

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.notebook.arguments import as_dataset, as_setup, source_of
from alcurio_gui.presenters.screen import require_screen
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from alcurio_gui.studies.presets import opening


def show(data: Any, setup: Setup | None = None, **view: Any) -> "subprocess.Popen[bytes]":
    """Open the window on data in memory, and return its process at once.

    `view` takes the options of `snapshot`, such as `labels=50` and `layout="unfolded"`.
    """
    dataset = as_dataset(data)
    bookmark = opening(source_of(dataset))
    if setup is not None:
        bookmark = _bookmark(dataset, as_setup(setup), bookmark.view)
        if dataset.targets:
            Simulation(setup, Tasks(dataset)(setup))  # A set-up that cannot run fails here.
    seen = View.from_settings(bookmark.view.unusual() | view, "show")
    require_screen()
    process = _start(dataset, Bookmark(bookmark.setup, view=seen), None)
    threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
    return process


def picture(dataset: Dataset, setup: Setup, labels: int) -> bytes:
    """A run's map over its curve, as a PNG."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.png")
        if _start(dataset, _bookmark(dataset, setup, View(labels=labels)), path).wait():
            raise AlcurioError("The map could not be drawn. On Linux, Qt needs system libraries.")
        return path.read_bytes()


def _bookmark(dataset: Dataset, setup: Setup, view: View) -> Bookmark:
    return Bookmark(setup.but(source=source_of(dataset)), view=view)


def _start(dataset: Dataset, bookmark: Bookmark, path: Path | None) -> "subprocess.Popen[bytes]":
    """Run `drawing`. Its own session keeps a notebook's interrupts from closing the window."""
    with tempfile.TemporaryFile() as request:
        cloudpickle.dump((dataset, bookmark, path), request)
        request.seek(0)
        return subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.drawing"],
            stdin=request,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )

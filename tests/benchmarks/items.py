"""The items table at a million rows, labelling many at once, and the neighbour embedding."""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
from PySide6.QtWidgets import QApplication

from alcurio_gui.labelling.bulk import MOST_AT_ONCE
from alcurio_gui.presenters.axes import NEIGHBOUR_AXES
from alcurio_gui.sampling.setup import Setup
from tests.benchmarks.common import Row, made_up, ms
from tests.benchmarks.window import freezes, response, showing
from tests.benchmarks.window import rows as rows
from tests.ui.driver import pause, settle


def measured(what, explore, act):
    """A row with the work's processor time, and how long the window was kept from answering."""
    pause(50)
    start = time.process_time()
    with freezes() as longest:
        response(explore, act)
        pause(5)
    figures = f"{ms(time.process_time() - start)} of work; longest freeze {ms(longest())}"
    return Row(what, "no freeze over 100 ms", figures, longest() <= 0.1)


def a_million_rows():
    with showing(made_up(1_000_000, 20), Setup.of(budget=500), 100) as window:
        explore = window.explore
        panel, scene = explore.browser.panel, explore.frame.scene
        turn = np.linspace(0, 2 * np.pi, 300)
        loop = 2 * np.array([np.cos(turn), np.sin(turn)])

        def select(**changes):
            return partial(panel.selected.emit, changes)

        yield measured("Open the table of 1,000,000 items", explore, explore.side.show_items)
        bar, times = panel.table.verticalScrollBar(), []
        for place in np.random.default_rng(0).integers(bar.maximum(), size=60):
            start = time.thread_time()
            bar.setValue(place)
            QApplication.processEvents()
            times.append(time.thread_time() - start)
        figures = f"{ms(np.median(times))}, slowest {ms(max(times))}"
        yield Row("Scroll to any row and repaint", "16 ms", figures, np.median(times) <= 0.016)
        for what, act in {
            "Sort by probability": select(sort="probability"),
            "Select a row": partial(panel.table.picked.emit, 999_999),
            "Select another": partial(panel.table.picked.emit, 5),
            "Step by one label, sorted by probability": explore.forward,
            "Sort by id": select(sort="id", descending=True),
            "Search": select(search="77"),
            "Clear the search": select(search=""),
            "Filter by a cell": select(cell=("b", "a")),
            "Lasso": partial(explore.maps.lassoed.emit, scene, loop),
            "Select a row of it": partial(panel.table.picked.emit, 7),
            "More like this": explore.more_like_this,
        }.items():
            yield measured(what, explore, act)


def labelling_many():
    data = replace(made_up(MOST_AT_ONCE, 20, test=0), is_test=None)
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, ALCURIO_DATA=folder),
        showing(data, Setup.of(), 10) as window,
    ):
        explore = window.explore
        explore.choose_oracle(True)
        explore.side.show_items()
        settle(window)
        label = partial(explore.browser.panel.labelled.emit, "a")
        yield measured(f"Label {MOST_AT_ONCE:,} items at once", explore, label)
        assert explore.frame.step.labels == MOST_AT_ONCE
        yield measured("Undo that", explore, explore.undo)


def embedding():
    for items in (4_000, 100_000):
        with showing(made_up(items, 20), Setup.of(), 100) as window:
            look = partial(window.explore.map_bar.looked.emit, {"axes": NEIGHBOUR_AXES})
            yield measured(f"t-SNE of {items:,} items", window.explore, look)


PARTS = (a_million_rows, labelling_many, embedding)

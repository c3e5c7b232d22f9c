"""How quickly the window answers, from a user's action to the end of the repaint."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple
from unittest import mock

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.ui.app import application, share_threads
from alcurio_gui.ui.busy_line import BusyLine
from alcurio_gui.ui.window import Window
from tests.benchmarks.common import Row, made_up, ms, paper_sizes, seconds
from tests.ui.driver import pause, settle, wait_until

BARE = """
import os, pyqtgraph as pg
app = pg.mkQApp(); plot = pg.PlotWidget(); plot.resize(1440, 860); plot.show()
app.processEvents(); plot.repaint(); os._exit(0)
"""
OURS = """
import contextlib, os
from alcurio_gui.cli import main, window
@contextlib.contextmanager
def leave_once_drawn():
    yield
    from alcurio_gui.ui.plots.map import MapView
    draw = MapView.draw
    MapView.draw = lambda *arguments: (draw(*arguments), os._exit(0))
window.needing_qt = leave_once_drawn
main([])
"""


@contextmanager
def showing(dataset, setup, labels, layout="auto"):
    # Qt would go on after an exception, and work that fails is quick.
    sys.excepthook = lambda *fault: (sys.__excepthook__(*fault), os._exit(1))
    window = Window(Bookmark(setup, view=View(labels=labels, layout=layout)), dataset)
    window.resize(1440, 860)
    window.show()
    settle(window)
    pause(100)
    yield window
    window.close()
    window.deleteLater()
    pause(1)


def response(workspace, act):
    """Seconds until the action's result has been painted."""
    start, loop = time.perf_counter(), QEventLoop()
    workspace.worker.delivered.connect(loop.quit)
    act()
    while not workspace.worker.is_idle:
        loop.exec()
    QApplication.processEvents()
    return time.perf_counter() - start


class FirstAnswer(NamedTuple):
    """Seconds from an action until something has been painted in answer."""

    picture: float  # the result or a draft of it, such as the run as far as it has been replayed
    sign: float  # that picture, or the busy line if it came sooner
    final: float  # the result


def first_answer(workspace, act):
    """Time the first answer to an action in Explore or Compare, and let the work finish."""
    pause(200)  # A person does not click in the instant of the last result.
    pictures, busy_at, loop, worker = [], [], QEventLoop(), workspace.worker

    def painted():
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        pictures.append(time.perf_counter() - start)
        loop.quit()

    def delivered():
        if worker.is_idle:  # Compare also delivers runs that were finished before the action.
            painted()

    def note_busy(event):
        busy_at.append(time.perf_counter() - start)
        BusyLine.paintEvent(workspace.busy, event)

    worker.drafted.connect(painted)
    worker.delivered.connect(delivered)
    with mock.patch.object(workspace.busy, "paintEvent", note_busy):
        start = time.perf_counter()
        act()
        loop.exec()
    worker.drafted.disconnect(painted)
    worker.delivered.disconnect(delivered)
    response(workspace, lambda: None)
    return FirstAnswer(pictures[0], min(busy_at + pictures), time.perf_counter() - start)


@contextmanager
def freezes():
    """Collects the gaps between the beats of a timer on the GUI thread."""
    beats, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield lambda: np.diff(beats).max()
    timer.stop()


def first_window():
    def launch(script):
        return seconds(lambda: subprocess.run([sys.executable, "-c", script], check=True))

    bare, ours = np.min([(launch(BARE), launch(OURS)) for _ in range(7)], axis=0)
    measured = f"{ours / bare:.2f} × ({ms(ours)})"
    yield Row(
        "First window with the toy drawn, against a bare one",
        "1.5 × at most",
        measured,
        ours / bare <= 1.5,
    )


def stepping():
    for size, dataset, setup in paper_sizes():
        with showing(dataset, setup, setup.budget - 240) as window:
            explore = window.explore
            steps = [response(explore, explore.forward) for _ in range(100)]
            typical, slow = np.percentile(steps, [50, 95])
            measured = f"{ms(typical)}; 95% within {ms(slow)}"
            yield Row(f"One step and its repaint, {size}", "16.7 ms", measured, slow <= 1 / 60)

            frames = []
            explore.worker.delivered.connect(frames.append)
            explore.transport.speed.setCurrentIndex(explore.transport.speed.findData("60"))
            elapsed = seconds(lambda: (explore.play(), pause(2_000), explore.play()))
            rate = len(frames) / elapsed
            yield Row(
                f"Playback, {size}",
                "60 steps a second",
                f"{rate:.0f}, each drawn",
                round(rate) >= 60,
            )

            response(explore, explore.finish)
            places = np.random.default_rng(0).integers(setup.budget, size=60).tolist()
            worst = max(response(explore, lambda: explore.seek(place)) for place in places)
            yield Row(
                f"Scrubbing in {setup.budget:,} labels, at worst", "50 ms", ms(worst), worst < 0.05
            )

            worst = max(
                response(explore, lambda: explore.settings.changed.emit({"alpha": a}))
                for a in (0.2, 0.7)
            )
            yield Row(f"From moving α to the replayed map, {size}", "", ms(worst))


def large_pools():
    for features in (2, 20):
        with showing(made_up(100_000, features), Setup(), 100) as window:
            explore = window.explore
            ours = np.median([response(explore, explore.forward) for _ in range(60)])
            x, y = explore.frame.scene.plane.pool
        brushes = np.array([pg.mkBrush(k) for k in range(6)])[np.arange(len(x)) % 6]
        theirs = seconds(lambda: pg.ScatterPlotItem().setData(x, y, brush=brushes, pen=None), 2)
        what = f"One step and its repaint, 100,000 × {features}, against setData"
        yield Row(what, "10 ×", f"{theirs / ours:.0f} × ({ms(ours)})", theirs / ours >= 10)


def layouts():
    dataset = made_up(100_000, 20)
    forms = {
        "zones in the plane": (("PC1", "PC2"), "projection"),
        "one zone lit": ((), "projection"),
        "unfolded": ((), "unfolded"),
    }
    for form, (plane, layout) in forms.items():
        with showing(dataset, Setup(plane=plane, budget=500), 250, layout) as window:
            explore = window.explore
            steps = [timed(lambda: response(explore, explore.forward)) for _ in range(100)]
            (typical, cpu), (slow, slow_cpu) = np.percentile(steps, [50, 95], axis=0)
            measured = f"{ms(typical)} ({ms(cpu)} of CPU); 95% within {ms(slow)} ({ms(slow_cpu)})"
            what = f"One step and its repaint, 100,000 × 20, {form}"
            yield Row(what, "16 ms", measured, typical < 0.016)
            if layout == "unfolded":
                yield from gliding(explore)


def timed(work):
    """The seconds that some work takes by the clock, and of CPU time in all threads."""
    start = time.process_time()
    return seconds(work), time.process_time() - start


def gliding(explore):
    view = explore.maps.current
    for layout in ("projection", "unfolded"):
        response(explore, lambda: explore.map_bar.looked.emit({"layout": layout}))
        with mock.patch.object(view, "tags", wraps=view.tags) as painted:  # once in each repaint
            elapsed, cpu = timed(lambda: wait_until(lambda: not view.is_gliding))
        frames = painted.call_args_list
        rate = len(frames) / elapsed
        measured = f"{rate:.0f} ({ms(cpu / len(frames))} of CPU each)"
        yield Row(f"Gliding to {layout}, 100,000 items", "30 frames a second", measured, rate >= 30)


def comparing():
    for size, dataset, setup in paper_sizes():
        with (
            showing(
                dataset, setup.updated({"target": next(iter(dataset.ratings), "")}), 0
            ) as window,
            freezes() as longest,
        ):
            window.show_compare()
            compare, first, times = window.workspace, [], []
            for change in [{"alpha": 0.3}, {"sigma": 0.3}, {"margin": 0.1}, {"alpha": 0.8}]:
                wait_until(lambda: (now := compare.standings) and now.done == now.total)

                def is_redrawn(or_drafted, before=compare.standings.entries):
                    pairs = zip(before, compare.standings.entries, strict=True)
                    changed = [new for old, new in pairs if new.setup != old.setup]
                    return any(new.summary or (or_drafted and new.draft) for new in changed)

                start = time.perf_counter()
                compare.settings.changed.emit(change)
                for or_drafted, taken in ((True, first), (False, times)):
                    wait_until(partial(is_redrawn, or_drafted))
                    compare.plot.viewport().repaint()
                    taken.append(time.perf_counter() - start)
            what = f"From moving α, σ or margin to a new curve or its draft, {size}, at worst"
            yield Row(what, "100 ms", ms(max(first)), max(first) < 0.1)
            what = f"From moving α, σ or margin to a fully scored curve, {size}, at worst"
            yield Row(what, "200 ms", ms(max(times)), max(times) < 0.2)
            yield Row(
                f"Longest freeze while comparing, {size}", "100 ms", ms(longest()), longest() < 0.1
            )


def cancelling():
    _, dataset, setup = next(paper_sizes())
    with showing(dataset, setup, 100) as window, freezes() as longest:
        explore = window.explore
        explore.settings.changed.emit({"model": "RandomForestClassifier", "strategy": "risk"})
        pause(4_000)
        stop = response(explore, explore.cancel)
        yield Row(
            "Longest freeze, loading and running a random forest",
            "100 ms",
            ms(longest()),
            longest() < 0.1,
        )
        yield Row("Cancelling that", "1 s", ms(stop), stop < 1)


PARTS = (first_window, stepping, large_pools, layouts, comparing, cancelling)


def rows(parts):
    application()
    collector = share_threads()
    with tempfile.TemporaryDirectory() as os.environ["ALCURIO_CACHE"]:
        for part in parts:
            yield from part()
    collector.timer.stop()

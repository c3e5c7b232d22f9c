"""The window at a million items, in a process of its own so that the memory is all its own."""

import os

import psutil
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from alcurio_gui.sampling.setup import Setup
from tests.benchmarks.common import Row, made_up, ms, seconds
from tests.benchmarks.window import freezes, showing
from tests.benchmarks.window import rows as rows
from tests.ui.driver import pause


def a_million():
    dataset = made_up(1_000_000, 20)
    with freezes() as longest, showing(dataset, Setup.of(budget=50_000), 100) as window:
        explore = window.explore
        view, box = explore.maps.current, explore.maps.current.box
        moves = {
            "Pan": lambda k: box.translateBy(x=0.05 * (-1) ** k),
            "Zoom": lambda k: box.scaleBy((0.9, 0.9) if k < 10 else (1.1, 1.1)),
            "Hover": lambda k: QTest.mouseMove(
                view.viewport(), view.rect().center() + QPoint(5 * k, k)
            ),
        }
        for name, move in moves.items():
            worst = max(
                seconds(lambda: (move(k), view.viewport().repaint(), pause(0))) for k in range(20)
            )
            yield Row(
                f"{name} at 1,000,000 items, slowest frame", "100 ms", ms(worst), worst <= 0.1
            )
        yield Row(
            "Longest freeze, opening and viewing 1,000,000 × 20",
            "100 ms",
            ms(longest()),
            longest() < 0.1,
        )
        minutes, used = float(os.environ.get("ALCURIO_PLAY_MINUTES", 10)), []
        explore.play()
        for _ in range(20):
            pause(int(minutes * 3_000))
            used.append(psutil.Process().memory_info().rss / 1e9)
        explore.play()
        early, late = max(used[:10]), max(used[10:])
        measured = f"{early:.2f} GB, then {late:.2f} GB at {explore.frame.step.labels:,} labels"
        what = f"Memory at 1,000,000 × 20, over {minutes:g} minutes of playback"
        yield Row(what, "1.5 GB, flat", measured, late < min(1.5, 1.05 * early))


PARTS = (a_million,)

"""The Label workspace's speed. For whole jobs, see labelling_jobs.py.

python -m tests.benchmarks.labelling [latency] [freeze]
"""

import os
import subprocess
import sys
import tempfile
import threading
import time

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

import alcurio_gui as alcurio
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.readers.source import Source
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui.app import application, share_threads
from alcurio_gui.ui.window import Window
from tests.benchmarks.sampler_tasks import DATA
from tests.labelling import learner
from tests.problems import blobs
from tests.ui.driver import pause, press, settle, wait_until
from tests.ui.null_sink import null_sink, parec


def labelling_window(data):
    window = Window(opening(Source(data.name)), data)
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    settle(window)
    window.show_label()
    settle(window)
    return window


def press_the_true_class(label):
    truth = learner(label.project).task.truth[label.project.dataset.rows[label.page.card.items[0]]]
    QTest.keyClick(label, str(truth + 1))


def latency(answers=60):
    """From a key press to the next clip's first samples at the sink, as parec reports them."""
    onsets, started = [], []

    def watch(stream):
        was_silent = True
        while block := stream.read(64):
            if was_silent and any(block):
                onsets.append(time.perf_counter())
            was_silent = not any(block)

    with null_sink() as server, subprocess.Popen(parec(server), stdout=subprocess.PIPE) as recorder:
        os.environ["PULSE_SERVER"] = server
        threading.Thread(target=watch, args=[recorder.stdout], daemon=True).start()
        data = alcurio.load(DATA / "crema-d")
        for classes in (["anger", "other"], data.labels["emotion"].classes):
            window = labelling_window(data)
            label, delays, costs = window.workspace, [], []
            label.listener.started.connect(lambda: started.append(time.process_time()))
            label._send(
                label.presenter.start, Classes("emotion").renamed([("", c) for c in classes])
            )
            settle(window)
            for _ in range(answers):
                pause(250)
                label.listener.stop()  # So that the next onset is the next clip's.
                pause(100)
                onsets.clear()
                pressed, used = time.perf_counter(), time.process_time()
                press_the_true_class(label)
                wait_until(lambda: onsets)
                delays.append(1e3 * (onsets[0] - pressed))
                costs.append(1e3 * (started[-1] - used))
            window.close()
            median, most, worst = np.percentile(delays, [50, 95, 100])
            print(
                f"key to sound, {len(data):,} clips, {len(classes)} classes: "
                f"median {median:.0f} ms, 95% within {most:.0f}, worst {worst:.0f}; "
                f"processor time {np.median(costs):.0f} ms"
            )
        recorder.terminate()


def freeze(answers=10):
    """The longest gap between the ticks of a 1 ms timer."""
    window, ticks = labelling_window(blobs(100_000, 200, is_test=None)), []
    timer = QTimer(window, interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    label, waits = window.workspace, []
    press(window, "Return")
    for _ in range(answers):
        item, pressed = label.page.card.items, time.perf_counter()
        press_the_true_class(label)
        wait_until(lambda item=item: label.page.card.items != item)
        waits.append(1e3 * (time.perf_counter() - pressed))
        pause(100)
    for keys in ("Ctrl+Z", "1", "Ctrl+1", "2", "Ctrl+2"):
        press(window, keys)
    window.close()
    print(
        f"100,000 items of 200 features: longest freeze {1e3 * np.diff(ticks).max():.0f} ms; "
        f"next item after a median of {np.median(waits):.0f} ms"
    )


PARTS = {
    "latency": latency,
    "freeze": freeze,
}

if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app, collector = application(), share_threads()
    with tempfile.TemporaryDirectory() as os.environ["ALCURIO_DATA"]:
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()

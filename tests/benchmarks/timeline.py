"""A two-hour stereo M4A in the window: `python -m tests.benchmarks.timeline [FOLDER]`.

Sound goes to a PulseAudio sink of its own. A folder keeps the recording for the next run.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import av
import numpy as np
import psutil
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import alcurio_gui as alcurio
from alcurio_gui.speech import audio, ffmpeg
from alcurio_gui.ui.app import application, share_threads
from alcurio_gui.ui.window import Window
from tests import calls
from tests.benchmarks.common import ms
from tests.ui import null_sink
from tests.ui.driver import pause, settle, wait_until

RATE, TURNS = 48_000, 1_800
BEEP = 4  # seconds into the recording, in a pause


def write_project(folder):
    """One minute of a call, 120 times over, with a table of its turns and 40 answers."""
    sound, said = calls.call(angry=[3, 8], turns=15)
    sound = np.array([audio.resample(side, calls.RATE, RATE)[: 60 * RATE] for side in sound.T])
    sound[:, BEEP * RATE :][:, : RATE // 10] = 0.8 * np.sin(np.arange(RATE // 10) / 10)
    (folder / "calls").mkdir()
    with av.open(str(folder / "calls" / "long.m4a"), "w") as file:
        stream = file.add_stream("aac", RATE, layout="stereo", bit_rate=96_000)
        frame = av.AudioFrame.from_ndarray(sound.astype(np.float32), "fltp", "stereo")
        frame.sample_rate, frame.pts = RATE, 0
        packets = [*stream.encode(frame), *stream.encode(None)][1:-1]
        for number in range(7_200 * RATE // 1_024):
            packet = av.Packet(bytes(packets[number % len(packets)]))
            packet.stream, packet.time_base = stream, packets[0].time_base
            packet.pts, packet.dts, packet.duration = number * 1_024, number * 1_024, 1_024
            file.mux(packet)
    minute = len(packets) * 1_024 / RATE
    lines = (
        f'long.m4a,{"AB"[side]},{start + k * minute:.3f},{end + k * minute:.3f},"{words}"'
        for k in range(TURNS // len(said))
        for side, start, end, words in said
    )
    table = "\n".join(["file,channel,start,end,transcript", *lines])
    (folder / "calls" / "turns.csv").write_text(table, encoding="utf-8")
    data = alcurio.load(folder / "calls")
    with alcurio.Project.create(folder / "long.alcurio", data, ["angry", "other"]) as project:
        for row in range(40):
            project.tell(data.ids[row], "angry" if row % 15 in (3, 8) else "other")


def timed(work):
    """The seconds that pass, and those of the processor."""
    before = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - before


def report(what, times, share=50):
    passed, spent = np.percentile(np.atleast_2d(times), share, axis=0)
    print(f"{what}: {ms(passed)} ({ms(spent)} of the processor)", flush=True)


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def wait_for_waveform(view):
    def is_whole():
        return view.overview and not view.overview.lacking(view.first, view.first + view.span)

    wait_until(is_whole, 600)
    view.repaint()


def open_window(folder):
    project = alcurio.Project.open(folder / "long.alcurio")
    project.session.is_revealed = True
    window = Window(project.bookmark, project)
    window.resize(1_440, 860)
    window.show()
    wait_until(lambda: window.workspace.call.call)
    wait_for_waveform(window.workspace.call.timeline)
    return window


def pan(view):
    for span in (30, 600, 3_600):
        view.look(0, span)
        firsts = np.linspace(0, view.length - span, 200)
        frames = [timed(lambda: (view.look(first, span), view.repaint())) for first in firsts]
        report(f"A frame of panning over {span} s, 95th percentile", frames, 95)


def click_and_listen(window, server):
    """The delay from a click to the sound, and how far the cursor is from a beep when it sounds."""
    view, blocks = window.workspace.call.timeline, []
    with subprocess.Popen(null_sink.parec(server), stdout=subprocess.PIPE, bufsize=0) as recorder:

        def record():
            while block := recorder.stdout.read(1_024):
                blocks.append((time.perf_counter(), np.abs(np.frombuffer(block, "f4")).max()))

        (thread := threading.Thread(target=record)).start()

        def first_above(level):
            return next((when for when, peak in blocks if peak > level), None)

        def click(seconds):
            window.workspace.listener.stop()
            view.look(seconds - 2, 4)
            pause(400)
            blocks.clear()
            at = QPoint(round(view.x_of(seconds)), round(view.lanes[0].wave.center().y()))
            clicked = time.perf_counter()
            QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=at)
            return clicked

        delays, gaps = [], []
        for seconds in np.random.default_rng(0).uniform(10, 7_000, 20):
            clicked = click(seconds)
            wait_until(lambda: first_above(0))
            delays.append(first_above(0) - clicked)
        for _ in range(8):
            click(BEEP - 0.6)
            cursor = []
            while (view.cursor_time or 0) < BEEP + 0.3 or not cursor:
                pause(2)
                cursor.append((view.cursor_time or 0, time.perf_counter()))
            gaps.append(first_above(0.4) - next(t for at, t in cursor if at >= BEEP))
        recorder.terminate()
        thread.join()
    print(f"From a click to the sound: {ms(np.median(delays))}, at most {ms(max(delays))}")
    print(f"The cursor's lead on the sound: {ms(np.median(gaps))}, {np.round(gaps, 3)}")


def go(label, *command):
    before = label.call.call
    label._send(*command)
    wait_until(lambda: label.call.call is not before)


def come_to_recording(label):
    """As in a new session: nothing of the recording is in memory."""
    ffmpeg._known.clear()
    ffmpeg._idle.clear()
    label.call._overview = label.call.timeline.overview = None
    go(label, label.presenter.pick, label.dataset.ids[-5])
    wait_for_waveform(label.call.timeline)


def mend(label):
    times = []
    for turn in label.call.call.turns[50:55]:
        settle(label.window())
        move = label.presenter.mend, "move", (turn.id, turn.start - 0.1)
        times.append(timed(lambda: go(label, *move)))
    report("Moving a boundary, with the model trained again", times)


def main(folder, server):
    os.environ |= {"ALCURIO_CACHE": str(folder / "cache"), "ALCURIO_DATA": str(folder / "data")}
    os.environ |= {"PULSE_SERVER": server, "QT_QPA_PLATFORM": "offscreen"}
    if not (folder / "long.alcurio").exists():
        write_project(folder)
        subprocess.run([sys.executable, "-m", __spec__.name, folder, "first"], check=True)
    kept = [application(), share_threads()]
    report("Opening the project in a new window", timed(lambda: kept.append(open_window(folder))))
    label = kept[-1].workspace
    view = label.call.timeline
    settle(kept[-1])
    report("Coming to the recording's timeline", timed(lambda: come_to_recording(label)))
    settle(kept[-1])
    label.listener.stop()
    before = megabytes()
    report("All two hours in view", timed(lambda: (view.look(0, 7_200), wait_for_waveform(view))))
    if "first" not in sys.argv:
        pan(view)
        click_and_listen(kept[-1], server)
        label.listener.stop()
        print(f"Memory: {before:.0f} MB before panning and playing, {megabytes():.0f} MB after")
        mend(label)
    kept[-1].close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, null_sink.null_sink() as sink:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary), sink)

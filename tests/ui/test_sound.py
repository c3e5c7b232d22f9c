"""Real playback, recorded from a PulseAudio null sink. Qt finds its devices once per process."""

import os
import shutil
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
from PySide6.QtWidgets import QWidget

from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.listening import SLOWER, listen, pitch_track, shared_scale, slowed
from alcurio_gui.ui import listener, sound
from alcurio_gui.ui.sound import Player
from tests.labelling import recordings, tone
from tests.ui.driver import press, wait_until
from tests.ui.null_sink import RATE, null_sink, recording

PLAY = """
import sys
from pathlib import Path
from PySide6.QtCore import QCoreApplication
from alcurio_gui.speech.audio import Clip
from alcurio_gui.ui.sound import Player

app = QCoreApplication()
player = Player()
player.ended.connect(app.quit)
player.play(Clip(Path(sys.argv[1]), 0.25, 1.25))
app.exec()
"""
UNPLUG = """
import subprocess
import numpy as np
from PySide6.QtCore import QCoreApplication
from alcurio_gui.ui import sound

sound._STALL_MS = 100
app = QCoreApplication()
player = sound.Player()
player.failed.connect(print)
player.failed.connect(app.quit)
player.ended.connect(app.quit)
player.play_samples(np.zeros(30 * 16_000, np.float32), 16_000)
subprocess.run(["pactl", "unload-module", "module-null-sink"], check=True)
app.exec()
"""


@pytest.mark.skipif(not shutil.which("pulseaudio"), reason="PulseAudio is not installed")
def test_the_whole_clip_reaches_the_speakers(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.4, 0.4, 2 * RATE)
    soundfile.write(path := tmp_path / "noise.wav", noise, RATE, "FLOAT")
    with null_sink() as server, recording(server, tmp_path / "heard.raw") as heard:
        environment = os.environ | {"PULSE_SERVER": server}
        subprocess.run([sys.executable, "-c", PLAY, path], env=environment, check=True, timeout=60)
        size = heard.stat().st_size
        wait_until(lambda: heard.stat().st_size > size + RATE)
    samples, clip = np.fromfile(heard, np.float32), noise[RATE // 4 : RATE // 4 + RATE]
    # A busy machine may leave silent gaps, but must lose nothing.
    np.testing.assert_array_equal(samples[samples != 0], clip.astype(np.float32))


@pytest.mark.skipif(not shutil.which("pactl"), reason="PulseAudio is not installed")
def test_an_unplugged_device_is_reported():
    with null_sink() as server:
        environment = os.environ | {"PULSE_SERVER": server}
        said = subprocess.check_output([sys.executable, "-c", UNPLUG], env=environment, timeout=60)
    assert b"failed or was unplugged" in said


@pytest.fixture
def sinks(monkeypatch):
    """The sinks that were opened, on a device that plays nothing until it is told to."""
    multimedia = pytest.importorskip("PySide6.QtMultimedia")
    opened, qt = [], multimedia.QtAudio

    def open_sink(*_):
        sink = Mock(**{"error.return_value": qt.Error.NoError, "processedUSecs.return_value": 0})

        def finish(state, error, has_read_all):
            if has_read_all:
                sink.start.call_args.args[0].readAll()
            sink.state.return_value, sink.error.return_value = qt.State[state], qt.Error[error]
            sink.stateChanged.connect.call_args.args[0]()

        opened.append(finish)
        return sink

    device = Mock(**{"isNull.return_value": False, "description.return_value": "Headset"})
    monkeypatch.setattr(multimedia, "QMediaDevices", Mock(defaultAudioOutput=lambda: device))
    monkeypatch.setattr(multimedia, "QAudioSink", open_sink)
    monkeypatch.setattr(Player, "why_not", staticmethod(str))
    return opened


@pytest.mark.parametrize(
    "ending",
    [
        ("StoppedState", "IOError", False),
        ("StoppedState", "FatalError", True),
        ("StoppedState", "NoError", False),
    ],
)
def test_a_sound_that_a_device_cut_off_is_not_heard(qtbot, sinks, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(listener, "TOO_SOON", 0)
    qtbot.addWidget(parent := QWidget())
    player, said = listener.Listener(parent), []
    player.refused.connect(said.append)
    player.ended.connect(lambda: said.append("ended"))
    player.present(listen(Clip(recordings(tmp_path / "wav", count=1) / "secret-x0.wav")))
    sinks[0](*ending)
    assert len(said) == 1
    assert "Headset failed or was unplugged" in said[0]
    assert not player.is_playing
    assert not player.accepts_answer()

    player.replay()
    sinks[1]("IdleState", "NoError", True)
    assert said[-1] == "ended"
    assert player.accepts_answer()


def test_without_the_sound_libraries_the_window_says_so(open_window, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    window = open_window(recordings(tmp_path / "wav"))
    press(window, "Return")
    assert "a system library is missing" in window.toast.text.text()
    press(window, "1")
    assert window.workspace.page.can_undo


def test_a_stream_of_presses_cannot_label_unheard_clips(open_window, tmp_path, monkeypatch):
    played = []
    monkeypatch.setattr(Player, "why_not", staticmethod(str))
    monkeypatch.setattr(
        Player, "play_samples", lambda _, samples, rate: played.append(len(samples))
    )
    monkeypatch.setattr(listener, "TOO_SOON", 60)
    window = open_window(recordings(tmp_path / "wav"))
    for key in ("Return", *"1111", "R", "Shift+R"):
        press(window, key)
    assert not window.workspace.page.can_undo
    assert played == pytest.approx([6_400, 6_400, 6_400 / SLOWER], rel=0.06)
    monkeypatch.setattr(listener, "TOO_SOON", 0)
    press(window, "1")
    assert len(played) == 4


def test_slower_keeps_the_pitch(tmp_path):
    heard = listen(Clip(recordings(tmp_path / "wav", count=1, seconds=1) / "secret-x0.wav"))
    slow = slowed(heard)
    pitch = np.abs(np.fft.rfft(slow)).argmax() * heard.rate / len(slow)
    assert pitch == pytest.approx(130, abs=1.5)


def test_a_pair_is_drawn_to_the_longer_and_the_louder_and_each_has_its_pitch(tmp_path):
    tone(tmp_path / "a.wav", 220, seconds=1)
    samples, rate = soundfile.read(tmp_path / "a.wav")
    soundfile.write(tmp_path / "b.wav", samples[: rate // 2] * 2, rate)
    a, b = (listen(Clip(tmp_path / name)) for name in ("a.wav", "b.wav"))
    scale = shared_scale([a, b])
    assert (scale.seconds, scale.peak) == pytest.approx((1, 0.6), abs=0.01)
    assert scale.decibels == pytest.approx(a.scale.decibels + 6, abs=0.5)
    assert np.median(pitch_track(a, 0, 1)[1]) == pytest.approx(220, abs=2)


def test_a_pair_loops_in_turn_until_the_loop_is_switched_off(qtbot, sinks, tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "_GAP_MS", 0)
    qtbot.addWidget(parent := QWidget())
    player, folder = listener.Listener(parent), recordings(tmp_path / "wav", count=2)
    pair = [listen(Clip(path)) for path in sorted(folder.iterdir())]
    player.present(*pair)
    player.toggle_loop()
    for count in (1, 2, 3, 4):
        wait_until(lambda count=count: len(sinks) == count)
        assert [player.cursor_in(each) for each in pair] == ([0, None] if count % 2 else [None, 0])
        if count == 4:
            player.toggle_loop()
        sinks[-1]("IdleState", "NoError", True)
    assert not player.is_playing


def test_pieces_are_resampled_with_no_click_between_them():
    samples = np.sin(2 * np.pi * 200 * np.arange(8_000) / 8_000)
    joined = np.concatenate(list(sound._resampled(np.array_split(samples, 7), 8_000, 48_000)))
    expected = np.sin(2 * np.pi * 200 * np.arange(47_000) / 48_000)
    np.testing.assert_allclose(joined[200:47_000], expected[200:], atol=0.01)

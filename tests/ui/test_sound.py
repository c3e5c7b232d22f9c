"""Real playback, recorded from a PulseAudio null sink. Qt finds its devices once per process."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.listening import SLOWER, listen, slowed
from alcurio_gui.ui import listener
from alcurio_gui.ui.sound import Player
from tests.labelling import recordings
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


def test_without_the_sound_libraries_the_window_says_so(open_window, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtMultimedia", None)
    window = open_window(recordings(tmp_path / "wav"))
    press(window, "Return")
    assert "a system library is missing" in window.toast.text.text()
    press(window, "1")
    assert window.workspace.page.has_answers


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
    assert not window.workspace.page.has_answers
    assert played == pytest.approx([6_400, 6_400, 6_400 / SLOWER], rel=0.06)
    monkeypatch.setattr(listener, "TOO_SOON", 0)
    press(window, "1")
    assert len(played) == 4


def test_slower_keeps_the_pitch(tmp_path):
    sound = listen(Clip(recordings(tmp_path / "wav", count=1, seconds=1) / "secret-x0.wav"))
    slow = slowed(sound)
    pitch = np.abs(np.fft.rfft(slow)).argmax() * sound.rate / len(slow)
    assert pitch == pytest.approx(130, abs=1.5)

"""Telephone-band copies of recordings, for fitting and testing the emotion space."""

from pathlib import Path

import soundfile
from scipy.signal import butter, sosfilt

from alcurio_gui.speech import audio
from alcurio_gui.speech.audio import Clip

RATE = 8000  # Hz
_BAND = butter(6, (300, 3400), "bandpass", fs=RATE, output="sos")


def telephone_copy(clip: Clip, path: Path) -> Clip:
    """Write the clip as a telephone line would carry it: 300 to 3,400 Hz, at 8 kHz, in µ-law."""
    samples, rate = audio.read(clip)
    passed = sosfilt(_BAND, audio.resample(samples, rate, RATE))
    soundfile.write(path, passed.clip(-1, 1), RATE, "ULAW", format="WAV")
    return Clip(path)

"""Made-up callers, and how their mood bends a synthesised sentence.

Piper speaks the sentence plainly. The WORLD vocoder takes it apart into pitch, spectral envelope
and breath, which are changed and put together again.
"""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import onnxruntime
import pyworld  # type: ignore[import-not-found]
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found, unused-ignore]
from piper import PiperVoice  # type: ignore[import-not-found]
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from alcurio_gui.arrays import Floats
from alcurio_gui.speech.audio import RATE, resample

# Bryce Beattie trained these on public-domain recordings and put them in the public domain.
VOICES = (
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",  # twice, for as many low voices as high
    "en/en_GB/cori/high/en_GB-cori-high",
)
_PERIOD = 5.0  # ms from one of the vocoder's frames to the next


@dataclass(frozen=True)
class Caller:
    """A voice, and habits that a model may mistake for a mood."""

    voice: str
    pitch: float  # semitones above the voice's own
    formants: float  # a factor; a shorter throat raises them
    tempo: float
    effort: float  # in the units of arousal
    gain: float  # dB, from the telephone line
    hiss: float  # dB

    @classmethod
    def drawn(cls, number: int, rng: np.random.Generator) -> Self:
        size = rng.uniform(-1, 1)
        return cls(
            voice=VOICES[number % len(VOICES)],
            pitch=2 * size + rng.uniform(-1.5, 1.5),
            formants=1 + 0.08 * size,
            tempo=rng.uniform(0.9, 1.08),
            effort=rng.normal(0, 0.12),
            gain=rng.uniform(-3, 3),
            hiss=rng.uniform(-66, -56),
        )

    def say(self, text: str, anger: float, joy: float, rng: np.random.Generator) -> Floats:
        """The text at `RATE`, with anger and joy from 0 to 1. No two turns show a mood alike."""
        anger += rng.normal(0, 0.15)  # some hold it in, and some only sound cross

        def cue(of_anger: float, of_joy: float) -> float:
            return of_anger * anger + of_joy * joy + rng.normal(0, 0.2)

        hertz, envelope, breath = _spoken(self.voice, text)
        voiced = hertz > 0
        semitones = 12 * np.log2(hertz[voiced])
        middle = np.median(semitones)
        height, swing = self.pitch + 5 * cue(0.9, 1), 0.85 + 0.7 * cue(0.8, 1)
        fall = 3 * cue(1, -0.3) * np.linspace(0.5, -0.5, len(semitones))
        rasp = 0.5 * max(0, cue(1, 0) - 0.2) * rng.normal(size=len(semitones))
        hertz = hertz.copy()
        bent = middle + height + swing * (semitones - middle).clip(-7, 7) + fall + rasp
        hertz[voiced] = 2 ** (bent / 12)

        effort = self.effort + cue(1, 0.6)
        bins = np.linspace(0, RATE / 2, envelope.shape[1])
        formants = self.formants * (1 + 0.04 * effort)  # an open jaw raises them
        levels = make_interp_spline(bins, 10 * np.log10(envelope), k=1, axis=1)(
            np.minimum(bins / formants, RATE / 2)
        )
        pressed = np.interp(bins, [150, 700, 2500, 8000], [-6, 3, 9, 2])
        levels += (effort - 0.25) * np.outer(gaussian_filter1d(voiced * 1.0, 2), pressed)
        stress = gaussian_filter1d(10 * np.log10(envelope.sum(axis=1)), 8)
        levels += 0.3 * cue(1, 0.3) * (stress - stress.max()).clip(-20)[:, None]

        period = _PERIOD / (self.tempo * (1 + 0.12 * cue(1, 0.7)))
        power = np.ascontiguousarray(10 ** (levels / 10))
        sound = pyworld.synthesize(hertz, power, breath, RATE, period)
        sound *= 10 ** ((self.gain - 31 + 11 * cue(1, 0.6)) / 20) / sound.std()
        heard: Floats = np.tanh(sound + rng.normal(0, 10 ** (self.hiss / 20), len(sound)))
        return heard


@functools.cache
def _piper(voice: str) -> Any:
    model, config = (
        hf_hub_download("rhasspy/piper-voices", voice + suffix)
        for suffix in (".onnx", ".onnx.json")
    )
    onnxruntime.set_seed(0)  # Piper draws noise inside the model
    return PiperVoice.load(model, config)


@functools.cache
def _spoken(voice: str, text: str) -> tuple[Floats, Floats, Floats]:
    """A plain reading's pitch (frames,), envelope and breath (frames, bins)."""
    (sentence,) = _piper(voice).synthesize(text)
    sound = resample(sentence.audio_float_array, sentence.sample_rate).astype(np.float64)
    hertz, times = pyworld.harvest(sound, RATE, f0_floor=60, f0_ceil=450, frame_period=_PERIOD)
    return (
        hertz,
        pyworld.cheaptrick(sound, hertz, times, RATE),
        pyworld.d4c(sound, hertz, times, RATE),
    )

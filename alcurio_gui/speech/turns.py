"""Speaking turns, found by voice or by the silences between them."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.speech import audio, voice
from alcurio_gui.speech.audio import Clip

SHORTEST = 0.2  # seconds; less sound than this is a click or a breath
MARGIN = 0.15  # seconds kept on each side, for soft beginnings and endings
_STEPS = 50  # levels measured per second
_BEGINS, _GOES_ON = 0.5, 0.35  # probabilities of a voice, as Silero recommends them
_SHORTEST_VOICE = 0.15  # seconds, as of a quick "no"


def by_voice(
    path: Path,
    channels: Sequence[int] | None = None,
    pause: float = 0.5,
    progress: Progress | None = None,
) -> list[Clip]:
    """The stretches of speech that are at least `pause` seconds apart, in order of starting.

    Each of the `channels` has its own, less the others' crosstalk. By default all are mixed.
    Music, tones and noise have none. `progress` may raise to cancel.
    """
    for channel in channels or ():
        audio.read(Clip(path, 0, 0, channel))  # This refuses a channel that the file lacks.
    heard = voice.activity(path, channels is None, progress or unwatched)
    duration, turns = audio.probe(path).duration, []
    for each in [None] if channels is None else channels:
        probabilities = heard.probabilities[each or 0]
        if each is not None and len(probabilities):
            probabilities = np.where(voice.crosstalk(heard, each), 0, probabilities)
        for run in _runs(np.flatnonzero(probabilities > _GOES_ON), pause / voice.STEP):
            if np.count_nonzero(probabilities[run] > _BEGINS) * voice.STEP >= _SHORTEST_VOICE:
                start, end = run[0] * voice.STEP, (run[-1] + 1) * voice.STEP
                turns.append(Clip(path, *_widened(start, end, pause, duration), each))
    return sorted(turns, key=lambda turn: turn.start)


def by_silence(
    path: Path,
    channel: int | None = None,
    pause: float = 0.5,
    progress: Progress | None = None,
) -> list[Clip]:
    """The stretches of sound that are at least `pause` seconds apart, in order.

    A recording of silence or of steady noise has none. `progress` may raise to cancel.
    """
    duration, _, rate = audio.probe(path)
    step = max(1, rate // _STEPS)
    levels, rest, heard = [], np.empty(0, np.float32), 0
    for samples, _ in audio.pieces(Clip(path, channel=channel), 30):
        joined = np.concatenate([rest, samples])
        whole, rest = np.split(joined, [len(joined) // step * step])
        levels.append(whole.reshape(-1, step).std(axis=1))
        heard += len(samples)
        if progress:
            progress(f"Finding turns in {path.name}", heard // rate, math.floor(duration))

    level = np.concatenate(levels)
    loud, seconds = np.flatnonzero(level > _threshold(level)), step / rate
    return [
        Clip(path, *_widened(run[0] * seconds, (run[-1] + 1) * seconds, pause, duration), channel)
        for run in _runs(loud, pause / seconds)
        if len(run) >= SHORTEST * _STEPS
    ]


def _runs(frames: Ints, gap: float) -> list[Ints]:
    """Rising frame numbers, parted wherever two are more than `gap` apart."""
    return np.split(frames, np.flatnonzero(np.diff(frames) > gap) + 1)


def _widened(start: float, end: float, pause: float, duration: float) -> tuple[float, float]:
    margin = min(MARGIN, pause / 2)
    return round(max(0.0, float(start) - margin), 3), round(min(duration, float(end) + margin), 3)


def _threshold(level: Floats) -> float:
    """The level that parts speech from this recording's background."""
    # A muted stretch says nothing about the background, so it is left out.
    audible = level[level > audio.SILENCE]
    if not len(audible):
        return math.inf
    background, speech = np.percentile(audible, [5, 99.5])
    if speech < 2 * np.percentile(level, 1):
        return math.inf
    third_of_the_way = background ** (2 / 3) * speech ** (1 / 3)
    return float(np.clip(third_of_the_way, speech / 40, speech / 3))

"""Speaking turns, found by the silences between them."""

import math
from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.interrupts import Progress
from alcurio_gui.speech import audio
from alcurio_gui.speech.audio import Clip

SHORTEST = 0.2  # seconds; less sound than this is a click or a breath
MARGIN = 0.15  # seconds kept on each side, for soft beginnings and endings
_STEPS = 50  # levels measured per second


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
    loud = np.flatnonzero(level > _threshold(level)) * step / rate
    margin = min(MARGIN, pause / 2)
    return [
        Clip(
            path,
            round(max(0.0, float(run[0]) - margin), 3),
            round(min(duration, float(run[-1]) + step / rate + margin), 3),
            channel,
        )
        for run in np.split(loud, np.flatnonzero(np.diff(loud) > pause) + 1)
        if len(run) >= SHORTEST * _STEPS
    ]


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

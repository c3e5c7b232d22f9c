"""Speaking turns, found by the silences between them."""

from pathlib import Path

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.speech import audio
from alcurio_gui.speech.audio import Clip


def by_silence(path: Path, channel: int | None = None, pause: float = 0.5) -> list[Clip]:
    levels = []
    for samples, rate in audio.pieces(Clip(path, channel=channel), 30):
        hop = rate // 100
        levels.append(samples[: len(samples) // hop * hop].reshape(-1, hop).std(axis=1))
    level: Floats = np.concatenate(levels)
    loud = np.flatnonzero(level > max(audio.SILENCE, level.max(initial=0) / 30))
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > pause * 100) + 1)
    return [Clip(path, int(r[0]) / 100, int(r[-1] + 1) / 100, channel) for r in runs if len(r) > 25]

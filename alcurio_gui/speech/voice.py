"""Where in a recording somebody speaks, by Silero VAD, and on which channel."""

import functools
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from alcurio_gui.arrays import Bools, Floats
from alcurio_gui.interrupts import Progress
from alcurio_gui.speech import audio, voice_weights

_FRAME, _CONTEXT = 512, 64  # samples at `audio.RATE`, as the network takes them
STEP = _FRAME / audio.RATE  # seconds from one frame to the next
_PIECE = 16  # seconds read at once, which is a whole number of frames

_ECHO = 8  # frames by which crosstalk may lag its source
_APART = 4  # times the power that crosstalk would have, above which a sound is the channel's own


class Activity(NamedTuple):
    """A recording frame by frame. Both arrays are (channels, frames)."""

    probabilities: Floats  # of a voice
    powers: Floats


def activity(path: Path, mixed: bool, progress: Progress) -> Activity:
    """That of each channel, or if `mixed` that of their mean."""
    duration, channels, rate = audio.probe(path)
    network = _network(voice_weights.fetch(progress))
    detectors = [_Detector(network) for _ in range(1 if mixed else channels)]
    found = [np.empty((len(detectors), 2, 0), np.float32)]
    for number, piece in enumerate(audio.all_channels(audio.Clip(path), _PIECE), 1):
        sides = [piece.mean(axis=1)] if mixed else piece.T
        resampled = (audio.resample(np.nan_to_num(side), rate) for side in sides)
        found.append(np.array([d.hear(side) for d, side in zip(detectors, resampled, strict=True)]))
        total = math.floor(duration)
        progress(f"Finding turns in {path.name}", min(number * _PIECE, total), total)
    return Activity(*np.concatenate(found, axis=2).swapaxes(0, 1))


def crosstalk(heard: Activity, channel: int) -> Bools:
    """(frames,) where a channel holds no more than what leaks into it from another."""
    leaked = np.zeros(heard.powers.shape[1], bool)
    for other in set(range(len(heard.powers))) - {channel}:
        inward, outward = _leak(heard, other, channel), _leak(heard, channel, other)
        # Two channels that carry the same sound, at whatever levels, do not leak into each other.
        if inward < 1 / _APART or inward * outward < 1 / _APART**2:
            lately = sliding_window_view(np.pad(heard.powers[other], (_ECHO, 1)), _ECHO + 2)
            leaked |= heard.powers[channel] < _APART * inward * lately.max(axis=1)
    return leaked


def _leak(heard: Activity, source: int, target: int) -> float:
    """The share of one channel's power that is in another while only the first speaks."""
    spoken = np.flatnonzero(heard.probabilities[source] > 0.5)
    if not len(spoken):
        return math.inf
    # Over half a second, so that a delay between the channels makes little difference.
    own, theirs = (np.convolve(heard.powers[k], np.ones(16))[spoken + 8] for k in (source, target))
    ratios = theirs / (own + 1e-20)
    # Where both speak, or the source has only the target's crosstalk, the ratio is far higher.
    return float(np.median(ratios[ratios <= _APART**2 * np.percentile(ratios, 5)]))


class _Detector:
    """The network's state, as it goes through one channel."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT, np.float32)

    def hear(self, samples: Floats) -> tuple[Floats, Floats]:
        """The probability of a voice, and the power, in each frame of the next samples."""
        joined = np.concatenate([self._context, np.pad(samples, (0, -len(samples) % _FRAME))])
        self._context = joined[-_CONTEXT:]
        frames = sliding_window_view(joined, _CONTEXT + _FRAME)[::_FRAME].astype(np.float32)
        probabilities, self._hidden, self._cell = self._network.run(
            ["speech_probs", "hn", "cn"], {"input": frames, "h": self._hidden, "c": self._cell}
        )
        return probabilities.ravel(), frames[:, _CONTEXT:].var(axis=1)


@functools.cache
def _network(package: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = voice_weights.network_in(package)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

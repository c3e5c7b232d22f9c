"""The peer's representation: the last layer of Whisper-small's encoder, averaged over time.

This is the embedding that a user would usually take, except that a clip is not padded to 30 s.
It needs the whole published model (967 MB): in ALCURIO_WHISPER, or else downloaded once.
"""

import functools
import json

import numpy as np
import pooch

from alcurio_gui.speech import encoder, sets, weights
from alcurio_gui.speech.whisper import log_mel

SHA256 = "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"


def published_tensors(prefix):
    """The published model's tensors whose names start with `prefix`, by the rest of the name."""
    path = weights.folder() / weights.PUBLISHED_FILE
    if not path.exists():
        pooch.retrieve(weights.url(), SHA256, path.name, path.parent)
    file = np.memmap(path, np.uint8, "r")
    header_end = 8 + int(file[:8].view("<u8")[0])
    data = np.asarray(file[header_end:])
    return {
        name.removeprefix(prefix): data[slice(*at["data_offsets"])].view("<f4").reshape(at["shape"])
        for name, at in json.loads(bytes(file[8:header_end])).items()
        if name.startswith(prefix)
    }


@functools.cache
def _encoder(int8):
    stem = published_tensors("model.encoder.")
    layers = [published_tensors(f"model.encoder.layers.{layer}.") for layer in range(12)]
    return encoder.load(stem, layers, int8), stem["layer_norm.weight"], stem["layer_norm.bias"]


def last_layer(clip, int8=True):
    """(768,): the mean of `last_hidden_state` over the clip's own frames."""
    encode, gain, bias = _encoder(int8)
    frames = np.concatenate([encode(log_mel(piece))[-1] for piece in sets.pieces(clip, None)])
    frames -= frames.mean(axis=1, keepdims=True)
    frames /= np.sqrt(frames.var(axis=1, keepdims=True) + 1e-5)
    return frames.mean(axis=0) * gain + bias

"""A stand-in for the speech encoder, which needs neither a download nor a process."""

import threading

import numpy as np

from alcurio_gui.learn.emotions import ENCODER_FEATURES
from alcurio_gui.speech import extraction, sets, weights


class StandIn:
    """Measures in this process. The encoder's features are a fixed mix of the built-in ones."""

    def __init__(self, monkeypatch, is_ready=True):
        self.is_ready, self.downloads, self.calls = is_ready, 0, []
        self.may_finish = threading.Event()  # Until it is set, the encoder stays at work.
        self.may_finish.set()
        monkeypatch.setattr(extraction, "extract", self.extract)
        monkeypatch.setattr(weights, "is_ready", lambda: self.is_ready)

    def extract(self, clips, feature_set="builtin", jobs=None, progress=None, *_, **how):
        self.calls.append((feature_set, len(clips), how))
        names = sets.extractor("builtin").names
        values = np.array([sets.features(clip, "builtin") for clip in clips])
        if feature_set == "whisper":
            self.downloads, self.is_ready = self.downloads + (not self.is_ready), True
            while not self.may_finish.wait(0.01):
                progress("Measuring clips", 1, len(clips))
            mix = np.random.default_rng(0).normal(size=(len(names), len(ENCODER_FEATURES)))
            names, values = ENCODER_FEATURES, np.tanh(values / 300 @ mix).astype(np.float32)
        return extraction.Extracted(names, values, {}, np.ones(len(clips), bool))

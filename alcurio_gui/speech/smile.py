"""openSMILE's standard feature sets (the `opensmile` extra)."""

import numpy as np
import opensmile

from alcurio_gui.arrays import Floats
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.sets import Extractor


def egemaps() -> Extractor:
    return _functionals(opensmile.FeatureSet.eGeMAPSv02)


def compare() -> Extractor:
    return _functionals(opensmile.FeatureSet.ComParE_2016)


def _functionals(feature_set: object) -> Extractor:
    smile = opensmile.Smile(feature_set, opensmile.FeatureLevel.Functionals)

    def measure(samples: Floats) -> Floats:
        # openSMILE converts to 16 bits, where a sample at full scale or beyond would wrap round.
        return np.ravel(smile(samples.clip(-1, 32767 / 32768), RATE))

    return Extractor(tuple(smile.feature_names), measure)

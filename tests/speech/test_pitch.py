import itertools

import numpy as np
import pytest

from alcurio_gui.speech import audio, pitch
from tests.speech.sounds import noise, silence, voice

INSIDE = slice(3, -3)  # frames whose window lies within the sound


def cents(found, true):
    return np.abs(1200 * np.log2(found / true)).max()


@pytest.mark.parametrize("hertz", np.geomspace(65, 620, 16).round())
@pytest.mark.parametrize("tilt", [0, 1, 9])
def test_a_steady_pitch_is_found_within_ten_cents(hertz, tilt):
    assert cents(pitch.track(voice(hertz, 0.4, tilt=tilt)).hertz[INSIDE], hertz) < 10


def test_a_glide_over_two_octaves_is_followed():
    true = np.geomspace(100, 400, 100, endpoint=False)
    assert cents(pitch.track(voice((100, 400))).hertz[INSIDE], true[INSIDE]) < 15


def test_a_telephone_that_drops_the_fundamental_keeps_the_pitch():
    sound = audio.resample(voice(110, rate=8000, first=3), 8000)
    assert cents(pitch.track(sound).hertz[INSIDE], 110) < 10


def test_noise_as_loud_as_the_voice_leaves_the_pitch():
    assert cents(pitch.track(voice(180) + noise()).hertz[INSIDE], 180) < 30


def test_only_the_voice_is_voiced():
    voiced = pitch.track(np.concatenate([noise(), voice(), silence()])).voiced
    assert voiced[103:197].all()
    assert not voiced[:97].any()
    assert not voiced[203:].any()


@pytest.mark.parametrize("frames", range(1, 8))
def test_the_best_path_is_the_best_of_all_paths(frames):
    rng = np.random.default_rng(frames)
    strengths, costs = rng.random((frames, 3)), rng.random((frames - 1, 3, 3))

    def worth(path):
        steps = enumerate(itertools.pairwise(path))
        return strengths[range(frames), path].sum() - sum(costs[i, a, b] for i, (a, b) in steps)

    best = max(itertools.product(range(3), repeat=frames), key=worth)
    assert tuple(pitch.best_path(strengths, costs)) == best

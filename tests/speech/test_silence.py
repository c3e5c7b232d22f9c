import numpy as np
import pytest

from alcurio_gui.speech import sets
from alcurio_gui.speech.audio import RATE, Clip
from alcurio_gui.speech.silence import trimmed
from tests.speech.sounds import noise, silence, voice


def plainly_trimmed(samples, width, decibels):
    sound = np.trim_zeros(samples)
    power = (sound - sound.mean()).astype(float) ** 2
    before = np.array([power[max(0, i + 1 - width) : i + 1].sum() for i in range(len(sound))])
    after = np.array([power[i : i + width].sum() for i in range(len(sound))])
    least = before.max() / 10 ** (decibels / 10)
    return sound[np.flatnonzero(before >= least)[0] : np.flatnonzero(after >= least)[-1] + 1]


@pytest.mark.parametrize("seed", range(10))
def test_trimming_equals_its_plain_twin(seed):
    rng = np.random.default_rng(seed)
    levels = np.repeat(10 ** rng.uniform(-4, 0, 8) * (rng.random(8) < 0.8), 100)
    samples = (levels * rng.normal(size=800)).astype(np.float32)
    assert np.array_equal(trimmed(samples, 1000, 30, 0), plainly_trimmed(samples, 20, 30))


@pytest.mark.parametrize("at", [0, 500, 999])
def test_a_click_is_widened_to_the_shortest_clip(at):
    kept = trimmed(np.eye(1, 1000, at)[0], 1000, 30, 0.1)
    assert (len(kept), kept.sum()) == (100, 1)


def utterance(rate):
    sound = voice((110, 240), 0.7, rate)
    return sound * np.hanning(len(sound)) + noise(0.7, 0.001, rate)


@pytest.mark.parametrize(
    ("name", "rate", "repeats"),
    [("builtin", RATE, 1), ("builtin", 44100, 1), ("builtin", 8000, 42), ("whisper", 44100, 1)],
)
def test_silence_at_each_end_changes_no_feature(save, request, name, rate, repeats):
    if name == "whisper":
        request.getfixturevalue("real_encoder")
    sound = np.tile(utterance(rate), repeats)
    padded = np.concatenate([silence(1.003, rate), sound, silence(1, rate)])
    plain = sets.features(Clip(save(sound, "plain.wav", rate)), name)
    assert np.array_equal(sets.features(Clip(save(padded, "padded.wav", rate)), name), plain)


@pytest.mark.parametrize("name", ["builtin", "whisper"])
def test_faint_hiss_at_each_end_is_cut_off_too(save, name):
    sound, hiss = utterance(RATE), noise(1, 1e-4)
    (plain,) = sets.pieces(Clip(save(sound)), trim := sets.FEATURE_SETS[name].trim)
    (padded,) = sets.pieces(Clip(save(np.concatenate([hiss, sound, hiss]))), trim)
    assert len(padded) == pytest.approx(len(plain), abs=RATE / 1000)

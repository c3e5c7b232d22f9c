import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from alcurio_gui.speech import frames
from alcurio_gui.speech.acoustic import measure
from alcurio_gui.speech.audio import RATE
from alcurio_gui.speech.summaries import Statistics
from tests.speech.sounds import noise, silence, voice

TIME = np.arange(2 * RATE, dtype=np.float32) / RATE


def test_pitch_is_in_semitones_above_a0():
    found = measure(voice((110, 220)))
    assert found["pitch_median"] == approx(30, abs=0.2)
    assert found["pitch_trend"] == approx(12, abs=0.3)
    assert found["pitch_rising"] > 0.95


def test_gain_moves_intensity_and_loudness_and_nothing_else():
    sound = np.concatenate([voice((120, 200)) + noise(level=0.01), noise(0.5, 0.03)])
    loud, soft = measure(sound), measure(sound / 2)
    assert loud["voiced_intensity_mean"] == approx(-20, abs=0.2)
    assert loud["intensity_mean"] - soft["intensity_mean"] == approx(6.02, abs=0.01)
    for name in loud:
        if "intensity" not in name and "loudness" not in name:
            assert soft[name] == approx(loud[name], abs=0.02), name


def test_a_brighter_voice_has_more_treble_and_less_first_harmonic():
    dull, bright = measure(voice(tilt=2)), measure(voice(tilt=1))
    assert (dull["h1_h2_mean"], bright["h1_h2_mean"]) == approx((12, 6), abs=1)
    assert bright["first_harmonic_mean"] < dull["first_harmonic_mean"]
    for name in ("high_low_ratio_mean", "centroid_mean", "band_2640hz_mean"):
        assert bright[name] > dull[name]


def test_ten_decibels_more_noise_show_in_harmonics_to_noise():
    clean, noisy = (measure(voice() + noise(level=level)) for level in (0.03, 0.095))
    assert clean["harmonics_to_noise_mean"] - noisy["harmonics_to_noise_mean"] == approx(10, abs=2)


@pytest.mark.parametrize(("rate", "band"), [(3, "2_4"), (5, "4_6"), (7, "6_9")])
def test_syllables_are_counted(rate, band):
    found = measure(voice(seconds=2) * np.sin(np.pi * rate * TIME) ** 2)
    assert found["syllable_rate"] == approx(rate, rel=0.08)
    assert found["syllable_length_mean"] == approx(1 / rate, abs=0.01)
    assert max((n for n in found if "modulation" in n), key=found.get) == f"modulation_{band}hz"


def test_a_pause_counts_only_between_sounds():
    found = measure(np.concatenate([silence(), voice(), silence(0.5), voice(), silence()]))
    assert found["pause_length_mean"] == approx(0.5 - 0.025, abs=0.01)  # less one window
    assert found["pause_share"] == approx(0.2, abs=0.02)


def test_a_trembling_voice_has_energy_jitter():
    steady = voice(200, 2)
    trembling = steady * (1 + 0.3 * np.sin(2 * np.pi * 30 * TIME))
    assert measure(trembling)["intensity_jitter"] > 10 * measure(steady)["intensity_jitter"]


def test_spectra_equal_one_transform_at_a_time():
    sound, window = noise(0.1003), frames.hann(400)
    mirrored = np.pad(sound, 200, mode="reflect")
    slow = [np.fft.rfft(mirrored[i : i + 400] * window, 512) for i in range(0, len(sound), 160)]
    fast = frames.power_spectra(sound, window, 512)
    np.testing.assert_allclose(fast, np.abs(slow) ** 2, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_summaries_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    contours, chosen = rng.normal(size=(2, 400)).cumsum(axis=1), rng.random(400) < 0.7
    summary, row = Statistics(contours, chosen), contours[1]
    values = row[chosen]
    time = (np.arange(len(values)) + 0.5) / len(values)
    steps = np.array([row[i] - row[i - 1] for i in range(1, 400) if chosen[i - 1 : i + 1].all()])
    trios = [row[i - 2 : i + 1] for i in range(2, 400) if chosen[i - 2 : i + 1].all()]
    ranks = np.percentile(values, [2, 20, 50, 80, 98], method="nearest")
    expected = dict(zip(["min", "low", "median", "high", "max"], ranks, strict=True)) | {
        "mean": values.mean(),
        "std": values.std(),
        "range": ranks[3] - ranks[1],
        "skew": stats.skew(values),
        "trend": np.polyfit(time, values, 1)[0],
        "arch": -np.polyfit(time, values, 2)[0] / 4,
        "change": np.abs(steps).mean(),
        "rising": np.mean(steps > 0),
        "jitter": np.mean([abs(b - (a + c) / 2) for a, b, c in trios]),
    }
    assert {name: getattr(summary, name)[1] for name in expected} == approx(expected, rel=1e-3)

"""Zones and components in words."""

import numpy as np
import pytest

from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import labelling_task
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.explain import why_chosen
from alcurio_gui.presenters.feature_words import words_for
from alcurio_gui.presenters.tints import LEVELS
from alcurio_gui.presenters.traits import Traits
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup


@pytest.mark.parametrize(
    ("name", "more", "less"),
    [
        ("loudness_mean", "louder", "quieter"),
        ("voiced_intensity_mean", "louder", "quieter"),
        ("pitch_high", "higher pitch", "lower pitch"),
        ("pitch_range", "more varied pitch", "steadier pitch"),
        ("pitch_change", "jumpier pitch", "smoother pitch"),
        ("loudness_flux_change", "more changeable sound", "less changeable sound"),
        ("hammarberg_mean", "duller", "brighter"),
        ("syllable_rate", "faster speech", "slower speech"),
        ("band_1230hz_mean", "more energy near 1,230 Hz", "less energy near 1,230 Hz"),
        ("F0semitoneFrom27.5Hz_sma3nz_amean", "higher pitch", "lower pitch"),
        ("F0semitoneFrom27.5Hz_sma3nz_percentile80.0", "higher pitch", "lower pitch"),
        ("F0semitoneFrom27.5Hz_sma3nz_pctlrange0-2", "more varied pitch", "steadier pitch"),
        ("loudness_sma3_stddevNorm", "more varied loudness", "steadier loudness"),
        ("loudnessPeaksPerSec", "faster speech", "slower speech"),
        ("equivalentSoundLevel_dBp", "louder", "quieter"),
        ("HNRdBACF_sma3nz_amean", "clearer voice", "noisier voice"),
        ("alphaRatioV_sma3nz_amean", "brighter", "duller"),
        ("shimmerLocaldB_sma3nz_amean", "more shimmer", "less shimmer"),
        ("F1frequency_sma3nz_amean", "higher first formant", "lower first formant"),
        ("MeanVoicedSegmentLengthSec", "longer voiced stretches", "shorter voiced stretches"),
        ("pcm_RMSenergy_sma_amean", "louder", "quieter"),
        ("Mean F0 (Hz)", "higher Mean F0 (Hz)", "lower Mean F0 (Hz)"),
        ("f0_p90", "higher pitch", "lower pitch"),
    ],
)
def test_a_speech_feature_has_plain_words(name, more, less):
    (words,) = words_for([name], is_speech=True)
    assert (words.more, words.less) == (more, less)


@pytest.mark.parametrize(
    "name",
    [
        *("pitch_skew", "pitch_trend", "mfcc3_mean", "f0", "F0final_sma_de_amean", "pitchfork"),
        *("loudness_sma3_meanRisingSlope", "F0final_sma_maxPos", "<b>größe</b>", ""),
    ],
)
def test_a_name_that_is_not_fully_understood_is_quoted(name):
    (words, _) = words_for([name, "f1"], is_speech=name != "f0")
    assert words.more == f"higher {name}"


def test_one_familiar_word_does_not_make_a_table_speech():
    assert words_for(["intensity", "area"], False)[0].more == "higher intensity"
    assert words_for(["intensity", "pitch"], False)[0].more == "louder"


def voices(**settings):
    """A quarter are loud, high and slow. One feature has holes, and one is constant."""
    rng = np.random.default_rng(0)
    angry = rng.random(600) < 0.25
    values = rng.normal(size=(600, 6)) + np.outer(angry, [5, 4, 4.5, -3, 0, 0])
    values[::7, 1], values[:, 5] = np.nan, 3
    names = "loudness_mean", "pitch_mean", "loudness_max", "syllable_rate", "mfcc1_mean", "rate"
    data = Dataset(
        name="voices",
        ids=np.array(list(map(str, range(600))), dtype=object),
        features=values * [1, 40, 1, 1, 1e-6, 1] + 200,
        feature_names=names,
        labels={"label": Labels(("calm", "angry"), angry.astype(int))},
    )
    return Controller(data, Bookmark(Setup.of(**settings), view=View(labels=60)))


@pytest.mark.parametrize("components", ["all", 3, 2])
def test_zones_and_components_are_described_by_the_datas_own_features(components):
    scene = voices(components=components).frame().scene
    angry = np.flatnonzero(scene.task.truth == 1)
    assert scene.plane.traits.of_zone(angry) == ["louder", "higher pitch", "slower speech"]
    assert scene.plane.titles[0].endswith("→  louder, higher pitch, slower speech")
    assert scene.plane.drivers(0).splitlines()[1].endswith("loudness_mean")
    assert scene.about_zone(1)[1] == "the whole pool"


def test_one_statistic_does_not_speak_against_the_others_of_its_measure():
    shifts = {"loudness_min": -2, "loudness_mean": 1, "intensity_mean": 1, "loudness_max": 0}
    shifts |= {"hammarberg_mean": 2, "centroid_mean": -2, "pitch_mean": 3, "mfcc4_mean": 1.5}
    is_in = np.arange(400) < 100
    values = np.random.default_rng(0).normal(size=(400, 8)) + np.outer(is_in, [*shifts.values()])
    data = Dataset("voices", np.arange(400).astype(str).astype(object), values, tuple(shifts))
    traits = Traits(labelling_task(data, Preparation(), ()))
    assert traits.of_zone(np.flatnonzero(is_in)) == ["higher pitch", "duller"]


@pytest.mark.parametrize(("alpha", "why"), [(0, "mixed labels"), (1, "little explored")])
def test_the_next_zone_is_the_darkest_and_says_what_won_it(alpha, why):
    scene = voices(alpha=alpha, split_at=20, noise=0.2).frame().scene
    assert why_chosen(scene.step) == why
    assert scene.zone_shade.codes[scene.step.zone] == LEVELS - 1


def test_a_term_is_named_only_if_no_zone_has_a_longer_bar_of_it():
    run, reasons = voices(alpha=0.7, split_at=10, noise=0.2), set()
    for labels in range(30, 90):
        run.look(labels=labels)
        step = run.frame().step
        reasons.add(why := why_chosen(step))
        if why in (names := step.policy.strategy.term_names):
            bars = [each.terms[names.index(why)] for each in step.standings]
            assert bars[0] == max(bars)
    assert {"top Interest", "mixed labels"} <= reasons


@pytest.mark.parametrize("strategy", ["curiosity:alpha=0,split_at=4", "progress:split_at=6"])
def test_the_winner_is_the_darkest_even_when_all_scores_are_low(strategy):
    run = voices(strategy=strategy)
    for labels in range(2, 60, 3):
        run.seek(labels)
        scene = run.frame().scene
        assert scene.zone_shade.codes[scene.step.zone] == LEVELS - 1

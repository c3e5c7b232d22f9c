import dataclasses
import importlib.metadata
import tracemalloc

import numpy as np
import pytest

from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import sets
from alcurio_gui.speech.audio import RATE, Clip
from tests.speech.sounds import noise, silence, voice


def features(path, feature_set="builtin"):
    values = sets.features(Clip(path), feature_set)
    return dict(zip(sets.extractor(feature_set).names, values, strict=True))


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000])
def test_the_rate_changes_neither_pitch_nor_intensity(save, rate):
    found = features(save(voice(220, rate=rate), rate=rate))
    assert (found["pitch_median"], found["intensity_median"]) == pytest.approx((36, -20), abs=0.1)


@pytest.mark.parametrize(
    "sound",
    [noise(0.1), voice(seconds=0.1), np.sign(voice()), np.eye(1, RATE, 9000)[0], noise() + 0.5],
    ids=["noise", "short voice", "clipped", "click", "offset"],
)
def test_odd_sounds_have_finite_features(save, sound):
    assert np.isfinite(list(features(save(sound)).values())).all()


def test_silent_and_voiceless_pieces_leave_a_long_clips_pitch_alone(save):
    sound = np.concatenate([np.tile(voice(220), 30), silence(30), noise(30)])
    found = features(save(sound))
    assert found["pitch_mean"] == pytest.approx(36, abs=0.05)
    assert found["intensity_mean"] == pytest.approx(-20, abs=0.2)


def test_memory_does_not_grow_with_a_clips_length(save):
    sets.extractor("builtin")
    peaks = []
    for seconds in (60, 300):
        path = save(noise(seconds))
        tracemalloc.start()
        features(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.05 * peaks[0]


def test_a_missing_extra_says_how_to_install_it():
    missing = dataclasses.replace(sets.FEATURE_SETS["egemaps"], libraries=("absent-library",))
    with pytest.raises(AlcurioError, match=r'absent-library .* pip install "\.\[opensmile\]"'):
        missing.fingerprint()


def test_changed_code_changes_the_fingerprint(tmp_path, monkeypatch):
    monkeypatch.setattr(sets, "__file__", str(tmp_path / "sets.py"))
    prints = []
    for code in ("HOP = 160", "HOP = 160", "HOP = 161"):
        (tmp_path / "frames.py").write_text(code)
        prints.append(sets.FEATURE_SETS["builtin"].fingerprint())
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(
    ("name", "theirs"), [("egemaps", "eGeMAPSv02"), ("compare", "ComParE_2016")]
)
def test_opensmile_sets_equal_opensmiles_own_output(save, name, theirs):
    opensmile = pytest.importorskip("opensmile")
    path = save(voice((120, 200)) + noise(level=0.01))
    expected = opensmile.Smile(opensmile.FeatureSet[theirs]).process_file(str(path)).iloc[0]
    assert features(path, name) == pytest.approx(expected.to_dict())
    assert "research" in sets.FEATURE_SETS[name].notice


def test_another_decoder_changes_the_fingerprint(monkeypatch):
    before, version = sets.FEATURE_SETS["builtin"].fingerprint(), importlib.metadata.version
    monkeypatch.setattr(importlib.metadata, "version", lambda n: "0" if n == "av" else version(n))
    assert sets.FEATURE_SETS["builtin"].fingerprint() != before

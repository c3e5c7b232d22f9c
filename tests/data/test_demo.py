import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alcurio_gui.data.demo import FOLDER, demo
from alcurio_gui.speech import audio, sets


@pytest.fixture(scope="module")
def data():
    return demo()


@pytest.fixture(scope="module")
def angry(data):
    label = data.labels["label"]
    return label.codes == label.classes.index("angry")


def test_it_is_a_thousand_turns_of_which_a_minority_are_angry(data, angry):
    assert len(set(data.ids)) == len(data) == 1008
    assert len(set(data.speakers)) == len(set(data.speakers[angry])) == 18
    assert data.labels["label"].classes == ("angry", "other")
    assert 0.08 < angry.mean() < 0.2
    assert all(data.transcripts)


def test_it_says_that_it_is_made_up(data):
    assert data.synthetic
    assert "synthetic" in data.notes[0]
    assert all(rater.startswith("simulated") for rater in data.ratings["arousal"].votes.raters)


def test_ratings_are_the_means_of_their_votes_and_follow_anger(data, angry):
    for name, sign in [("arousal", 1), ("valence", -1)]:
        rating = data.ratings[name]
        means = [
            rating.votes.values[rating.votes.items == item].mean() for item in range(len(data))
        ]
        np.testing.assert_allclose(rating.values, means)
        assert sign * (rating.values[angry].mean() - rating.values[~angry].mean()) > 1.5


def test_the_stored_features_are_those_of_the_sound(data):
    """If this fails after a change to the features, run packaging/make_demo.py."""
    assert data.feature_names == sets.extractor("builtin").names
    where, rows = data.audio, np.arange(0, len(data), 25)
    clips = [audio.Clip(FOLDER / where.files[r], where.starts[r], where.ends[r]) for r in rows]
    measured = np.array([sets.features(clip, "builtin") for clip in clips])
    errors = np.abs(measured - data.features[rows]) / data.features.std(axis=0)
    assert np.median(errors, axis=0).max() < 0.02


def test_it_is_neither_trivial_nor_hopeless_on_new_speakers(data, angry):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    aucs = cross_val_score(
        model, data.features, angry, groups=data.speakers, cv=GroupKFold(5), scoring="roc_auc"
    )
    assert 0.85 < aucs.mean() < 0.93


def test_it_is_small():
    sizes = [path.stat().st_size for path in FOLDER.iterdir()]
    assert sum(sizes) < 5.5e6
    assert max(sizes) < 1.5e6

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alcurio_gui import compare
from alcurio_gui.data.copies import copies
from alcurio_gui.data.dataset import MIXED, Audio, Labels, Rating
from alcurio_gui.data.description import describe
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.splits import held_out, kept_apart, unscored
from alcurio_gui.data.task import simulation_task
from alcurio_gui.errors import AlcurioError
from alcurio_gui.learn.metrics import Auc
from alcurio_gui.ranking.protocol import Design, Splits
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.titles import caption
from tests.problems import blobs, seeds

CALLS = np.repeat(np.arange(60), 6)
IS_AGENT = np.arange(360) % 2 == 0


def named(codes, prefix="n"):
    return np.array([f"{prefix}{code:03}" if code >= 0 else "" for code in codes], dtype=object)


def turns_of(recordings):
    starts = np.arange(len(recordings), dtype=float)
    return Audio(Path(), named(recordings), starts, starts + 1, np.full(len(starts), MIXED))


def arbitrary(sources, seed=0, spread=0.05, **more):
    """Items that sound like their source, with a label and a rating drawn for each source."""
    rng, count = np.random.default_rng(seed), sources.max() + 1
    features = rng.normal(size=(count, 6))[sources] + spread * rng.normal(size=(len(sources), 6))
    labels = {"label": Labels(("a", "b"), rng.permutation(count)[sources] % 2)}
    ratings = {"arousal": Rating(rng.normal(size=count)[sources])}
    fields = {"features": features, "labels": labels, "ratings": ratings, "is_test": None}
    return replace(blobs(len(sources), 6), **fields | more)


def split(data, seed=0):
    return held_out(data, data.labels["label"].codes, np.random.default_rng(seed))


def nearest_neighbour_auc(data, seed):
    task = simulation_task(data, Preparation(), np.random.default_rng(seed))
    distances = np.square(task.test[:, None] - task.pool).sum(axis=2)
    return Auc(task.test_truth)(np.eye(2)[task.truth[distances.argmin(axis=1)]].T)


VOICES = np.where(IS_AGENT, 60 + CALLS % 2, CALLS)
KINDS = {
    "speakers": lambda seed: arbitrary(CALLS, seed, speakers=named(CALLS)),
    "dialogues": lambda seed: arbitrary(CALLS, seed, dialogues=named(CALLS)),
    "recordings": lambda seed: arbitrary(CALLS, seed, audio=turns_of(CALLS)),
    "copies": lambda seed: arbitrary(CALLS, seed, spread=0),
    "one speaker's calls": lambda seed: arbitrary(
        CALLS, seed, dialogues=named(CALLS), speakers=named(CALLS * 0)
    ),
    "roles for speakers": lambda seed: arbitrary(
        CALLS, seed, dialogues=named(CALLS), speakers=named(IS_AGENT * 1)
    ),
    "an agent in every call": lambda seed: arbitrary(
        np.where(IS_AGENT, 60, CALLS),
        seed,
        dialogues=named(CALLS),
        speakers=named(np.where(IS_AGENT, 60, CALLS)),
    ),
    "calls of unknown speakers": lambda seed: arbitrary(
        CALLS, seed, dialogues=named(CALLS), speakers=named(np.where(CALLS < 9, CALLS, -1))
    ),
    "one long recording": lambda seed: arbitrary(CALLS, seed, audio=turns_of(CALLS * 0)),
    "copies across a given split": lambda seed: arbitrary(
        np.r_[0:120, 0:60, 120:180], seed, spread=0, is_test=np.arange(240) >= 120
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_labels_that_are_arbitrary_for_each_group_score_at_chance(kind):
    scores = [nearest_neighbour_auc(KINDS[kind](seed), seed) for seed in range(20)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


def test_the_same_labels_are_learnt_by_heart_where_nothing_tells_the_groups():
    data = arbitrary(CALLS)
    assert nearest_neighbour_auc(data, 0) > 0.95
    assert "voices may be on both sides" in split(data)[1]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "given" not in kind])
@pytest.mark.parametrize("split_by", ["speaker", "item"])
def test_rank_scores_no_item_that_is_tied_to_what_it_learnt_from(kind, split_by):
    data = KINDS[kind](0)
    if split_by == "speaker" and kind in ("copies", "one long recording"):
        with pytest.raises(AlcurioError, match="names no speakers"):
            Splits(data, Design())
        return
    splits = Splits(data, Design(split_by=split_by, rounds=2))
    if (kind, split_by) == ("speakers", "item"):
        assert "the same voices are on both sides" in splits.words
        return
    for each in (*splits.tuning, *splits.testing):
        scored, seen = splits.scored(each), (each.train | splits.development) & ~each.test
        assert scored.any()
        assert not set(CALLS[scored]) & set(CALLS[seen])
        if (kind, split_by) == ("an agent in every call", "speaker"):
            assert not set(data.speakers[scored]) & set(data.speakers[seen])


@settings(max_examples=40)
@given(seeds, st.integers(8, 40))
def test_groups_are_the_chains_of_ties_that_a_plain_search_finds(seed, items):
    rng = np.random.default_rng(seed)
    columns = rng.integers(-3, 2 * items, (4, items)).clip(-1)
    features = rng.normal(size=(2 * items + 1, 3))[columns[3]]
    features[columns[3] < 0] = np.nan
    data = replace(
        blobs(items, is_test=None),
        speakers=named(columns[0]),
        dialogues=named(columns[1]),
        audio=turns_of(columns[2]),
        features=features,
    )
    tied = ((columns[:, :, None] == columns[:, None]) & (columns[:, None] >= 0)).any(axis=0)
    chained = np.linalg.matrix_power(tied + np.eye(items), items) > 0
    if chained.sum(axis=0).max() <= 0.9 * items:
        codes = data.groups.codes
        assert ((codes[:, None] == codes) == chained).all()
        test = split(data, seed)[0]
        assert not chained[test][:, ~test].any()


@given(seeds, st.integers(3, 30))
def test_speakers_alone_are_drawn_as_three_tenths_of_a_permutation(seed, people):
    speakers = np.repeat(np.arange(people), 4)
    test, words = split(blobs(len(speakers), is_test=None, speakers=named(speakers)), seed)
    order = np.random.default_rng(seed).permutation(people)
    assert (test == (order[speakers] < max(round(0.3 * people), 1))).all()
    assert words == "speakers kept apart"


def test_a_copy_joins_its_two_speakers():
    data = blobs(90, is_test=None, speakers=named(np.arange(90) // 9))
    data.features[9] = data.features[0]
    assert all(len(set(split(data, seed)[0][:18])) == 1 for seed in range(20))
    assert split(data)[1] == "speakers and exact copies kept apart"


def test_a_failed_row_that_every_speaker_has_does_not_mix_the_speakers():
    data = blobs(90, is_test=None, speakers=named(np.arange(90) // 9))
    data.features[::9] = 0
    test = split(data)[0]
    assert not set(data.speakers[test]) & set(data.speakers[~test])
    assert np.flatnonzero(unscored(data, test)).tolist() == np.flatnonzero(test)[::9].tolist()


def test_unknown_speakers_are_not_one_speaker():
    data = blobs(90, is_test=None, speakers=named(np.where(np.arange(90) < 30, CALLS[:90], -1)))
    test, words = split(data)
    assert 0 < test[30:].sum() < 60
    assert "60 items have no speaker, so voices may be on both sides" in words
    assert describe(data)["speakers"] == 5


@pytest.mark.parametrize("levels", [(2, 2, 2), (5, 5, 5), (60,)])
def test_equal_rows_of_a_coarse_table_are_not_copies(levels):
    features = np.random.default_rng(0).integers(0, levels, (500, len(levels))).astype(float)
    assert (copies(features) < 0).all()


@pytest.mark.parametrize("columns", [1, 3, 40])
def test_copies_are_found_whatever_their_gaps_and_zeros(columns):
    features = np.random.default_rng(0).normal(size=(100, columns))
    features[0, 0], features[1, 1:], features[[4, 5]] = 0.0, np.nan, np.nan
    features[[50, 51]] = features[[0, 1]]
    features[50, 0] = -0.0
    codes = copies(features)
    assert np.flatnonzero(codes >= 0).tolist() == [0, 1, 50, 51]
    assert codes[0] == codes[50] != codes[1] == codes[51]


@pytest.mark.parametrize("field", ["speakers", "dialogues"])
def test_a_huge_group_stays_in_the_pool_and_rare_classes_reach_both_sides(field):
    groups = np.r_[np.zeros(700, int), 1 + np.arange(300) // 5]
    codes = np.where((groups > 0) & (groups <= 14), (groups + 1) // 2, 0)
    labels = {"label": Labels(tuple("abcdefgh"), codes)}
    data = blobs(1_000, is_test=None, labels=labels, **{field: named(groups)})
    for seed in range(5):
        test = split(data, seed)[0]
        assert set(codes[test]) == set(codes[~test]) == set(range(8))
        assert 0.03 < test.mean() < 0.31


def test_a_given_split_is_obeyed_and_says_what_is_on_both_sides():
    data = blobs(90, speakers=named(np.arange(90) % 4), dialogues=named(np.arange(90) // 10))
    data.features[-1] = data.features[0]
    task = simulation_task(data, Preparation(), np.random.default_rng(0))
    assert (len(task.pool), len(task.test)) == (60, 29)
    assert task.split == (
        "given this split, with dialogues kept apart; 4 speakers on both sides; "
        "1 test item unscored, as copies of pool items"
    )
    assert task.split in caption(Setup(), task)


def test_workers_and_the_cache_know_the_recordings():
    loose, setups = arbitrary(CALLS), [Setup.of(strategy="random", budget=10)]
    tied = replace(loose, audio=turns_of(CALLS), dialogues=named(CALLS // 2))
    compare(loose, setups, repeats=2, jobs=1)
    (there,) = compare(tied, setups, repeats=2, jobs=2)
    (here,) = compare(replace(tied, synthetic=True), setups, repeats=2, jobs=1)
    assert there[0].split.startswith("dialogues and recordings kept apart")
    assert [run.rows.tolist() for run in there] == [run.rows.tolist() for run in here]


@pytest.mark.parametrize("is_test", [None, np.arange(90) >= 60])
def test_speakers_named_only_within_a_recording_are_not_called_kept_apart_without_a_warning(
    is_test,
):
    def words(name):
        speakers = np.array([name.format(k // 10, k % 2) for k in range(90)], dtype=object)
        return kept_apart(blobs(speakers=speakers, is_test=is_test))

    assert "voices may be on both sides" in words("call{}.wav/SPEAKER_0{}")
    assert "both sides" not in words("P{}{}")

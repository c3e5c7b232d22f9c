from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import alcurio_gui as alcurio
from alcurio_gui.data.dataset import Rating, Votes
from alcurio_gui.data.margin import Scale
from alcurio_gui.errors import AlcurioError
from alcurio_gui.ranking.margins import MarginStudy
from alcurio_gui.ranking.pairs import Pairs
from alcurio_gui.ranking.precision import KS, precision_at, sides
from alcurio_gui.ranking.reliability import Reliability
from tests.ranking.speakers import rated

tenths = st.integers(0, 10)


@given(st.lists(st.integers(-10, 10), min_size=1, max_size=30), tenths)
def test_pairs_are_those_that_a_full_listing_finds(ratings, margin):
    listed = {
        (i, j) for i, j in permutations(range(len(ratings)), 2) if ratings[i] - ratings[j] > margin
    }
    pairs = Pairs(np.array(ratings) / 10, margin / 10)
    assert (pairs.count, pairs.items) == (len(listed), len({i for pair in listed for i in pair}))
    if listed:
        drawn = list(zip(*pairs.sample(10_000, np.random.default_rng(0)), strict=True))
        assert sorted(drawn) == sorted(listed)


def test_every_pair_is_equally_likely_to_be_drawn():
    pairs, rng = Pairs(np.array([0, 0, 0, 0.3, 0.6, 1]), 0.2), np.random.default_rng(0)
    draws = Counter(p for _ in range(2_000) for p in zip(*pairs.sample(3, rng), strict=True))
    assert len(draws) == pairs.count == 12
    assert list(draws.values()) == pytest.approx([500] * 12, abs=70)


def test_pairs_are_drawn_from_billions_without_listing_them():
    ratings = np.linspace(-1, 1, 200_000)
    above, below = Pairs(ratings, 0.5).sample(1_000, np.random.default_rng(0))
    assert (ratings[above] - ratings[below] > 0.5).sum() == 1_000


def agreement_by_hand(table, scale, margin):
    def label(difference, gap):
        return int(difference > gap + 1e-9) - int(difference < -gap - 1e-9)

    binary, pairwise = [], []
    for rater in {rater for _, rater in table}:
        cases = []
        for item in [item for item, who in table if who == rater]:
            if others := [v for (i, who), v in table.items() if i == item and who != rater]:
                cases.append(scale.offsets(np.array([table[item, rater], np.mean(others)])))
        binary += [label(own, margin / 2) * label(rest, margin / 2) for own, rest in cases]
        gaps = [a - b for a, b in combinations(cases, 2)]
        pairwise += [label(own, margin) * label(rest, margin) for own, rest in gaps]
    return [(each.count(1), each.count(1) + each.count(-1)) for each in (binary, pairwise)]


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 9), st.sampled_from("abcd")),
        st.integers(1, 7) | st.floats(1, 7),
        min_size=12,
    ),
    tenths,
)
def test_agreement_equals_a_count_by_hand(table, margin):
    items, raters = zip(*table, strict=True)
    assume(len(set(items)) < len(items))
    votes = Votes(
        np.array(items), np.array(raters, dtype=object), np.array([*table.values()], float)
    )
    reliability = Reliability(votes, scale := Scale(1, 7, 3.8))
    found = [reliability.binary(margin / 10), reliability.pairwise(margin / 10)]
    assert found == agreement_by_hand(table, scale, margin / 10)


def test_agreement_on_whiser_equals_the_reference(real_data):
    data = alcurio.load(real_data / "whiser")
    arousal, valence = (MarginStudy(data, t).over([0.2, 0.4, 0.6]) for t in ("arousal", "valence"))

    def shares(yields):
        return [(round(e.binary.share, 4), round(e.pairwise.share, 4)) for e in yields]

    assert shares(arousal) == [(0.7410, 0.7816), (0.7719, 0.9012), (0.8287, 0.9474)]
    assert shares(valence) == [(0.7462, 0.7865), (0.8155, 0.9195), (0.9191, 0.9739)]
    assert [each.binary.cases for each in arousal] == [12_770, 8_770, 3_683]
    assert [each.pairwise.cases for each in arousal] == [6_801_904, 1_994_709, 598_374]


def test_without_two_raters_only_the_agreement_is_missing():
    alone = rated(raters=1)
    means = replace(alone, ratings={"arousal": Rating(alone.ratings["arousal"].values)})
    for data, reason in ((alone, "single rater"), (means, "only the mean")):
        study = MarginStudy(data)
        assert reason in study.why_no_agreement
        assert study.at(0).shares == (1, 1, 1)


@st.composite
def rankings(draw):
    items = draw(st.integers(3, 6))
    lists = st.lists(st.integers(0, 3), min_size=items, max_size=items)
    return np.array(draw(lists), float), np.array(draw(lists), float)


@given(rankings())
def test_precision_is_the_mean_over_every_way_to_break_ties(ranking):
    scores, ratings = ranking
    side = np.sign(ratings - np.median(ratings))
    assume(side.min() < 0 < side.max())
    found = []
    for order in permutations(np.flatnonzero(side)):
        ranked = side[sorted(order, key=scores.__getitem__)]
        ends = [(ranked[::-1] > 0), (ranked < 0)]
        found.append([[e[: int(np.ceil(k * e.sum() / 100))].mean() for e in ends] for k in KS])
    assert precision_at(scores, sides(ratings)) == pytest.approx(np.mean(found, axis=(0, 2)))


def test_a_perfect_ranking_scores_one_and_a_flat_one_half_however_many_lie_on_the_median():
    ratings = np.repeat([1.0, 2, 3, 4], [45, 30, 20, 5])
    assert (precision_at(ratings, sides(ratings)) == 1).all()
    assert precision_at(np.zeros(100), sides(ratings)) == pytest.approx(0.5)
    for coarse in (ratings.clip(max=2), ratings.clip(min=2)):
        assert (precision_at(ratings, sides(coarse)) == 1).all()
    with pytest.raises(AlcurioError, match="nothing to order"):
        precision_at(ratings, sides(np.ones(100)))

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC, SVR, LinearSVC

from alcurio_gui.data.dataset import Rating
from alcurio_gui.ranking import experiment as experiment_module
from alcurio_gui.ranking import methods, selection
from alcurio_gui.ranking.experiment import Experiment, Method
from alcurio_gui.ranking.hinge import minimise, minimise_along
from alcurio_gui.ranking.precision import precision_at, sides
from alcurio_gui.ranking.protocol import Design, Splits
from alcurio_gui.ranking.selection import RIDGE, floating_selection, information_gain, shortlist
from tests.ranking.speakers import rated

seeds = st.integers(0, 10_000)


def problem(seed, items, features, noise):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(items, features)) + rng.normal(size=(items, 1))
    ratings = x @ rng.normal(size=features)
    ratings = ratings / ratings.std() + noise * rng.normal(size=items)
    return x, ratings - np.median(ratings), rng


def exact_weights(wanted, c):
    """liblinear's dual solver, on the matrix of differences with every other row turned round."""
    signs = np.resize([1, -1], len(wanted.above))
    rows = (wanted.x[wanted.above] - wanted.x[wanted.below]) * signs[:, None]
    exact = LinearSVC(
        C=c, loss="hinge", fit_intercept=False, tol=1e-5, max_iter=10**7, random_state=0
    )
    return exact.fit(rows, signs).coef_[0]


@settings(max_examples=25)
@given(
    seeds, st.sampled_from([2, 10, 60]), st.sampled_from([0, 1]), st.sampled_from([0.001, 0.1, 5])
)
def test_the_rank_svm_reaches_an_exact_solvers_objective(seed, features, noise, c):
    x, ratings, rng = problem(seed, 50, features, noise)
    wanted = methods.rank_svm(x, ratings, 0.3, 400, rng)
    assert wanted.objective(minimise(wanted, c), c) <= 1.01 * wanted.objective(
        exact_weights(wanted, c), c
    )


@pytest.mark.parametrize(
    ("noise", "pairs", "c"), [(0, 3_000, 1e4), (0, 60_000, 1), (1, 60_000, 1e-3)]
)
def test_it_does_so_with_a_hard_margin_and_with_many_pairs(noise, pairs, c):
    x, ratings, rng = problem(0, 600, 12, noise)
    wanted = methods.rank_svm(x, ratings, 0.3, pairs, rng)
    assert wanted.objective(minimise(wanted, c), c) <= 1.01 * wanted.objective(
        exact_weights(wanted, c), c
    )


@pytest.mark.parametrize("noise", [0, 1])
def test_each_search_along_a_path_of_cs_reaches_an_exact_solvers_objective(noise):
    x, ratings, rng = problem(2, 80, 10, noise)
    wanted, cs = methods.rank_svm(x, ratings, 0.3, 400, rng), [0.001, 0.01, 0.1, 1, 10]
    for c, w in zip(cs, minimise_along(wanted, cs), strict=True):
        assert wanted.objective(w, c) <= 1.01 * wanted.objective(exact_weights(wanted, c), c)


@pytest.mark.parametrize("c", [0.001, 0.1, 3])
def test_the_rivals_reach_libsvms_objectives(c):
    x, ratings, _ = problem(1, 200, 6, 0.7)
    clear = np.abs(ratings) > 0.2
    svm = SVC(kernel="linear", C=c, tol=1e-6).fit(x[clear], ratings[clear] > 0)
    svr = SVR(kernel="linear", C=c, epsilon=0.25, tol=1e-6)
    svr.fit(x, (ratings - ratings.mean()) / ratings.std())
    for wanted, exact in (
        (methods.svm(x, ratings, 0.4), svm),
        (methods.svr(x, ratings, 0.25), svr),
    ):
        theirs = np.r_[exact.coef_[0], exact.intercept_ / wanted.x[0, -1]]
        ours = wanted.objective(minimise(wanted, c), c)
        assert ours == pytest.approx(wanted.objective(theirs, c), rel=0.01)


@given(seeds)
def test_information_gain_is_the_mutual_information_of_binned_features(seed):
    x, ratings, _ = problem(seed, 40, 4, 1)
    x[:, 0], x[:, 1] = 1, x[:, 1].round()
    bins = [np.quantile(column, np.arange(1, 10) / 10).searchsorted(column) for column in x.T]
    bits = [mutual_info_score(ratings > 0, each) / np.log(2) for each in bins]
    assert information_gain(x, ratings > 0) == pytest.approx(bits, abs=1e-9)


def test_the_shortlist_finds_a_telling_feature_in_any_block():
    x = np.random.default_rng(0).normal(size=(200, 1_200))
    assert set(shortlist(x, x[:, 3] + x[:, 1_100] > 0, 2)) == {3, 1_100}


def floating_by_refitting(x, ratings, held_out, scored, most, finalists):
    def merit(columns):
        found = []
        for test, its_scored in zip(held_out, scored, strict=True):
            z = x[:, columns] - x[~test][:, columns].mean(axis=0)
            y = ratings - ratings[~test].mean()
            gram = z[~test].T @ z[~test] + RIDGE * (~test).sum() * np.eye(len(columns))
            scores = z[its_scored] @ np.linalg.solve(gram, z[~test].T @ y[~test])
            precision = precision_at(scores, sides(y[its_scored]), [20])[0]
            found.append((precision, -np.mean((scores - y[its_scored]) ** 2)))
        return tuple(np.mean(found, axis=0).round(9))

    def winner(sets):
        return max(sorted(sets, key=lambda columns: -merit(columns)[1])[:finalists], key=merit)

    chosen, best, drops = [], {}, 0
    while len(chosen) < most:
        chosen = winner([*chosen, j] for j in range(x.shape[1]) if j not in chosen)
        best[len(chosen)] = max(best.get(len(chosen), chosen), chosen, key=merit)
        while len(chosen) > 2:
            fewer = winner([j for j in chosen if j != out] for out in chosen)
            if merit(fewer) <= merit(best[len(fewer)]):
                break
            chosen = best[len(fewer)] = fewer
            drops += 1
    return best[most], drops


@pytest.mark.parametrize(("many_items", "finalists"), [(90, None), (89, selection.FINALISTS)])
def test_floating_selection_equals_refitting_every_candidate(monkeypatch, many_items, finalists):
    monkeypatch.setattr(selection, "MANY_ITEMS", many_items)
    held_out, drops = [np.arange(90) % 3 == part for part in range(3)], 0
    for seed in range(12):
        x, ratings, _ = problem(seed, 90, 10, 1)
        scored = [test & (np.arange(90) >= seed % 2 * 6) for test in held_out]
        expected, dropped = floating_by_refitting(x, ratings, held_out, scored, 6, finalists)
        assert floating_selection(x, ratings, held_out, 6, scored=scored) == expected
        drops += dropped
    assert drops > 5


@given(st.integers(4, 40), seeds)
def test_no_speaker_is_on_two_sides_of_any_split(speakers, seed):
    data = rated(speakers, each=3)
    splits = Splits(data, Design(seed=seed, rounds=2))
    development = set(data.speakers[splits.development])
    assert len(development) == round(speakers * 8 / 18)
    for folds, everyone in (
        (splits.tuning, development),
        (splits.testing, set(data.speakers) - development),
    ):
        for train, test in ((set(data.speakers[side]) for side in split) for split in folds):
            assert train
            assert test == everyone - train != set()
            assert train <= everyone


def with_ratings(data, values):
    return replace(data, ratings={"arousal": Rating(values)})


def results(data, **design):
    experiment = Experiment(Splits(data, Design(features=4, **design)))
    return experiment, [experiment.result(trained) for trained in Method.all_at(0.2, 1_000)]


def test_the_telling_features_are_selected_and_every_method_learns_from_them():
    experiment, found = results(rated(features=30), rounds=1)
    assert {0, 1, 2} <= set(experiment.columns)
    assert min(result.precisions[:, -1].mean() for result in found) > 0.85


def test_tuning_on_a_sample_of_a_large_fold_ranks_as_well_as_tuning_on_all_of_it(monkeypatch):
    data = rated(each=1_400)
    _, sampled = results(data, rounds=1)
    monkeypatch.setattr(experiment_module, "_FEWEST_TUNING_ITEMS", len(data))
    for ours, plain in zip(sampled, results(data, rounds=1)[1], strict=True):
        assert ours.development != plain.development
        assert ours.precisions.mean() == pytest.approx(plain.precisions.mean(), abs=0.002)


def test_shuffled_ratings_are_ranked_no_better_than_chance():
    found = []
    for seed in range(4):
        data = rated(each=60, features=30, seed=seed)
        shuffled = np.random.default_rng(seed).permutation(data.ratings["arousal"].values)
        _, each = results(with_ratings(data, shuffled), rounds=2)
        found.append([result.precisions[:, -1].mean() for result in each])
    assert np.mean(found, axis=0) == pytest.approx(0.5, abs=0.025)


def test_nothing_about_the_test_speakers_reaches_a_method_or_its_tuning():
    data = rated(features=12)
    data = with_ratings(data, data.ratings["arousal"].values)
    experiment, before = results(data, rounds=1)
    test = experiment.splits.testing[0].test
    changed = with_ratings(data, np.where(test, -3, 1) * data.ratings["arousal"].values)
    again, after = results(replace(changed, features=data.features + 5 * test[:, None]), rounds=1)
    assert (again.columns == experiment.columns).all()
    for old, new in zip(before, after, strict=True):
        assert (new.strength, new.epsilon, new.development) == (
            old.strength,
            old.epsilon,
            old.development,
        )
        assert new.weights[0] == pytest.approx(old.weights[0])
        assert new.precisions[0] == pytest.approx(1 - old.precisions[0], abs=0.02)


def test_unrated_items_are_ranked_too_and_no_item_by_a_model_that_trained_on_it():
    data = rated()
    truth = data.ratings["arousal"].values
    unrated = np.arange(len(data)) % 3 == 0
    experiment, (result, *_) = results(
        with_ratings(data, np.where(unrated, np.nan, truth)), rounds=1
    )
    scores = experiment.scores(result)
    assert np.corrcoef(scores[unrated], truth[unrated])[0, 1] > 0.9
    spoilt = experiment.scores(result._replace(weights=result.weights * [[-1], [1]]))
    assert ((spoilt == scores) == experiment.splits.testing[0].train).all()


def test_one_wild_value_does_not_decide_an_items_rank():
    data = rated()
    data = replace(data, features=data.features[:, :4], feature_names=data.feature_names[:4])
    experiment, (result, *_) = results(data, rounds=1)
    item = np.flatnonzero(experiment.splits.development)[
        np.abs(data.features[experiment.splits.development, 0]).argmin()
    ]
    usual = experiment.scores(result)
    data.features[item, 0] = 600
    again = Experiment(experiment.splits)
    result = again.result(result.method)
    assert abs(again.scores(result)[item] - usual[item]) < usual.std() / 10


def test_one_wild_value_on_the_training_side_counts_as_missing_for_the_other_items_too():
    wild, missing = rated(), rated()
    splits = Splits(wild, Design())
    item = np.flatnonzero(splits.development)[0]
    wild.features[item, 0], missing.features[item, 0] = 9_999, np.nan
    expected = Splits(missing, Design()).z_scores(splits.development)
    assert splits.z_scores(splits.development) == pytest.approx(expected)

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

import alcurio_gui as alcurio
from alcurio_gui.errors import AlcurioError
from alcurio_gui.ranking.choice import STRATEGIES, information
from alcurio_gui.ranking.pair_run import Pair, PairRun, Preference
from alcurio_gui.ranking.preference import Belief
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.ranking.simulation import needed_to_match, simulated_answer
from alcurio_gui.studies.rank_strategies import PairSimulation, StrategyStudy

POOL = np.random.default_rng(0).normal(size=(120, 5))
RATINGS = POOL @ [0.4, -0.3, 0.2, 0, 0]


def answered(run, count):
    for _ in range(count):
        pair = run.ask()
        run.tell(pair, simulated_answer(RATINGS, pair, 0.2))
    return run


def chances(difference, threshold):
    a, b = expit(difference - threshold), expit(-difference - threshold)
    return np.array([1 - a - b, a, b])  # indexed by the sign


@pytest.mark.parametrize("seed", range(4))
def test_the_belief_is_the_mode_and_curvature_of_the_posterior(seed):
    rng = np.random.default_rng(seed)
    differences, signs = rng.normal(size=(30, 3)), rng.integers(-1, 2, 30)

    def cost(at):
        likelihoods = chances(differences @ at[:3], at[3])[signs, np.arange(30)]
        return at @ at / 2 - np.log(likelihoods).sum() - np.log(1 - np.exp(-2 * at[3]))

    mode = minimize(cost, [0, 0, 0, 1], bounds=[(None, None)] * 3 + [(0.01, None)], tol=1e-12).x
    steps = 1e-3 * np.eye(4)
    hessian = [
        [
            cost(mode + i + j) - cost(mode + i - j) - cost(mode - i + j) + cost(mode - i - j)
            for j in steps
        ]
        for i in steps
    ]
    belief = Belief.prior(3).refitted(differences, signs)
    assert [*belief.weights, belief.threshold] == pytest.approx(mode, abs=1e-4)
    assert belief.covariance == pytest.approx(4e-6 * np.linalg.inv(hessian)[:3, :3], abs=1e-4)


def test_information_is_the_fall_in_variance_that_an_answer_would_bring():
    belief = Belief(np.array([1, -2, 0.5, 0, 1]), 1e-4 * np.cov(POOL[:9].T), 0.6)
    scores = POOL @ belief.weights
    across = POOL - np.outer(scores, scores @ POOL) / (scores @ scores)
    utilities = information(belief, POOL[:6], POOL.T @ POOL / len(POOL))
    for a, b in combinations(range(6), 2):
        gap, difference = scores[a] - scores[b], POOL[a] - POOL[b]
        slopes = (chances(gap + 1e-5, 0.6) - chances(gap - 1e-5, 0.6)) / 2e-5
        fisher = (slopes**2 / chances(gap, 0.6)).sum()
        after = np.linalg.inv(
            np.linalg.inv(belief.covariance) + fisher * np.outer(difference, difference)
        )
        fall = np.trace(across @ (belief.covariance - after) @ across.T) / len(POOL)
        assert utilities[a, b] == pytest.approx(fall, rel=0.01, abs=0)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_run_learns_the_order_and_is_rebuilt_from_any_start_of_its_answers(strategy):
    run = answered(PairRun(POOL, strategy, seed=3), 80)
    assert np.corrcoef(run.scores().mean, RATINGS)[0, 1] > 0.93
    for count in (0, 1, 17, 79):
        assert (
            PairRun(POOL, strategy, 3, run.judgements[:count]).ask() == run.judgements[count].pair
        )
    rebuilt = PairRun(POOL, strategy, 3, run.judgements)
    assert np.array(rebuilt.scores(POOL)) == pytest.approx(np.array(run.scores()), abs=1e-6)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_side_gives_nothing_away(strategy):
    answers = [answer for _, answer in answered(PairRun(POOL, strategy), 300).judgements]
    assert abs(answers.count("A") - answers.count("B")) < 45


@pytest.mark.parametrize(("strategy", "items"), [("information", 6), ("random", 35)])
def test_no_pair_is_asked_twice_and_no_unusable_item_at_all(strategy, items):
    run, asked = PairRun(POOL[:items], strategy, unusable=[0]), []
    while pair := run.ask():
        asked.append(tuple(sorted(pair)))
        run.tell(pair, Preference.UNSURE)
    assert sorted(asked) == list(combinations(range(1, items), 2))
    assert not run.scores().mean.any()


def test_a_second_answer_replaces_the_first():
    run = PairRun(POOL, judgements=[(Pair(0, 1), "A"), (Pair(1, 0), "A")])
    assert run.judgements == [((1, 0), Preference.A)]
    assert run.scores().mean[1] > run.scores().mean[0]


def test_a_sparse_chain_gives_no_wild_score_and_answers_narrow_the_doubt():
    chain = PairRun(np.eye(12), judgements=[(Pair(i + 1, i), "A") for i in range(11)]).scores()
    assert chain.mean.argmax() == 11
    assert chain.mean[11] < chain.deviation[11]
    before, after = PairRun(POOL).scores(), answered(PairRun(POOL), 100).scores()
    assert (after.deviation < before.deviation).all()


def test_the_margin_decides_what_sounds_about_the_same():
    offsets = np.array([0.1, 0.4, 0.5])
    answers = [simulated_answer(offsets, Pair(*pair), 0.3) for pair in [(1, 0), (2, 0), (0, 2)]]
    assert answers == ["same", "A", "B"]


@pytest.mark.parametrize(("pair", "answer"), [((1, 1), "A"), ((0, 120), "A"), ((0, 1), "maybe")])
def test_an_impossible_answer_is_refused(pair, answer):
    run = PairRun(POOL)
    with pytest.raises(AlcurioError):
        run.tell(pair, answer)
    assert not run.judgements


def test_a_lucky_early_point_does_not_count_as_matching():
    at, curve = np.array([10, 20, 30, 40]), np.array([0.8, 0.6, 0.7, 0.75])
    assert [needed_to_match(at, curve, level) for level in (0.7, 0.78)] == [30, None]


def test_information_beats_random_pairs_on_real_speech(real_data):
    data = alcurio.load(real_data / "crema-anger.csv")
    study = StrategyStudy(data, Design(target="arousal"), 0.4, PairSimulation(comparisons=40))
    areas = {curve.strategy: curve.precision.mean.mean() for curve in study.finish().by_strategy}
    assert areas["information"] > areas["random"] + 0.01

"""The contract that every strategy keeps, then what is particular to each."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare, entropy

from alcurio_gui import simulate
from alcurio_gui.data.dataset import Labels
from alcurio_gui.presenters.explain import Narrator
from alcurio_gui.presenters.step import stages_at, step_at
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.catalogue import strategies
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from tests.learn.test_parzen import plain_parzen
from tests.problems import asked, blobs

QUICK = {"split_at": 6, "candidates": 4}
SPECS = [
    *(
        kind(**{k: v for k, v in QUICK.items() if k in kind.declared()}).spec
        for kind in strategies().values()
    ),
    "risk:over=labelled,candidates=4",
    "curiosity:split_at=6,sub_model=logistic",
    "curiosity:alpha=auto,cut=modl",
]


@pytest.fixture(params=SPECS)
def spec(request):
    return request.param


@pytest.fixture(
    params=[
        {"model": "parzen"},
        {"model": "logistic", "batch": 7, "start": "none"},
        {"model": "parzen", "batch": 4, "start": "random", "plane": ("PC1", "PC2")},
    ],
    ids=["parzen", "logistic-batches", "plane"],
)
def setup(request, spec):
    return Setup.of(strategy=spec, budget=30, **request.param)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_pool_can_be_used_up_and_no_item_is_asked_twice(setup, classes):
    simulation = simulate(blobs(classes=classes), setup.but(budget=1_000))
    assert sorted(asked(simulation)) == list(range(60))
    assert simulation.run.ask() is None
    assert (
        Narrator(step_at(simulation.run, 60), simulation.task).sentence()
        == "Nothing left to label."
    )


def test_the_same_seed_gives_the_same_run_and_another_seed_another(setup):
    first, again, other = (simulate(blobs(), setup.but(seed=seed)) for seed in (5, 5, 6))
    assert (asked(first), first.aucs) == (asked(again), again.aucs)
    assert asked(first) != asked(other)
    assert len(asked(first)) == first.positions[-1] == 30


def test_a_label_not_yet_asked_for_changes_nothing(setup):
    honest = simulate(blobs(), setup)
    simulation = Simulation(setup, Tasks(blobs())(setup))
    unasked = np.setdiff1d(np.arange(60), asked(honest))
    simulation.task.truth[unasked] = 1 - simulation.task.truth[unasked]
    simulation.task.test_truth[:] = 1 - simulation.task.test_truth
    assert asked(simulation.finish()) == asked(honest)


def test_every_stage_of_every_step_has_its_sentence(setup):
    simulation = simulate(blobs(), setup)
    for labels in range(31):
        for stage in stages_at(simulation.run, labels):
            step = step_at(simulation.run, labels, stage)
            assert Narrator(step, simulation.task).sentence().endswith(".")
            assert "item item" not in Narrator(step, simulation.task, blind=True).sentence()


def test_copies_and_constant_features_do_no_harm(spec):
    data = blobs()
    data.features[:] = data.features[np.arange(90) % 4]
    data.features[:, 1] = 3
    simulation = simulate(data, Setup.of(strategy=spec, batch=3, budget=60))
    assert len(set(asked(simulation))) == 60
    assert np.isfinite(simulation.aucs).all()


def test_all_strategies_of_a_repeat_share_the_split_and_the_start_items():
    data = blobs(is_test=None, classes=3)
    starts = [
        {
            tuple(t.task.rows[asked(t)])
            for t in (simulate(data, Setup.of(strategy=s, budget=3, repeat=r)) for s in SPECS)
        }
        for r in (0, 1)
    ]
    assert [len(each) for each in starts] == [1, 1]
    assert starts[0] != starts[1]
    assert data.labels["label"].codes[list(*starts[0])].tolist() == [0, 1, 2]


def test_curiosity_is_random_sampling_until_its_first_cut():
    random, curious = (simulate(blobs(), Setup.of(strategy=s)) for s in ("random", "curiosity"))
    assert asked(random)[:30] == asked(curious)[:30]
    assert asked(random) != asked(curious)
    assert curious.run.cuts[0] == (30, 1)


def test_the_first_draw_is_uniform_even_beside_a_rare_class():
    codes = np.array([0] * 10 + [1, 1] + [0, 1] * 3)
    data = blobs(items=18, labels={"label": Labels(("a", "b"), codes)})
    tasks = Tasks(data)
    setups = (Setup.of(strategy="random", budget=3, repeat=r) for r in range(400))
    rare = sum(codes[asked(Simulation(s, tasks(s)).finish())[2]] for s in setups)
    assert chisquare([rare, 400 - rare], [40, 360]).pvalue > 0.01


@pytest.mark.parametrize(("batch", "classes", "alpha"), [(1, 2, 0.25), (5, 3, 0.5), (3, 2, 1)])
def test_curiosity_feeds_the_zone_that_a_plain_count_puts_first(batch, classes, alpha):
    setup = Setup.of(strategy=f"curiosity:alpha={alpha},split_at=7", batch=batch, budget=80)
    simulation = simulate(blobs(items=150, classes=classes), setup)
    order, truth = asked(simulation), simulation.task.truth
    for each in simulation.run.batches[1:]:
        zone_of = each.known.partition.locate_all(simulation.task.pool)
        for position, question in enumerate(each.questions, each.start):
            interests = {}
            for id in set(np.delete(zone_of, order[:position])):
                counts = np.bincount([truth[k] for k in order[: each.start] if zone_of[k] == id])
                density = (zone_of[order[:position]] == id).sum() / (zone_of == id).sum()
                interests[id] = (1 - alpha) * entropy(counts, base=classes) + alpha * (1 - density)
            assert zone_of[question.item] == question.zone
            assert interests[question.zone] == pytest.approx(max(interests.values()))
            assert max(question.scores) == pytest.approx(interests[question.zone])
    assert len(simulation.run.cuts) > 8


def test_a_cut_leaves_a_quarter_of_the_labels_on_each_side():
    simulation = simulate(blobs(items=300), Setup.of(strategy="curiosity:split_at=9", batch=6))
    partition = simulation.run.known().partition
    for cut in partition.cuts.values():
        left = simulation.task.pool[list(cut.zone.labelled), cut.place.feature] <= cut.place.value
        assert len(left) >= 9
        assert 0.25 <= left.mean() <= 0.75
    members = np.concatenate([zone.members for zone in partition.zones.values()])
    assert sorted(members) == list(range(200))
    assert len(partition.cuts) > 10


def test_progress_records_each_error_before_learning_and_feeds_the_steepest_fall():
    simulation = simulate(blobs(items=150), Setup.of(strategy="progress:split_at=12", sigma=0.7))
    pool, truth, errors = simulation.task.pool, simulation.task.truth, {}
    for batch in simulation.run.batches:
        zones = batch.known.partition.zones
        for question in batch.questions:
            rows = list(zones[batch.known.partition.locate(question.item)].labelled)
            point = pool[[question.item]]
            chances = plain_parzen(pool[rows], truth[rows], point, 0.7, 2) if rows else [[0.5]] * 2
            errors[question.item] = 1 - chances[truth[question.item]][0]
        for zone, score in zip(zones.values(), getattr(question, "scores", ()), strict=False):
            recent = [errors[item] for item in zone.labelled[-10:]]
            half = len(recent) // 2
            fall = np.mean(recent[:half]) - np.mean(recent[half:]) if half > 1 else np.inf
            assert score == pytest.approx(fall if len(zone.waiting) else -np.inf)
    assert len(simulation.run.cuts) > 5


def test_uncertainty_takes_the_least_confident_items_and_one_of_any_copies():
    data = blobs(classes=3)
    data = replace(data, features=data.features[np.r_[:30, :30, 60:90]])
    simulation = simulate(data, Setup.of(strategy="uncertainty", sigma=1, batch=5, budget=8))
    start, batch = asked(simulation)[:3], asked(simulation)[3:]
    pool = simulation.task.pool
    confidence = plain_parzen(pool[start], simulation.task.truth[start], pool[:30], 1, 3).max(
        axis=0
    )
    assert [item % 30 for item in batch] == confidence.argsort()[:5].tolist()


def test_risk_says_when_it_samples_its_candidates():
    simulation = simulate(
        blobs(), Setup.of(strategy="risk:candidates=5", model="logistic", budget=4)
    )
    step = step_at(simulation.run, 3)
    assert np.isfinite(step.utility).sum() == 5
    assert "sample of 5 candidates" in step.policy.strategy.caveat(step.known)


@pytest.mark.parametrize("over", ["pool", "labelled"])
def test_risk_is_finite_on_real_speech_with_the_papers_sigma(real_data, over):
    setup = Setup.of(strategy=f"risk:over={over}", sigma=0.49, batch=10, budget=42)
    run = simulate(read_source(Source(str(real_data / "crema-anger.csv"))), setup).run
    for batch in run.batches[1:]:
        assert np.isfinite(run.utility(batch)[batch.known.unlabelled]).all()

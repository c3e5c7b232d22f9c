import numpy as np
import pytest

from alcurio_gui import simulate
from alcurio_gui.data.dataset import Labels
from alcurio_gui.learn.design import lead, likelihoods
from alcurio_gui.presenters.explain import Narrator
from alcurio_gui.presenters.log_export import events
from alcurio_gui.presenters.step import Stage, step_at
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.picks import AT_RANDOM
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.shortlist import Shortlist
from alcurio_gui.sampling.simulation import Simulation, Tasks
from tests.problems import asked, blobs

PLUS = "curiosity-plus:split_at=8"


@pytest.fixture(
    scope="module",
    params=[("logistic", 1, 2), ("parzen", 5, 3), ("GaussianNB", 3, 2), ("gp", 4, 3)],
)
def simulation(request):
    model, batch, classes = request.param
    setup = Setup.of(strategy=PLUS, model=model, batch=batch, budget=36, start="none")
    return simulate(blobs(items=300, classes=classes), setup)


def test_the_shortlist_is_the_most_doubtful_quarter():
    known = simulate(blobs(items=300), Setup.of(model="logistic", budget=20)).run.known()
    leads, candidates = lead(likelihoods(known.probabilities.T)), Shortlist.of(known).candidates
    assert len(candidates) == np.ceil(len(known.unlabelled) / 4)
    assert leads[candidates].max() <= leads[np.setdiff1d(known.unlabelled, candidates)].min() + 1e-9


@pytest.mark.parametrize("model", ["logistic", "parzen"])
def test_of_a_large_pool_the_shortlist_is_drawn_from_the_most_doubtful_quarter(model):
    setup = Setup.of(model=model, strategy="random", budget=400, batch=398)
    known = simulate(blobs(items=20_000), setup).run.known()
    leads, candidates = lead(likelihoods(known.probabilities.T)), Shortlist.of(known).candidates
    assert 480 < len(candidates) < 520
    assert known.is_open[candidates].all()
    assert np.mean(leads[candidates] < np.quantile(leads, 0.3)) > 0.95


def test_a_zone_scores_its_best_gain_and_gives_its_best_item(simulation):
    assert len(simulation.run.cuts) > 2
    for batch in simulation.run.batches:
        partition = batch.known.partition
        candidates, _, design = Shortlist.of(batch.known)
        homes = [partition.locate(item) for item in candidates]
        at_first, taken = 100 * design.gains, []
        for question in batch.questions:
            scores, rivals = {}, {}
            for id in partition.zones:
                own = [k for k, home in enumerate(homes) if home == id]
                rivals[id] = [k for k in own if k not in taken]
                turn = len(own) - len(rivals[id]) + 1
                scores[id] = max(at_first[own]) / turn if rivals[id] else 0
            assert question.scores == pytest.approx(tuple(scores.values()))
            assert scores[question.zone] == max(scores.values())
            taken.append(max(rivals[question.zone], key=design.gains.__getitem__))
            assert question.item == candidates[taken[-1]]
            assert question.among == len(rivals[question.zone])
            design.take(taken[-1])


def test_the_ranking_the_sentences_and_the_log_tell_what_was_done(simulation):
    logged = [event for event in events(simulation) if event["event"] == "question"]
    for labels, event in enumerate(logged):
        step = step_at(simulation.run, labels)
        for standing in step.standings:
            assert sum(standing.terms) == pytest.approx(standing.score)
        narrator, best = Narrator(step, simulation.task), step.standings[0]
        assert f"Zone {event['zone']} has Gain {best.score:.3f}" in narrator.sentence(Stage.CHOOSE)
        assert ("÷" in best.formula) == (best.pending > 0)
        assert event["how"].startswith("the one of highest gain")
        assert event["how"] in narrator.sentence()
        assert "random" not in narrator.sentence()


def test_with_one_zone_the_whole_gain_falls_in_it(simulation):
    [(here, elsewhere)] = (standing.terms for standing in step_at(simulation.run, 0).standings)
    assert 0 < here < 100
    assert elsewhere == 0


def test_a_batch_longer_than_the_shortlist_is_filled_at_random_and_says_so():
    [_, batch] = simulate(blobs(), Setup.of(strategy=PLUS, batch=40, budget=42)).run.batches
    assert [question.how == AT_RANDOM for question in batch.questions] == [False] * 15 + [True] * 25
    assert len({question.item for question in batch.questions}) == 40


@pytest.mark.parametrize("model", ["logistic", "gp"])
def test_a_batch_holds_one_of_any_copies(model):
    data = blobs(items=600)
    data.features[:400] = data.features[np.arange(400) % 40]
    simulation = simulate(data, Setup.of(strategy=PLUS, model=model, batch=8, budget=34))
    for batch in simulation.run.batches[1:]:
        assert len({question.item % 40 for question in batch.questions}) == 8


def test_an_item_that_was_barred_is_never_asked():
    setup = Setup.of(strategy=PLUS, budget=60, start="none")
    simulation = Simulation(setup, Tasks(blobs())(setup))
    simulation.run.bar(barred := simulation.run.ask().item)
    assert sorted(asked(simulation.finish())) == [item for item in range(60) if item != barred]


def test_from_no_labels_it_meets_a_rare_class_sooner_than_random():
    codes = (np.arange(1_500) % 25 == 0).astype(int)
    data = blobs(items=1_500, features=20, labels={"label": Labels(("calm", "angry"), codes)})
    data.features[:] = np.random.default_rng(0).normal(size=(1_500, 20)) + 1.5 * codes[:, None]

    def found(strategy):
        setup = Setup.of(strategy=strategy, model="logistic", start="none", budget=6)
        return sum(codes[asked(simulate(data, setup.but(repeat=r)))].any() for r in range(10))

    assert found(PLUS) >= 9
    assert found("random") <= 4


def test_with_a_model_that_bends_it_beats_random_on_a_curved_boundary():
    toy = read_source(Source("toy:test=2000"))

    def auc(strategy):
        setups = (Setup.of(strategy=strategy, sigma=0.14, budget=80, repeat=r) for r in range(4))
        return np.mean([simulate(toy, setup).aucs[-1] for setup in setups])

    assert auc(PLUS) > auc("random") + 0.005


def test_with_a_model_that_bends_it_finds_every_island_of_a_rare_class():
    toy = read_source(Source("toy:shape=rare,test=2000"))
    setups = (Setup.of(strategy=PLUS, batch=8, repeat=r) for r in range(3))
    assert min(simulate(toy, setup).aucs[-1] for setup in setups) > 0.95

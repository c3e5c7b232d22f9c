import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.pool import UncertaintySampling

from alcurio_gui import simulate
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.explain import Narrator
from alcurio_gui.presenters.step import step_at
from alcurio_gui.sampling import peers
from alcurio_gui.sampling.catalogue import parse_strategy, strategies
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Simulation, Tasks
from tests.problems import asked, blobs


def test_margin_asks_what_it_asks_with_the_librarys_own_classifier():
    setup = Setup.of(strategy="skactiveml:margin", sigma=1, batch=4, budget=15)
    simulation = simulate(blobs(classes=3), setup)
    x, y = simulation.task.pool, np.full(60, np.nan)
    theirs = ParzenWindowClassifier(classes=range(3), metric_dict={"gamma": 0.5})
    for batch in simulation.run.batches[1:]:
        y[batch.known.labelled] = batch.known.answers
        wanted = UncertaintySampling("margin_sampling").query(x, y, theirs, batch_size=4)
        assert [question.item for question in batch.questions] == wanted.tolist()


@pytest.mark.parametrize("method", peers.OTHERS)
def test_each_of_the_other_strategies_uses_up_a_pool_alike_twice(method):
    setup = Setup.of(strategy=f"skactiveml:{method}", model="logistic", start="none", batch=4)
    first, again = (asked(simulate(blobs(items=18, classes=3), setup)) for _ in range(2))
    assert first == again
    assert sorted(first) == list(range(12))


def test_probcover_is_given_radii_that_reach_neighbours():
    setup = Setup.of(strategy="skactiveml:ProbCover", start="none", budget=1)
    simulation = simulate(blobs(items=300, features=30), setup)
    distances = cdist(simulation.task.pool, simulation.task.pool)
    assert np.sort(distances)[:, 1].min() > 2  # The library's own largest radius reaches none.
    radii = simulation.task.sigma("auto") * np.linspace(0.1, 2, 20)
    covered = (distances <= radii[:, None, None]).sum(axis=2)
    assert any(1 < row[asked(simulation)[0]] == row.max() < len(row) for row in covered)


def test_a_question_says_whose_choice_it_is_and_a_barred_item_stays_out():
    setup = Setup.of(strategy="skactiveml:Badge", start="none", batch=9)
    simulation = Simulation(setup, Tasks(blobs())(setup))
    simulation.run.bar(barred := simulation.run.ask().item)
    assert sorted(asked(simulation.finish())) == [item for item in range(60) if item != barred]
    assert (
        "scikit-activeml's Badge"
        in Narrator(step_at(simulation.run, 5), simulation.task).sentence()
    )


def test_typiclust_says_that_it_draws_at_random_once_only_copies_are_left():
    data = blobs()
    data.features[:60] = data.features[np.arange(60) % 5]
    simulation = simulate(data, Setup.of(strategy="skactiveml:TypiClust", start="none", budget=7))
    whys = [batch.questions[0].why for batch in simulation.run.batches]
    assert len(np.unique(simulation.task.pool[asked(simulation)[:5]], axis=0)) == 5
    assert ["only copies" in why for why in whys] == [False] * 5 + [True] * 2


def test_an_exception_in_the_library_stops_the_run_and_names_the_strategy(monkeypatch):
    def query(*_, **__):
        raise UnboundLocalError("cluster_id")

    monkeypatch.setattr("skactiveml.pool.TypiClust.query", query)
    with pytest.raises(
        AlcurioError, match=r"TypiClust failed at label 3.*cluster_id.*Choose another"
    ):
        simulate(blobs(), Setup.of(strategy="skactiveml:TypiClust"))


def test_a_name_in_any_letter_case_joins_the_catalogue_and_can_be_saved_or_sent():
    setup = Setup.of(strategy="SKACTIVEML:coreset", budget=6)
    assert strategies()["skactiveml:CoreSet"]() == setup.policy.strategy
    assert Setup.of(**setup.flat()) == setup
    assert pickle.loads(pickle.dumps(setup)) == setup


@pytest.mark.parametrize("spec", ["skactiveml", "skactiveml:Bagde", "skactiveml:utils"])
def test_an_unknown_name_is_refused_with_the_known_ones(spec):
    with pytest.raises(AlcurioError, match=r"There is no strategy.*margin, Badge"):
        parse_strategy(spec)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "skactiveml.pool", None)
    with pytest.raises(AlcurioError, match=r"^skactiveml:Badge needs .*pip install .\.\[peers\]"):
        simulate(blobs(), Setup.of(strategy="skactiveml:Badge"))


def test_a_pool_too_large_for_all_its_distances_is_refused():
    with pytest.raises(AlcurioError, match="at most 15,000 of them, not 16,000"):
        simulate(blobs(items=24_000), Setup.of(strategy="skactiveml:ProbCover"))


def test_naming_a_strategy_imports_no_heavy_library():
    code = (
        "import sys; from alcurio_gui.sampling.catalogue import parse_strategy; "
        "parse_strategy('skactiveml:Badge'); "
        "sys.exit(bool({'scipy', 'sklearn', 'skactiveml'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

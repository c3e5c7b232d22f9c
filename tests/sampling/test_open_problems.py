"""curiosity's options alpha=auto and cut=modl."""

from math import comb, factorial, log2, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alcurio_gui import simulate
from alcurio_gui.presenters.explain import Narrator
from alcurio_gui.presenters.inspection import inspect
from alcurio_gui.presenters.step import Stage, step_at
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling import modl
from alcurio_gui.sampling.cuts import best_of
from alcurio_gui.sampling.setup import Setup
from tests.problems import asked, blobs, seeds
from tests.sampling.test_cuts import allowed_cuts, zone


def plain_bits(sides, classes, features=1):
    """Boullé's criterion, less the choice of how many intervals, which all pay alike."""
    ways = comb(sum(map(len, sides)) + len(sides) - 1, len(sides) - 1) * features
    for side in sides:
        ways *= comb(len(side) + classes - 1, classes - 1)
        ways *= factorial(len(side)) // prod(map(factorial, np.bincount(side)))
    return log2(ways)


def plain_cuts(points, answers, classes):
    return {
        (f, v): plain_bits([answers[points[:, f] <= v], answers[points[:, f] > v]], classes, 3)
        for f, v in allowed_cuts(points, points, 0)
    }


@given(seeds, st.sampled_from([0, 1, 9]), st.integers(2, 4))
def test_modl_finds_the_cut_that_counting_every_description_finds(seed, decimals, classes):
    rng, points, _ = zone(seed, decimals)
    answers = rng.integers(classes, size=len(points))
    place = best_of(modl.survey(points, answers, classes), rng.random())
    if not (cuts := plain_cuts(points, answers, classes)):
        assert place is None
        return
    assert cuts[place.feature, place.value] == pytest.approx(min(cuts.values()))
    assert place.variance == pytest.approx(min(cuts.values()))
    assert place.uncut_variance == pytest.approx(plain_bits([answers], classes))


@pytest.fixture(scope="module")
def by_modl():
    setup = Setup.of(strategy="curiosity:cut=modl", budget=60)
    return simulate(blobs(items=300, classes=3, seed=1), setup)


def test_modl_cuts_exactly_when_that_saves_bits(by_modl):
    assert by_modl.run.cuts
    for batch in by_modl.run.batches:
        fed = batch.fed.zones[batch.fed.locate(batch.questions[0].item)]
        answers = np.array(fed.answers)
        cuts = plain_cuts(by_modl.task.pool[list(fed.labelled)], answers, 3)
        saves = min(cuts.values(), default=np.inf) < plain_bits([answers], 3) - 1e-9
        assert (fed.id in batch.cuts) == saves


def test_modl_needs_neither_split_at_nor_balance(by_modl):
    setup = by_modl.run.setup.updated({"split_at": 2, "balance": 0.5})
    assert asked(simulate(by_modl.task.dataset, setup)) == asked(by_modl)


def test_modl_explains_its_cuts_in_bits(by_modl):
    run, (labels, id) = by_modl.run, by_modl.run.cuts[0]
    before, after = (
        Narrator(step_at(run, n, Stage.CUT), by_modl.task) for n in (labels - 1, labels)
    )
    assert "stays whole: they take" in before.sentence()
    assert "description length of its labels, in bits, falls" in after.sentence()
    shown = inspect(run, after, id, "")
    assert shown.measure == "description length"
    assert shown.winner[2] == shown.scores.min() == shown.best.min() < shown.uncut


def test_the_options_survive_a_saved_set_up():
    setup = Setup.of(strategy="curiosity:alpha=auto,cut=modl")
    assert setup.policy.strategy.spec == "curiosity:alpha=auto,cut=modl"
    assert Setup.of(**setup.flat(every=True)) == setup


def test_an_automatic_alpha_is_shown_as_the_number_that_was_used():
    simulation = simulate(blobs(), Setup.of(strategy="curiosity:alpha=auto,split_at=6"))
    for standing in step_at(simulation.run, 15).standings:  # A quarter of the pool: α = 2/3.
        mix, density = standing.zone.mix_rate, standing.zone.density()
        assert standing.score == pytest.approx(mix / 3 + 2 * (1 - density) / 3)
        assert "0.667 × (1 − Density" in standing.formula


def test_an_automatic_alpha_spends_fewer_labels_on_a_region_of_noise():
    toy = read_source(Source("toy:shape=noisy,test=200"))

    def wasted(strategy):
        simulations = (simulate(toy, Setup.of(strategy=strategy, repeat=r)) for r in range(5))
        x, y = toy.features[[item for simulation in simulations for item in asked(simulation)]].T
        return np.mean((x > -0.5) & (y < -1.1))

    assert wasted("curiosity:alpha=auto") < 0.75 * wasted("curiosity")

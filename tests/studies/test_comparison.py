from contextlib import closing

import numpy as np
import pytest

from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.comparison import Comparison
from tests.problems import blobs

CHOICES = {
    "strategy": ["random", "curiosity", "curiosity:alpha=0.9", "uncertainty"],
    "model": ["parzen", "logistic"],
    "sigma": ["auto", 0.3],
    "budget": [20, 30],
}


def some(rng, names):
    return {name: CHOICES[name][rng.integers(len(CHOICES[name]))] for name in names}


def essentials(setups):
    return {setup.essential(decisions=True) for setup in setups}


@pytest.mark.parametrize("seed", range(10))
def test_every_run_of_explore_has_a_curve_whatever_was_done_before(seed):
    rng = np.random.default_rng(seed)
    with closing(Comparison(blobs(), Setup(), lambda: None)) as live:
        for _ in range(8):
            while len(live.setups) > 3:
                live.remove(int(rng.integers(len(live.setups))))
            current, *others = (Setup.of(**some(rng, CHOICES)) for _ in range(3))
            live.adopt(current)
            live.include(others)
            assert essentials([current, *others]) <= essentials(live.setups)
            live.colour_like([current, *others], first := int(rng.integers(8)))
            live.pause(True)
            assert live.standings().adopted == current
            colours = live.standings().colours
            assert len(set(colours)) == len(live.setups)
            assert essentials([live.setups[colours.index(first)]]) == essentials([current])
            live.pick(int(rng.integers(len(live.setups))))
            live.adjust(values := some(rng, ["sigma", "model"]))
            live.pause(True)
            assert (shown := live.standings().setup) == shown.updated(values)


def test_a_comparison_on_newer_answers_keeps_each_curves_own_settings():
    setup = Setup.of(sigma=0.5)
    with (
        closing(Comparison(blobs(), setup, lambda: None)) as old,
        closing(Comparison(blobs(), setup, lambda: None)) as new,
    ):
        old.include([Setup.of(model="logistic")])
        new.succeed(old.standings())
        assert len(new.setups) == 4
        assert new.setups == old.setups

import numpy as np
import pytest

from alcurio_gui import AlcurioError, Setup, load, simulate
from alcurio_gui.data.toys import SHAPES

STROKES = ["A -1,0 -1,0.2 -1,0.4", "C 1,0 1,0.2"]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_toy_can_be_learnt(shape):
    setup = Setup.of(strategy="random", budget=600, batch=600, sigma=0.15)
    assert simulate(load(f"toy:shape={shape},test=2000"), setup).aucs[-1] > 0.9


def test_the_noisy_region_cannot():
    data = load("toy:shape=noisy")
    (x, y), high = data.features.T, data.ratings["height"].values > 0
    corner = (x > -0.5) & (y < -1.1)
    assert high[corner].mean() == pytest.approx(0.5, abs=0.03)
    assert (high == (y > np.sin(x**3)))[~corner].all()


def test_a_noisy_oracle_makes_the_same_mistakes_for_every_strategy():
    data, said = load("toy:shape=three,pool=600,test=50"), []
    for strategy in ("random", "uncertainty"):
        simulation = simulate(data, Setup.of(strategy=strategy, noise=0.2, budget=600, batch=100))
        known = simulation.run.known()
        said.append(known.answers[known.labelled.argsort()])
    assert (said[0] == said[1]).all()
    assert (said[0] != simulation.task.truth).mean() == pytest.approx(0.2, abs=0.05)


def test_painted_strokes_always_give_the_same_items():
    first, longer = load("painted", paint=STROKES), load("painted", paint=[*STROKES, "A 0,2"])
    assert first.labels["label"].counts() == {"A": 90, "C": 60}
    assert (longer.features[:150] == first.features).all()
    assert first.features[0] == pytest.approx([-0.98366, -0.01717], abs=1e-5)


@pytest.mark.parametrize(
    ("strokes", "message"),
    [(STROKES[:1], "two classes"), (["E 0,0"], "Write the stroke"), (["A 0,nan"], "at most")],
)
def test_a_bad_painting_says_why(strokes, message):
    with pytest.raises(AlcurioError, match=message):
        load("painted", paint=strokes)

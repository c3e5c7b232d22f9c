import numpy as np
import pytest

from alcurio_gui.learn.learner import Learner, TrainingSet
from alcurio_gui.learn.logspace import probabilities
from alcurio_gui.learn.parzen import Parzen
from alcurio_gui.presenters.colour_sums import colour_sums


def brute_force(points, x, y, classes, sigma):
    exponents = -((x[:, None] - points) ** 2).sum(axis=2) / (2 * sigma**2)
    kernel = np.exp(exponents - exponents.max(axis=0))
    return np.array([kernel[y == label].sum(axis=0) for label in range(classes)]) / kernel.sum(0)


@pytest.mark.parametrize("sigma", [0.003, 0.05, 0.3, 2, 500])
@pytest.mark.parametrize("features", [2, 12])
def test_colours_are_right_to_eight_bits_with_outliers_and_any_sigma(sigma, features):
    rng = np.random.default_rng(features)
    pool = rng.standard_t(2, (900, features))
    answers = np.where(pool[:700, 0] > 2, 2, pool[:700, 1] + rng.normal(size=700) > 0)
    training = TrainingSet(pool, classes=4)  # The last class has no label.
    for item, answer in enumerate(answers.tolist()):
        training.add([item], [answer])
    learner = Learner(Parzen().ready(pool, lambda: sigma, 0), training)
    forecast = colour_sums(learner, pool)
    for labels in (700, 300, 301, 600):
        expected = brute_force(pool, pool[:labels], answers[:labels], 4, sigma)
        np.testing.assert_allclose(probabilities(forecast.at(labels)), expected, atol=1e-3)


def test_colours_do_not_depend_on_the_route_to_a_position():
    rng = np.random.default_rng(0)
    training = TrainingSet(pool := rng.normal(size=(700, 3)), classes=3)
    for item, answer in enumerate(rng.integers(3, size=600).tolist()):
        training.add([item], [answer])
    learner = Learner(Parzen().ready(pool, lambda: 0.3, 0), training)
    travelled = colour_sums(learner, pool)
    for labels in [*range(240, 275), *rng.integers(600, size=30).tolist()]:
        direct = colour_sums(learner, pool).at(labels)
        np.testing.assert_allclose(travelled.at(labels), direct, rtol=1e-11)

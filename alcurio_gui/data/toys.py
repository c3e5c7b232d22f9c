"""Made-up problems in two dimensions, on the square from −2 to 2."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from contourpy import contour_generator

from alcurio_gui.arrays import Floats
from alcurio_gui.data.dataset import Dataset, Labels, Rating, Truth
from alcurio_gui.settings import Settings, setting

_GAP = np.full((1, 2), np.nan)


def _uniform(rng: np.random.Generator, items: int) -> Floats:
    return rng.uniform(-2, 2, (items, 2))


class Shape(NamedTuple):
    """A problem. `rule` gives a rating from −1 to 1 at (x, y), or a score for each class."""

    title: str
    words: str
    rule: Callable[[Floats, Floats], Floats]
    scatter: Callable[[np.random.Generator, int], Floats] = _uniform


def _sine(x: Floats, y: Floats) -> Floats:
    return (y - np.sin(x * x * x)) / 3


def _moons(x: Floats, y: Floats) -> Floats:
    def distance(x: Floats, y: Floats) -> Floats:
        """From the upper moon, whose image through the origin is the lower one."""
        x, y = x + 0.6, y + 0.3
        return np.where(y > 0, np.abs(np.hypot(x, y) - 1.2), np.hypot(np.abs(x) - 1.2, y))

    return np.clip(distance(-x, -y) - distance(x, y), -1, 1)


def _on_moons(rng: np.random.Generator, items: int) -> Floats:
    angle, side = rng.uniform(0, np.pi, items), rng.choice([-1, 1], (items, 1))
    arc = 1.2 * np.column_stack([np.cos(angle), np.sin(angle)]) - (0.6, 0.3)
    return side * arc + rng.normal(0, 0.16, (items, 2))  # type: ignore[no-any-return]


def _checkerboard(x: Floats, y: Floats) -> Floats:
    return np.asarray(np.cos(0.75 * np.pi * x) * np.cos(0.75 * np.pi * y))


def _islands(x: Floats, y: Floats) -> Floats:
    islands = ((-1.1, 1.0, 0.42), (1.2, 0.7, 0.36), (0.1, -1.2, 0.32))
    inside = [radius - np.hypot(x - at_x, y - at_y) for at_x, at_y, radius in islands]
    return np.maximum(2 * np.max(inside, axis=0), -1)  # type: ignore[no-any-return]


def _three_arms(x: Floats, y: Floats) -> Floats:
    twisted = np.arctan2(y, x) - 0.7 * np.hypot(x, y)
    return np.stack([np.cos(twisted - arm * 2 * np.pi / 3) for arm in range(3)])


def _is_noisy(x: Floats, y: Floats) -> Floats:
    """Positive in the corner where the classes are a coin toss."""
    return np.asarray(np.minimum(x + 0.5, -1.1 - y))


_ABOVE_THE_CURVE = "high above the curve y = sin(x³), low below it"
SHAPES = {
    "sine": Shape("The paper's toy", _ABOVE_THE_CURVE, _sine),
    "moons": Shape("Two moons", "high on the upper moon, low on the lower", _moons, _on_moons),
    "checkerboard": Shape("Checkerboard", "high in the middle and the corners", _checkerboard),
    "rare": Shape("A rare class", "high on three small islands, low elsewhere", _islands),
    "three": Shape("Three classes", "one class for each arm of the spiral", _three_arms),
    "noisy": Shape(
        "An unlearnable region", f"{_ABOVE_THE_CURVE}, but a coin toss at the lower right", _sine
    ),
}


@dataclass(frozen=True)
class Toy(Settings):
    """By default Bondu & Lemaire's toy (§6.1): uniform, and parted by y = sin(x³)."""

    shape: str = setting("sine", "Which problem.", words=tuple(SHAPES))
    pool: int = setting(2_000, "Items in the pool.", low=2, high=5_000_000)
    test: int = setting(30_000, "Items in the test set.", low=2, high=5_000_000)
    draw: int = setting(0, "Which random draw of the items.", low=0)

    def dataset(self) -> Dataset:
        shape, items = SHAPES[self.shape], self.pool + self.test
        rng = np.random.default_rng(self.draw)
        features = shape.scatter(rng, items)
        values, rules = shape.rule(*features.T), [shape.rule]
        if self.shape == "noisy":
            values = np.where(_is_noisy(*features.T) > 0, rng.uniform(-1, 1, items), values)
            rules.append(_is_noisy)
        is_rated = values.ndim == 1
        return Dataset(
            name="toy" if self.shape == "sine" else self.shape,
            ids=np.array(list(map(str, range(items))), dtype=object),
            features=features,
            feature_names=("x", "y"),
            labels={} if is_rated else {"label": Labels(tuple("ABC"), values.argmax(axis=0))},
            ratings={"height": Rating(values, scale=(-1, 1), centre=0)} if is_rated else {},
            is_test=np.arange(items) >= self.pool,
            truth=Truth(shape.words, np.vstack([_borders(rule) for rule in rules])),
        )


def _borders(rule: Callable[[Floats, Floats], Floats]) -> Floats:
    """The lines on which the class changes, with a row of NaN after each."""
    x, y = np.meshgrid(*[np.linspace(-2, 2, 200)] * 2)
    values = rule(x, y)
    leads = [values]
    if values.ndim == 3:
        leads = [
            values[k] - np.delete(values, k, axis=0).max(axis=0) for k in range(len(values) - 1)
        ]
    lines = (line for lead in leads for line in contour_generator(x, y, lead).lines(0))
    return np.vstack([np.vstack([np.asarray(line), _GAP]) for line in lines])

"""Sweeps: one set-up over a grid of one or two settings."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from alcurio_gui.data.preparation import Preparation
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import Setting

EXPLORATORY = "exploratory: it was picked on the test set, so its score is optimistic"
MOST_VALUES = 9
_SUGGESTED = 5


class Axis(NamedTuple):
    """One swept setting, and the values that it takes."""

    setting: Setting
    values: tuple[Any, ...]

    @property
    def spec(self) -> str:
        return f"{self.setting.name}={self.text}"

    @property
    def text(self) -> str:
        return ",".join(map(shown, self.values))


def shown(value: object) -> str:
    """A setting's value as a user would type it."""
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()


def sweepable(setup: Setup) -> dict[str, Setting]:
    """The settings of a set-up that can be swept, by name."""
    policy = setup.policies[-1].policy
    parts = policy.strategy, policy.model, policy, Preparation, setup
    declared = (setting for part in parts for setting in part.declared().values())
    skipped = {"target", "plane", "seed", "repeat", "budget"}
    if not policy.uses_sigma:
        skipped.add("sigma")
    return {setting.name: setting for setting in declared if setting.name not in skipped}


def parse_axis(spec: str, setup: Setup) -> Axis:
    """`alpha=0,0.5,1`, or just `alpha` for a few values that suit it."""
    name, _, values = (part.strip() for part in spec.partition("="))
    if not (setting := sweepable(setup).get(name)):
        options = listing(sweepable(setup), most=30)
        raise AlcurioError(f'"{name}" cannot be swept here. Choose from: {options}.')
    typed = values.replace(",", " ").replace(";", " ").split()
    chosen = tuple(
        dict.fromkeys(map(setting.read, typed or _suggested(setting, setup.values()[name])))
    )
    if not 1 <= len(chosen) <= MOST_VALUES:
        raise AlcurioError(f"Give from 1 to {MOST_VALUES} values of {name}, as in {name}=1,2,3.")
    return Axis(setting, chosen)


def grid(setup: Setup, axes: Sequence[Axis]) -> list[tuple[tuple[Any, ...], Setup]]:
    """Each cell's values and set-up. The first axis changes fastest."""
    names = [axis.setting.name for axis in axes]
    if len(names) > 2 or len(set(names)) < len(names):
        raise AlcurioError("Sweep one setting, or two different ones.")
    cells = (cell[::-1] for cell in itertools.product(*(axis.values for axis in axes[::-1])))
    return [(cell, setup.updated(dict(zip(names, cell, strict=True)))) for cell in cells]


def _suggested(setting: Setting, now: object) -> Sequence[object]:
    """A few values to sweep a setting over, given the one that it has now."""
    if setting.kind not in (int, float):
        return (False, True) if setting.kind is bool else setting.words
    if setting.slider and now:  # Its range is too wide to span in a few steps.
        middle = now if isinstance(now, int | float) else setting.along(0.5)
        values = (
            min(max(middle * 2.0**power, setting.low), setting.high) for power in range(-2, 3)
        )
        return [round(value) if setting.kind is int else value for value in values]
    if not all(map(math.isfinite, setting.span)):
        return ()
    return [setting.along(step / (_SUGGESTED - 1)) for step in range(_SUGGESTED)]

"""A pick is an item that a run asks about, with the numbers that led to it."""

from collections.abc import Sequence
from typing import NamedTuple

AT_RANDOM = "at random"


class Given(NamedTuple):
    """Chosen outside Alcurio's strategies: a start item, a person's pick or another library's."""

    item: int
    why: str


class Drawn(NamedTuple):
    """Drawn at random from the whole pool."""

    item: int
    among: int


class FromZone(NamedTuple):
    """Taken from the zone of highest score."""

    item: int
    among: int
    zone: int
    scores: Sequence[float]  # of every zone, in the partition's order; −inf if it is used up
    how: str = AT_RANDOM  # or else what put the item ahead of the others in its zone


class Best(NamedTuple):
    """The item of highest utility that the batch does not hold yet."""

    item: int
    among: int
    utility: float
    ties: int  # items with this very utility, itself included
    runners_up: tuple[tuple[int, float], ...]


Pick = Given | Drawn | FromZone | Best

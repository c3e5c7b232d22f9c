"""Roles in the tables that Alcurio writes, where a model's outputs stand beside people's answers.

In an export of several questions, each one's headers start with its name, as in `anger_final`.
That start is called the prefix here. With one question it is empty.
"""

import re
from collections.abc import Collection, Iterator

import polars as pl

from alcurio_gui.readers.cells import categories, texts
from alcurio_gui.readers.names import Guess, Role

ABOUT = ".about.txt"  # ends the name of the record beside an export

_WHY = "written by Alcurio"
# For each table: the headers that tell it from any other, and its further columns of numbers.
_TABLES: tuple[tuple[set[str], set[str]], ...] = (
    ({"zone", "asked", "label"}, {"utility"}),  # a map's items
    ({"predicted", "label", "rule"}, set()),  # classes
    ({"items", "answered", "rule"}, set()),  # classes by recording
)
_BESIDE_AN_ANSWER = re.compile(
    r"final|source|dispute|annotations|deviation|verdict|how|who|when|note|review|rule|p_.+"
)
_BESIDE_A_SCORE = ("score", "rank", "deviation", "higher", "lower", "same", "unusable")


def own_roles(guesses: dict[str, Guess]) -> dict[str, Guess]:
    """The roles that differ from the guessed ones, if Alcurio wrote the table. The user's stay."""
    features = {header for header, guess in guesses.items() if guess.role == Role.FEATURE}
    ignored = [*_numbers(guesses, features), *_scores(guesses)]
    roles = {header: Guess(Role.IGNORE, _WHY, header) for header in ignored}
    for prefix in _prefixes(guesses, "final"):
        if {f"{prefix}source", f"{prefix}predicted"} <= guesses.keys():
            roles |= _around_answers(guesses, prefix)
    return {header: role for header, role in roles.items() if not guesses[header].chosen}


def with_own_classes(names: pl.Series, cells: dict[str, pl.Series]) -> pl.Series:
    """An export's column of answers, in which a class such as NA is not taken for a missing value.

    Such a class has a column of probabilities, and its rows say how they were answered.
    """
    for prefix in f"{names.name}_", "":
        if {f"{prefix}how", f"{prefix}rule"} <= cells.keys():
            written, start = texts(cells[names.name]), f"{prefix}p_"
            classes = [header.removeprefix(start) for header in cells if header.startswith(start)]
            is_class = written.is_in(classes) & categories(cells[f"{prefix}how"])[0].is_not_null()
            return written.zip_with((is_class & names.is_null()).fill_null(False), names)
    return names


def _prefixes(headers: Collection[str], name: str) -> list[str]:
    return [header.removesuffix(name) for header in headers if header.endswith(name)]


def _numbers(guesses: dict[str, Guess], features: set[str]) -> Iterator[str]:
    """The probabilities and counts that would pass for features."""
    for marks, further in _TABLES:
        if marks <= guesses.keys():
            yield from features & (marks | further)
            yield from (header for header in features if header.startswith(("p_", "n_", "max_p_")))


def _scores(headers: Collection[str]) -> Iterator[str]:
    """A model's order of the items, from pairs or from `alcurio rank`. It is nobody's rating."""
    for prefix in _prefixes(headers, "rank"):
        has_mark = f"{prefix}deviation" in headers or "development" in headers
        if has_mark and f"{prefix}score" in headers:
            own = [*(prefix + name for name in _BESIDE_A_SCORE), "development"]
            yield from (header for header in own if header in headers)


def _around_answers(guesses: dict[str, Guess], prefix: str) -> dict[str, Guess]:
    """One question's column of answers is a target, and the columns about them are ignored."""
    roles = {}
    for header, guess in guesses.items():
        if guess.role == Role.IGNORE or header.startswith("p_"):
            continue
        is_lone_rating = not prefix and header == "label" and "dimension" in guesses
        if header.startswith(prefix) and _BESIDE_AN_ANSWER.fullmatch(header.removeprefix(prefix)):
            roles[header] = Guess(Role.IGNORE, _WHY, header)
        elif f"{header}_" == prefix or is_lone_rating:
            role = Role.LABEL if f"{prefix}rule" in guesses else Role.RATING
            roles[header] = Guess(role, _WHY, header.lower())
    return roles

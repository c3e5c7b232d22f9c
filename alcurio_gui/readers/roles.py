"""Each column's role: what its name suggests, checked against its cells and its neighbours."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from alcurio_gui.readers.cells import MISSING, texts
from alcurio_gui.readers.names import Guess, Role, by_name, is_said, words
from alcurio_gui.readers.numbers import are_numbers, are_times, given
from alcurio_gui.speech.audio import SUFFIXES

EMPTY = "empty"
AUDIO_SUFFIX = rf"\.(?:{'|'.join(suffix[1:] for suffix in sorted(SUFFIXES))}|m4a)$"
CHANNELS = {"left": 1, "l": 1, "a": 1, "right": 2, "r": 2, "b": 2}

_FRACTION = re.compile(r"\s*[-+]?\d*[.,]\d*[1-9]")
_MANY = (Role.FEATURE, Role.LABEL, Role.RATING, Role.VOTE, Role.IGNORE)  # the others occur once


def guess_roles(frame: pl.DataFrame, rules: Sequence[str]) -> dict[str, Guess]:
    """Every column's role. It refuses nothing, so that a preview can always be shown."""
    guesses = {}
    for cells, first in zip(frame.get_columns(), frame.row(0), strict=True):
        guess = by_name(header := cells.name, rules)
        # Nearly all columns are features that start with a fraction, and need no closer look.
        settled = guess.role == Role.FEATURE and isinstance(first, float) and first % 1 > 0
        guesses[header] = guess if guess.chosen or settled else _by_cells(guess, cells)
    _lone_votes(guesses, frame)
    _one_of_each(guesses, frame)
    _complete_id(guesses, frame)
    _raters_own(guesses, frame)
    return guesses


def having(guesses: dict[str, Guess], *roles: Role) -> list[str]:
    return [header for header, guess in guesses.items() if guess.role in roles]


def id_columns(guesses: dict[str, Guess]) -> list[str]:
    return [header for header, guess in guesses.items() if guess.role == Role.ID or guess.in_id]


def header_for(role: Role, name: str, cells: pl.Series) -> str:
    """A header under which these cells are read back with this role and name."""
    guess = _by_cells(by_name(name), cells.alias(name))
    return name if (guess.role, guess.name) == (role, name) else f"{role}:{name}"


def _ignored(header: str, why: str) -> Guess:
    return Guess(Role.IGNORE, why, header)


def _by_cells(guess: Guess, cells: pl.Series) -> Guess:
    role, header = guess.role, cells.name
    if _is_empty(cells):
        return _ignored(header, EMPTY)
    if role == Role.FEATURE and not are_numbers(cells):
        if texts(cells.head(100)).str.to_lowercase().str.contains(AUDIO_SUFFIX).all():
            return Guess(Role.FILE, "names of recordings", header)
        return _ignored(header, "text")
    if role == Role.FEATURE and _counts_rows(cells):
        return _ignored(header, "it numbers the rows")
    if role == Role.RATING and not are_numbers(cells):
        return guess._replace(role=Role.LABEL, why="by its name, and it holds words")
    if role == Role.LABEL and _are_fractions(cells):
        return guess._replace(role=Role.RATING, why="by its name, and it holds fractions")
    if role in (Role.START, Role.END, Role.TURN) and not are_times(cells):
        return _ignored(header, "text")
    if role == Role.TRANSCRIPT and cells.cast(pl.Float64, strict=False).null_count() == 0:
        return _ignored(header, "an id or a row number")
    if role == Role.CHANNEL and not _are_channels(cells):
        return _ignored(header, "it names no audio channel")
    if words(header) == "name" and len(cells) > 1 and cells.n_unique() == 1:
        return _ignored(header, "the same in every row")  # openSMILE writes 'unknown' by default.
    return guess


def _is_empty(cells: pl.Series) -> bool:
    if (first := cells[0]) is not None and str(first).strip().lower() not in MISSING:
        return False
    return texts(cells.unique().head(50)).str.to_lowercase().is_in(MISSING).all()


def _counts_rows(cells: pl.Series) -> bool:
    values = (cells if cells.dtype.is_numeric() else texts(cells)).cast(pl.Float64, strict=False)
    count = len(values)
    if count < 5 or (values.min(), values.max()) not in ((0, count - 1), (1, count)):
        return False
    return values.n_unique() == count and values.eq(values.floor()).all()


def _are_fractions(cells: pl.Series) -> bool:
    sample = cells.head(1_000).unique().drop_nulls().to_list()
    return any(_FRACTION.match(str(cell)) for cell in sample) and are_numbers(cells)


def _are_channels(cells: pl.Series) -> bool:
    names = given(cells.unique()).drop_nulls().str.to_lowercase()
    return (names.is_in([*CHANNELS, "mix"]) | names.str.contains(r"^\d\d?$")).all()


def _lone_votes(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """One column such as arousal_1 is a rating of its own, not one rater's among several."""
    votes = having(guesses, Role.VOTE)
    raters = Counter(guesses[header].name for header in votes)
    for header in votes:
        if raters[(guess := guesses[header]).name] == 1 and not guess.chosen:
            rated = not is_said(guess.name) and are_numbers(frame[header])
            role = Role.RATING if rated else Role.LABEL
            guesses[header] = Guess(role, "by its name", header.lower())


def _one_of_each(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """Where several columns claim a role that only one can have, choose."""

    def merit(header: str) -> tuple[bool, int, bool]:
        guess, name = guesses[header], words(header)
        if guess.role != Role.SPEAKER:
            return guess.chosen, name == guess.role, name.endswith("id") or "file" in name
        # A speaker column with a value per clip would put one person on both sides of a split.
        people = frame[header].n_unique()
        return guess.chosen, -people if people > 1 else -len(frame) - 1, name == guess.role

    claims: dict[Role, list[str]] = {}
    for header, guess in guesses.items():
        if guess.role not in _MANY:
            claims.setdefault(guess.role, []).append(header)
    for role, headers in claims.items():
        best = max(headers, key=merit) if len(headers) > 1 else headers[0]
        for header in headers:
            if header != best and not (role == Role.ID and guesses[header].chosen):
                guesses[header] = _ignored(header, f"{best} is the {role}")


def _complete_id(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """Items numbered afresh in each test or session are told apart by a column before the id."""
    ids = having(guesses, Role.ID)
    if len(ids) != 1 or not (before := frame.columns[: frame.get_column_index(ids[0])][:10]):
        return
    key = [*ids, *having(guesses, Role.RATER)]
    if frame.n_unique(key) > 0.75 * len(frame):
        return  # A few repeats are mistakes, which the user must hear of.
    for header in reversed(before):
        guess, cells = guesses[header], frame[header]
        groups = guess.role in (Role.SPEAKER, Role.DIALOGUE, Role.FILE, Role.SPLIT)
        spare = guess.role in (Role.FEATURE, Role.IGNORE) and not guess.chosen
        if not (groups or spare) or cells.n_unique() > len(frame) / 2:
            continue
        if frame.n_unique([header, *key]) == len(frame):
            part = Guess(Role.ID, f"with {ids[0]}, it tells the items apart", header)
            guesses[header] = guess._replace(in_id=True) if groups else part
            return


def _raters_own(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """In one row per rating, a number that differs between raters does not describe the item."""
    if not (raters := having(guesses, Role.RATER)):
        return
    if not (key := id_columns(guesses) or having(guesses, Role.FILE, Role.START, Role.CHANNEL)):
        guesses[raters[0]] = _ignored(raters[0], "no id or file says what was rated")
    elif features := [h for h in having(guesses, Role.FEATURE) if not guesses[h].chosen]:
        values = frame.group_by(key).agg(pl.col(features).n_unique())
        has_answers = bool(having(guesses, Role.LABEL, Role.RATING))
        for header in features:
            if values[header].max() != 1:
                role = Role.IGNORE if has_answers else Role.RATING
                guesses[header] = Guess(role, "it differs between raters", header.lower())

"""Each column's role: what its name suggests, checked against its cells and its neighbours."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from alcurio_gui.readers.cells import MISSING, texts
from alcurio_gui.readers.names import PEOPLE, UNITS, Guess, Role, by_name, promises_classes, words
from alcurio_gui.readers.numbers import are_numbers, are_times, number_texts
from alcurio_gui.readers.own_exports import own_roles
from alcurio_gui.readers.recodings import MOST_CODES
from alcurio_gui.readers.times import is_duration
from alcurio_gui.speech.audio import SUFFIXES

EMPTY = "empty"
AUDIO_SUFFIX = rf"\.(?:{'|'.join(suffix[1:] for suffix in sorted(SUFFIXES))})$"
CHANNELS = {"left": 1, "l": 1, "a": 1, "right": 2, "r": 2, "b": 2}

_OFFSET = re.compile(f"offset{UNITS}")
_FRACTION = re.compile(r"\s*[-+]?\d*[.,]\d*[1-9]")
# How a corpus was made or stored. Such a name counts only over whole numbers.
_BOOKKEEPING = re.compile(
    r"(?:season|episode|scene|take|repetition|rep|statement|script|prompt|trial|session|sess|block"
    r"|batch|run|order|version|year|month|day|date|seed|epoch|fold|cv fold|kfold|modality"
    r"|vocal channel)(?: ?(?:num|number|index|code))?"
    r"|sr|fs|(?:sampl(?:e|ing)|bit|frame) ?rate|bit ?depth|(?:n |num )?channels|(?:file ?)?bytes"
    r"|file ?size|(?:n|num|number of) ?(?:raters|annotators|listeners|workers|votes|ratings)"
    r"|(?:up|down) ?votes|.* date|date .*|(?:recorded|created)(?: at| on)?"
    rf"|(?:is )?(?:train|test|dev|valid|aug|augmented)|{PEOPLE}"
)
_ABOUT_RATERS = re.compile(r"agreement|lead time|(?:response|reaction|work) time.*")
_ANSWER = re.compile(r"y|(?i:y[_ ]?true|gt|gold|(?:ground[_ ]?)?truth)")
_ACTED_LEVEL = re.compile(r"(?:emotional )?(?:intensity|level)")
_DIMENSIONS = re.compile(r"(?:emo )?(?:val|act|aro|arou|dom|v|a|d)(?: mean| avg)?")
_GROUPS = (Role.SPLIT, Role.DIALOGUE, Role.SPEAKER, Role.FILE)
_MANY = (Role.FEATURE, Role.LABEL, Role.RATING, Role.VOTE, Role.IGNORE)  # the others occur once


def guess_roles(frame: pl.DataFrame, rules: Sequence[str]) -> dict[str, Guess]:
    """Every column's role. It refuses nothing, so that a preview can always be shown."""
    guesses = {}
    for cells, first in zip(frame.get_columns(), frame.row(0), strict=True):
        guess = by_name(header := cells.name, rules)
        # Nearly all columns are features that start with a fraction, and need no closer look.
        settled = guess.role == Role.FEATURE and isinstance(first, float) and first % 1 > 0
        settled = settled and not header.lower().endswith(("agreement", "time"))
        guesses[header] = guess if guess.chosen or settled else _by_cells(guess, cells)
    _settle_offset(guesses, frame)
    _settle_short_dimensions(guesses)
    guesses |= own_roles(guesses)
    _settle_lone_votes(guesses, frame)
    _settle_rivals(guesses, frame)
    _complete_id(guesses, frame)
    _settle_raters_numbers(guesses, frame)
    return guesses


def find_numbered_label(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """In a table with no other target, a y or gt that holds a few whole numbers is the label."""
    if having(guesses, Role.LABEL, Role.RATING, Role.VOTE):
        return
    for header in filter(_ANSWER.fullmatch, having(guesses, Role.FEATURE)):
        cells = frame[header]
        is_few = cells.n_unique() <= min(MOST_CODES, len(cells) / 4)
        if is_few and not (guesses[header].chosen or _are_fractions(cells)):
            guesses[header] = Guess(Role.LABEL, "by its name, and it holds codes", header.lower())
            return


def having(guesses: dict[str, Guess], *roles: Role) -> list[str]:
    """The headers of the columns that have one of these roles."""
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
    """The role that a column's name suggests, corrected by what its cells hold."""
    role, header = guess.role, cells.name
    if _is_empty(cells):
        return _ignored(header, EMPTY)
    if role == Role.FEATURE and not are_numbers(cells):
        if texts(cells.head(100)).str.to_lowercase().str.contains(AUDIO_SUFFIX).all():
            return Guess(Role.FILE, "names of recordings", header)
        return _ignored(header, "text")
    if role == Role.FEATURE and _counts_rows(cells):
        return _ignored(header, "it numbers the rows")
    if role == Role.FEATURE and _is_bookkeeping(cells):
        return _ignored(header, "bookkeeping")
    if role == Role.VOTE and promises_classes(guess.name) and _are_fractions(cells):
        return _ignored(header, "a model's output")  # such as LABEL_0 and LABEL_1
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
    """Whether it holds each row's number, in any order, or rises as such numbers do after a cut."""
    count, head = len(cells), cells.head(20).to_list()
    if count < 5 or len(set(head)) < len(head):
        return False
    values = (cells if cells.dtype.is_numeric() else texts(cells)).cast(pl.Float64, strict=False)
    if values.has_nulls():
        return False
    is_complete = (values.min(), values.max()) in ((0, count - 1), (1, count))
    if not (is_complete or (count >= 20 and values.is_sorted())):
        return False
    return values.eq(values.floor()).all() and values.n_unique() == count


def _is_bookkeeping(cells: pl.Series) -> bool:
    """Whether a column tells how the corpus was made, as a season or a sample rate does."""
    name = words(cells.name)
    if _ACTED_LEVEL.fullmatch(name):  # RAVDESS's 1 and 2, but not Praat's decibels
        return cells.drop_nulls().n_unique() <= 4 and not _are_fractions(cells)
    if _BOOKKEEPING.fullmatch(name):
        return not _are_fractions(cells)
    return bool(_ABOUT_RATERS.fullmatch(name))


def _are_fractions(cells: pl.Series) -> bool:
    sample = cells.head(1_000).unique().drop_nulls().to_list()
    return any(_FRACTION.match(str(cell)) for cell in sample) and are_numbers(cells)


def _are_channels(cells: pl.Series) -> bool:
    names = number_texts(cells.unique()).drop_nulls().str.to_lowercase()
    return (names.is_in([*CHANNELS, "mix"]) | names.str.contains(r"^\d\d?$")).all()


def _settle_offset(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """After an onset, an offset is the end. Before a duration, as in NeMo, it is the start."""
    headers = [header for header in frame.columns[:50] if not guesses[header].chosen]
    offsets = [h for h in headers if _OFFSET.fullmatch(words(h)) and guesses[h].why != EMPTY]
    if not offsets or having(guesses, Role.END) or not are_times(frame[offsets[0]]):
        return
    starts = having(guesses, Role.START)
    if starts and words(starts[0]).startswith("onset"):
        guesses[offsets[0]] = Guess(Role.END, "by its name, after an onset", offsets[0])
    elif not starts and having(guesses, Role.FILE) and any(map(is_duration, headers)):
        guesses[offsets[0]] = Guess(Role.START, "by its name, with a duration", offsets[0])


def _settle_short_dimensions(guesses: dict[str, Guess]) -> None:
    """IEMOCAP's val, act and dom are ratings. Alone, such a name could be anything."""
    short = [h for h in having(guesses, Role.FEATURE) if len(h) < 10 and not guesses[h].chosen]
    found = {h: words(h).split()[0] for h in short if _DIMENSIONS.fullmatch(words(h))}
    letters = {h for h, name in found.items() if len(name) == 1}
    # V, A and D count only all together, and not in a run of letters.
    if len(letters) < 3 or "b" in map(str.lower, short):
        found = {h: name for h, name in found.items() if h not in letters}
    if len(found) > 1 or having(guesses, Role.RATING):
        for header in found:
            guesses[header] = Guess(Role.RATING, "by its name", header.lower())


def _settle_lone_votes(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
    """One column such as arousal_1 is a rating of its own, not one rater's among several."""
    votes = having(guesses, Role.VOTE)
    raters = Counter(guesses[header].name for header in votes)
    for header in votes:
        if raters[(guess := guesses[header]).name] == 1 and not guess.chosen:
            rated = not promises_classes(guess.name) and are_numbers(frame[header])
            role = Role.RATING if rated else Role.LABEL
            guesses[header] = Guess(role, "by its name", header.lower())


def _settle_rivals(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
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
    """Items numbered afresh in each test, dialogue or split are told apart by those columns."""
    if len(ids := having(guesses, Role.ID)) != 1:
        return
    cells, key = frame[ids[0]], [*ids, *having(guesses, Role.RATER)]
    before = frame.columns[: frame.get_column_index(ids[0])][:10]
    if not before and cells.eq_missing(cells[0]).sum() == 1:
        return
    if (distinct := frame.n_unique(key)) == len(frame):
        return
    if distinct > 0.75 * len(frame) and not _starts_afresh_in_split(guesses, frame, cells):
        return  # A few repeats are mistakes, which the user must hear of.
    groups = [h for role in _GROUPS for h in having(guesses, role)]
    spare = [h for h in before if guesses[h].role in (Role.FEATURE, Role.IGNORE)]
    near = [h for h in reversed(before) if h in groups or (h in spare and not guesses[h].chosen)]
    singles = [h for h in dict.fromkeys(near + groups) if frame[h].n_unique() <= len(frame) / 2]
    groups = [header for header in groups if header in singles]
    several = (parts for size in (2, 3) for parts in itertools.combinations(groups, size))
    for parts in (*zip(singles), *several):
        if frame.n_unique([*parts, *key]) == len(frame):
            for header in parts:
                part = Guess(Role.ID, f"with {ids[0]}, it tells the items apart", header)
                guesses[header] = guesses[header]._replace(in_id=True) if header in groups else part
            return


def _starts_afresh_in_split(guesses: dict[str, Guess], frame: pl.DataFrame, ids: pl.Series) -> bool:
    """Whether every side of the split begins with the same id, which is a 0 or a 1."""
    if not (split := having(guesses, Role.SPLIT)):
        return False
    firsts = texts(ids.filter(frame[split[0]].is_first_distinct()))
    return len(firsts) > 1 and set(firsts) in ({"0"}, {"1"})


def _settle_raters_numbers(guesses: dict[str, Guess], frame: pl.DataFrame) -> None:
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

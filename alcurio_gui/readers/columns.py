"""From a table file to one row per item, each column read as its role demands."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers import raters
from alcurio_gui.readers.annotations.parsing import is_annotation_file, read_annotation_file
from alcurio_gui.readers.annotations.turns import file_sheet
from alcurio_gui.readers.cells import categories, texts
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.corpora.layouts import in_plain_columns
from alcurio_gui.readers.formats import read_sheet
from alcurio_gui.readers.formats.sheet import UNNAMED, Sheet
from alcurio_gui.readers.names import Guess, Role, by_name, is_said, words
from alcurio_gui.readers.numbers import Numbers, are_numbers, are_times, given
from alcurio_gui.readers.roles import (
    CHANNELS,
    EMPTY,
    find_numbered_label,
    guess_roles,
    having,
    id_columns,
)
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table, clip_ids
from alcurio_gui.readers.times import is_duration, per_second
from alcurio_gui.readers.unlabelled import without_marks

NO_FEATURES = "numbers in a table of labels"

_SIDES = {
    **dict.fromkeys(("train", "training", "pool"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "development"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "holdout"), "test"),
}
_NUMERIC = (Role.FEATURE, Role.RATING, Role.VOTE, Role.START, Role.END)


def open_sheet(path: Path, source: Source, features: bool = True) -> tuple[Sheet, dict[str, Guess]]:
    """A table's cells and their roles. Without `features`, only the user's rules make one."""
    if is_annotation_file(path):
        return with_roles(file_sheet(read_annotation_file(path, source), source), source, features)
    sheet = read_sheet(path, source, lambda name: by_name(name, source.role).role not in _NUMERIC)
    return with_roles(in_plain_columns(sheet), source, features)


def with_roles(sheet: Sheet, source: Source, features: bool) -> tuple[Sheet, dict[str, Guess]]:
    guesses = guess_roles(sheet.frame, source.role)
    if not source.joined:  # The target may be in another table, and this a recoding of it.
        find_numbered_label(guesses, sheet.frame)
    sheet = without_marks(_with_one_test_set(sheet, guesses, source), guesses, source.minus_one)
    return sheet, guesses if features else without_features(guesses)


def with_file(
    sheet: Sheet, guesses: dict[str, Guess], recording: str
) -> tuple[Sheet, dict[str, Guess]]:
    """A table of one recording's segments, with a column that names it unless it has one."""
    if having(guesses, Role.FILE):
        return sheet, guesses
    frame = sheet.frame.with_columns(file=pl.lit(recording))
    guesses = guesses | {"file": Guess(Role.FILE, "the table is named after it", "file")}
    return replace(sheet, frame=frame, is_annotation=True), guesses


def without_features(guesses: dict[str, Guess]) -> dict[str, Guess]:
    """The roles in a table of labels, where only the user's rules make a feature."""
    unchosen = [header for header in having(guesses, Role.FEATURE) if not guesses[header].chosen]
    return guesses | {header: Guess(Role.IGNORE, NO_FEATURES, header) for header in unchosen}


def _with_one_test_set(sheet: Sheet, guesses: dict[str, Guess], source: Source) -> Sheet:
    """Where a split has several, as MSP-Podcast's does, keep the user's or say that all count."""
    if not (split := having(guesses, Role.SPLIT)):
        return sheet
    cells = sheet.frame[split[0]]
    found = categories(cells.unique())[0].drop_nulls()
    tests = {name.casefold(): name for name in found.sort() if side(name) == "test"}
    wanted = source.test_set.strip().casefold()
    if wanted and wanted not in tests:
        there = listing(tests.values()) or "none"
        raise AlcurioError(f'{sheet.name} has no test set "{source.test_set}". It has: {there}.')
    if len(tests) < 2:
        return sheet
    if wanted:
        del tests[wanted]
        is_other = categories(cells)[0].str.to_lowercase().is_in(list(tests)).fill_null(False)
        note = f"left out {counted(int(is_other.sum()), 'row')} of {listing(tests.values())}."
        sheet = sheet.only(~is_other)
    else:
        note = (
            f"the test sets {listing(tests.values())} are scored together. Published figures are "
            f"for one of them: add --test-set {min(tests.values())}."
        )
    return replace(sheet, notes=[*sheet.notes, f"{sheet.name}: {note}"])


def read_table(path: Path, source: Source, features: bool = True) -> Table:
    return as_table(*open_sheet(path, source, features), source.decimal)


def as_table(sheet: Sheet, guesses: dict[str, Guess], decimal: str) -> Table:
    table = Table(
        sheet.name, pl.DataFrame(), list(sheet.notes), list(guesses), [sheet.path.resolve()]
    )
    cells = dict(zip(guesses, sheet.frame.get_columns(), strict=True))
    numeric = [*having(guesses, *_NUMERIC), *filter(is_duration, having(guesses, Role.IGNORE))]
    numbers = Numbers(sheet, map(cells.__getitem__, numeric), decimal)
    columns = {f"key:{words(header)}": texts(cells[header]) for header in id_columns(guesses)}
    votes: dict[str, dict[str, pl.Series]] = defaultdict(dict)
    for header, guess in guesses.items():
        if guess.role == Role.VOTE:
            votes[guess.name][guess.rater] = cells[header]
        elif guess.role != Role.ID and guess.why != EMPTY:
            name, values = _column(cells[header], guess, sheet, numbers, table)
            if columns.setdefault(name, values) is not values:
                raise AlcurioError(f'{sheet.name} has two columns for "{guess.name}". Rename one.')
    for name, by_rater in votes.items():
        rated = not is_said(name) and all(map(are_numbers, by_rater.values()))
        read = numbers.ratings if rated else texts
        name = name or ("rating" if rated else "label")
        pooled = raters.across_columns(table, name, {r: read(c) for r, c in by_rater.items()})
        columns.setdefault(pooled.name, pooled)
    table.frame = pl.DataFrame(
        [values.alias(name) for name, values in columns.items()]
        or {"id": _row_numbers(len(sheet.frame))}
    )
    if duration := _duration(table, guesses, cells):
        lengths = numbers.seconds(cells[duration]) / per_second(duration)
        starts = table.frame["start"]
        if words(having(guesses, Role.START)[0]).startswith("offset"):  # NeMo leaves out a 0.
            starts = starts.fill_null(lengths * 0)
        table.put(start=starts, end=(starts + lengths).round(9))
        if guesses[duration].role == Role.IGNORE:
            table.frame = table.frame.drop(f"detail:{duration}")
            guesses = {header: guess for header, guess in guesses.items() if header != duration}
    _check_starts(table, sheet)
    if sheet.is_annotation:
        recordings_as_dialogues(table)
    features = [guess for guess in guesses.values() if guess.role == Role.FEATURE]
    table.chosen = {guess.name for guess in features if guess.chosen}
    table.guessed = {guess.name for guess in features if not guess.chosen}
    if {Role.SPLIT, Role.DIALOGUE} <= {guess.role for guess in guesses.values() if guess.in_id}:
        # Dialogue 0 of the test set is not dialogue 0 of the pool.
        table.put(dialogue=table.frame["split"] + "/" + table.frame["dialogue"])
    _note_roles(table, guesses)
    _identify(table, sheet, having(guesses, Role.ID))
    if sheet.scale:
        table.scales = dict.fromkeys(table.all("rating") | table.all("votes"), sheet.scale)
    return table


def _duration(table: Table, guesses: dict[str, Guess], cells: dict[str, pl.Series]) -> str:
    """The column that says how long the segments are, where they have starts but no ends."""
    if "start" not in table or "end" in table:
        return ""
    usable = (
        h for h, g in guesses.items() if g.why != EMPTY and not (g.chosen and g.role == Role.IGNORE)
    )
    return next((h for h in usable if is_duration(h) and are_times(cells[h])), "")


def _check_starts(table: Table, sheet: Sheet) -> None:
    """Refuse a segment with only an end, if from its recording's start it would span another."""
    if not all(column in table for column in ("file", "start", "end")):
        return
    spans_another = pl.col("start").is_null() & (pl.col("end") > pl.col("end").min().over("file"))
    if len(rows := table.frame.select(spans_another).to_series().arg_true()):
        raise AlcurioError(f"{sheet.place(rows[0])} has an end but no start. Add it.")


def recordings_as_dialogues(table: Table) -> None:
    """A recording with several transcribed turns is a dialogue."""
    if "dialogue" in table or not all(c in table for c in ("file", "start", "transcript")):
        return
    if table.frame.n_unique("file") < table.frame.n_unique(["file", "start"]):
        table.put(dialogue=table.frame["file"])


def _column(
    cells: pl.Series, guess: Guess, sheet: Sheet, numbers: Numbers, table: Table
) -> tuple[str, pl.Series]:
    """A column's name in the table, and its values."""
    match role := guess.role:
        case Role.FEATURE:
            return f"feature:{guess.name}", numbers.read(cells)
        case Role.RATING:
            return f"rating:{guess.name}", numbers.ratings(cells)
        case Role.LABEL:
            return f"label:{guess.name}", _names(cells, table)
        case Role.IGNORE:
            return f"detail:{cells.name}", texts(cells)
        case Role.START | Role.END | Role.TURN:
            values = numbers.seconds(cells) / per_second(cells.name)
        case Role.SPEAKER | Role.RATER | Role.DIALOGUE:
            values = _names(cells, table)
        case Role.SPLIT:
            values = _sides(cells, sheet)
        case Role.CHANNEL:
            values = _channels(cells)
        case Role.FILE:
            values = texts(cells).str.replace_all("\\", "/", literal=True)
        case _:
            values = texts(cells)
    return role.value, values


def _names(cells: pl.Series, table: Table) -> pl.Series:
    names, variants = categories(cells)
    if variants:
        table.note(f"in column {cells.name}, read {listing(variants)}.")
    return names


def side(name: str) -> str | None:
    """Which side of a split a name means: train, development or test."""
    return _SIDES.get(name.lower().rstrip("0123456789 _-").removesuffix("set").rstrip(" _-"))


def _sides(cells: pl.Series, sheet: Sheet) -> pl.Series:
    names, _ = categories(cells)
    sides = {name: side(name) for name in names.unique().drop_nulls()}
    if unknown := [name for name, meant in sides.items() if not meant]:
        row = names.is_in(unknown).arg_true()[0]
        raise AlcurioError(
            f'{sheet.place(row)}: "{names[row]}" in column {cells.name} is not train, dev or test. '
            "Correct it, or give the column the role ignore."
        )
    return names if all(name == meant for name, meant in sides.items()) else names.replace(sides)


def _channels(cells: pl.Series) -> pl.Series:
    """Counted from 0. People count from 1, unless the column holds a 0."""
    numbers = given(cells).str.to_lowercase().replace(CHANNELS).cast(pl.Int64, strict=False)
    return numbers if numbers.min() == 0 else numbers - 1


def _note_roles(table: Table, guesses: dict[str, Guess]) -> None:
    ignored = [
        f"{header} ({guess.why})"
        for header, guess in guesses.items()
        if guess.role == Role.IGNORE and not guess.chosen
        if not (guess.why == EMPTY and header.startswith(UNNAMED))
    ]
    if ignored:
        table.note(f"not used for learning: {listing(ignored, most=20)}.")
    if len(parts := id_columns(guesses)) > 1:
        table.note(f"an item's id is made of {' and '.join(parts)}.")


def _identify(table: Table, sheet: Sheet, id_headers: list[str]) -> None:
    """Give each item an id and one row."""
    if keys := [table.frame[column] for column in table.all("key").values()]:
        ids = keys[0]
        for part in keys[1:]:
            ids += "/" + part
    elif "file" in table:
        ids = clip_ids(table.frame)
        if sheet.is_annotation and "start" in table and "end" in table:
            ids = _told_apart(ids, table.frame)
    else:
        ids = _row_numbers(len(table.frame))
    if ids.has_nulls():
        table.note(f"{counted(ids.null_count(), 'row')} without an id got the row's number.")
        numbers = _row_numbers(len(ids))
        taken = numbers.is_in(ids.drop_nulls().implode()).any()
        ids = ids.fill_null("row " + numbers if taken else numbers)
    table.frame = table.frame.hstack([ids.alias("id")]) if "id" not in table else table.frame
    if "rater" in table:
        raters.across_rows(table)
    elif _has_repeats(ids):
        _settle_repeats(table, sheet, id_headers)


def _told_apart(ids: pl.Series, turns: pl.DataFrame) -> pl.Series:
    """Turns that start together go by their ends, or else by their speakers: call.wav@2-3.5."""
    marks = [("-", turns["end"].round(3))]
    marks += [("/", turns["speaker"])] if "speaker" in turns and "rater" not in turns else []
    for sign, cells in marks:
        differ = pl.DataFrame([ids, cells]).select(pl.col(cells.name).n_unique().over("id") > 1)
        ids = (ids + (sign + texts(cells)).fill_null("")).zip_with(differ.to_series(), ids)
    return ids


def _has_repeats(ids: pl.Series) -> bool:
    """Sorted hashes clear a million ids far sooner than counting the distinct ones does."""
    hashes = np.sort(ids.hash().to_numpy())
    return bool((hashes[1:] == hashes[:-1]).any()) and ids.n_unique() < len(ids)


def _settle_repeats(table: Table, sheet: Sheet, id_headers: list[str]) -> None:
    first = table.frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    frame, sheet = table.frame.filter(first), sheet.only(first)
    repeats = (~frame["id"].is_first_distinct()).arg_true()
    if not len(repeats):
        table.note(f"left out {counted(len(first) - len(frame), 'row')} that repeated another.")
        table.frame = frame
    elif id_headers or not table.all("feature"):
        name = frame["id"][repeats[0]]
        earlier = sheet.rows[frame["id"].index_of(name)]
        what = f'{sheet.place(repeats[0])}: "{name}" is also in row {earlier}.'
        raise _about_repeats(what, table, frame, id_headers)
    else:
        table.note("several rows are of the same file, so items are numbered from 0.")
        table.put(id=_row_numbers(len(first)))


def _about_repeats(what: str, table: Table, frame: pl.DataFrame, headers: list[str]) -> Exception:
    """The advice that fits: rows of one id are raters' answers, a slip, or different items."""
    ids = frame["id"].n_unique()
    described = [*table.all("feature").values(), *(c for c in ("file", "transcript") if c in table)]
    if frame.n_unique(["id", *described]) == ids:
        return AlcurioError(
            f"{what} Give each item its own id or, if each row is one rater's answer, give the "
            "raters' column the role rater."
        )
    if len(headers) != 1 or ids > 0.75 * len(frame):
        return AlcurioError(f"{what} Give each item its own id.")
    choices = {
        f"{headers[0]}=speaker": "the speaker",
        f"{headers[0]}=dialogue": "the call or dialogue",
        f"{headers[0]}=ignore": "a number that starts afresh, and can be ignored",
    }
    question = f"{what} Many different items share an id. What is in column {headers[0]}?"
    return NeedsChoice("role", question, choices)


def _row_numbers(count: int) -> pl.Series:
    return pl.int_range(count, eager=True).cast(pl.String)

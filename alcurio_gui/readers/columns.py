"""From a sheet to a table with one row per item, each column read as its role demands."""

import re
from collections import defaultdict
from pathlib import Path

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers import raters
from alcurio_gui.readers.cells import categories, texts
from alcurio_gui.readers.formats.sheet import UNNAMED, Sheet
from alcurio_gui.readers.item_ids import identify, row_numbers
from alcurio_gui.readers.names import (
    NUMERIC,
    Guess,
    Role,
    promises_classes,
    split_side,
    words,
)
from alcurio_gui.readers.numbers import Numbers, are_numbers, are_times, number_texts
from alcurio_gui.readers.own_exports import with_own_classes
from alcurio_gui.readers.roles import (
    AUDIO_SUFFIX,
    CHANNELS,
    EMPTY,
    having,
    id_columns,
)
from alcurio_gui.readers.sheets import open_sheet
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table
from alcurio_gui.readers.times import is_duration, per_second


def read_table(path: Path, source: Source, features: bool = True) -> Table:
    return as_table(*open_sheet(path, source, features), source.decimal)


def as_table(sheet: Sheet, guesses: dict[str, Guess], decimal: str) -> Table:
    """Read each column as its role demands. `decimal` is the source's decimal mark."""
    for header in having(guesses, Role.FILE):
        if re.search(AUDIO_SUFFIX, header.lower()) and not guesses[header].chosen:
            raise AlcurioError(
                f'{sheet.name} has no header: its first row names the recording "{header}". '
                "Add a row of column names, such as file,label."
            )
    table = Table(
        sheet.name, pl.DataFrame(), list(sheet.notes), list(guesses), [sheet.path.resolve()]
    )
    cells = dict(zip(guesses, sheet.frame.get_columns(), strict=True))
    numeric = [*having(guesses, *NUMERIC), *filter(is_duration, having(guesses, Role.IGNORE))]
    numbers = Numbers(sheet, map(cells.__getitem__, numeric), decimal)
    columns = {f"key:{words(header)}": texts(cells[header]) for header in id_columns(guesses)}
    votes: dict[str, dict[str, pl.Series]] = defaultdict(dict)
    for header, guess in guesses.items():
        if guess.role == Role.VOTE:
            votes[guess.name][guess.rater] = cells[header]
        elif guess.role != Role.ID and guess.why != EMPTY:
            name, values = _column(cells[header], guess, sheet, numbers, table)
            if guess.role == Role.LABEL:
                values = with_own_classes(values, cells)
            if columns.setdefault(name, values) is not values:
                raise AlcurioError(f'{sheet.name} has two columns for "{guess.name}". Rename one.')
    for name, by_rater in votes.items():
        rated = not promises_classes(name) and all(map(are_numbers, by_rater.values()))
        read = numbers.ratings if rated else texts
        name = name or ("rating" if rated else "label")
        pooled = raters.across_columns(table, name, {r: read(c) for r, c in by_rater.items()})
        columns.setdefault(pooled.name, pooled)
    table.frame = pl.DataFrame(
        [values.alias(name) for name, values in columns.items()]
        or {"id": row_numbers(len(sheet.frame))}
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
    identify(table, sheet, having(guesses, Role.ID))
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
    """Classes or people with one spelling each, and a note of the other spellings."""
    names, variants = categories(cells)
    if variants:
        table.note(f"in column {cells.name}, read {listing(variants)}.")
    return names


def _sides(cells: pl.Series, sheet: Sheet) -> pl.Series:
    """Each row's side of the split: train, development or test."""
    names, _ = categories(cells)
    sides = {name: split_side(name) for name in names.unique().drop_nulls()}
    if unknown := [name for name, meant in sides.items() if not meant]:
        row = names.is_in(unknown).arg_true()[0]
        raise AlcurioError(
            f'{sheet.place(row)}: "{names[row]}" in column {cells.name} is not train, dev or test. '
            "Correct it, or give the column the role ignore."
        )
    return names if all(name == meant for name, meant in sides.items()) else names.replace(sides)


def _channels(cells: pl.Series) -> pl.Series:
    """Counted from 0. People count from 1, unless the column holds a 0."""
    numbers = number_texts(cells).str.to_lowercase().replace(CHANNELS).cast(pl.Int64, strict=False)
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

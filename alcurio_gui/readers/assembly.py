"""The last step of every reader: a table of items becomes a data set."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from alcurio_gui.arrays import Bools, Floats, Texts
from alcurio_gui.data.dataset import MIXED, UNLABELLED, Audio, Dataset, Labels, Rating, Votes
from alcurio_gui.data.targets import in_order
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.standouts import about_standouts
from alcurio_gui.readers.table import Table

_FIRST = ("label", "emotion", "arousal", "valence")  # the likeliest targets
_UNKNOWN = ("unknown", "unk", "unidentified", "anonymous", "none", "?", "-1")


def as_dataset(table: Table, name: str, folder: Path) -> Dataset:
    """`folder` is where the table's files are."""
    frame = table.frame
    dataset = Dataset(
        name=name,
        ids=_texts(frame["id"]),
        features=_features(table),
        feature_names=tuple(table.all("feature")),
        labels={n: _labels(frame[f"label:{n}"]) for n in _likeliest_first(table.all("label"))},
        ratings=_ratings(table),
        speakers=_speakers(table) if "speaker" in table else None,
        dialogues=_dialogues(frame) if "dialogue" in table else None,
        is_test=_is_test(table) if "split" in table else None,
        audio=audio_of(frame, folder) if "file" in table else None,
        transcripts=_texts(frame["transcript"]) if "transcript" in table else None,
        details={n: _texts(frame[column]) for n, column in table.all("detail").items()},
        inputs=tuple(table.inputs),
        notes=tuple(table.notes),
    )
    doubts = about_standouts(dataset, among=table.guessed) if table.guessed else ()
    return replace(dataset, notes=(*dataset.notes, *doubts))


def audio_of(frame: pl.DataFrame, folder: Path) -> Audio:
    """Where a table's items are, among the recordings in `folder`."""

    def numbers(column: str, otherwise: float) -> Floats:
        if column not in frame:
            return np.full(len(frame), otherwise, dtype=float)
        return frame[column].cast(pl.Float64).fill_null(otherwise).to_numpy()

    starts, ends = numbers("start", 0), numbers("end", np.nan)
    channels = numbers("channel", MIXED).astype(int)
    return Audio(folder.resolve(), _texts(frame["file"]), starts, ends, channels)


def _texts(cells: pl.Series) -> Texts:
    return (cells.fill_null("") if cells.has_nulls() else cells).to_numpy()


def _likeliest_first(targets: dict[str, str]) -> list[str]:
    return sorted(targets, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST))


def _features(table: Table) -> Floats:
    """(items, features), with NaN for each missing or infinite value."""
    if not (columns := table.all("feature")):
        return np.empty((len(table.frame), 0))
    values = table.frame[list(columns.values())].to_numpy(writable=True)
    with np.errstate(invalid="ignore", over="ignore"):
        suspect = np.flatnonzero(~np.isfinite(values.sum(axis=0)))
    gaps = ~np.isfinite(values[:, suspect])
    if gaps.any():
        values[:, suspect] = np.where(gaps, np.nan, values[:, suspect])
        names = listing(np.array(list(columns))[suspect], most=5)
        table.note(f"{counted(int(gaps.sum()), 'missing or infinite value')} in {names}.")
    return values


def _labels(cells: pl.Series) -> Labels:
    classes = in_order(cells.unique().drop_nulls())
    codes = cells.cast(pl.Enum(classes)).to_physical().cast(pl.Int64)
    return Labels(
        tuple(classes), (codes.fill_null(UNLABELLED) if codes.has_nulls() else codes).to_numpy()
    )


def _ratings(table: Table) -> dict[str, Rating]:
    names = _likeliest_first(table.all("rating") | table.all("votes"))
    ratings = {name: _rating(table, name) for name in names}
    for name, rating in ratings.items():
        if unrated := int(np.isnan(rating.values).sum()):
            table.note(f"no {name} for {counted(unrated, 'item')}.")
    return ratings


def _rating(table: Table, name: str) -> Rating:
    frame, scale = table.frame, table.scales.get(name)
    if f"votes:{name}" not in table:
        return Rating(frame[f"rating:{name}"].to_numpy(), scale)
    rows = frame[f"votes:{name}"].to_frame("vote").with_row_index("item").explode("vote")
    rows = rows.drop_nulls().unnest("vote").sort("item", "rater")
    votes = Votes(
        rows["item"].to_numpy().astype(int), _texts(rows["rater"]), rows["value"].to_numpy()
    )
    counts = np.bincount(votes.items, minlength=len(frame))
    means = np.bincount(votes.items, votes.values, len(frame)) / np.where(counts, counts, np.nan)
    if f"rating:{name}" in table:
        # The table's own summary stands, unless it is the same mean rounded.
        stated = frame[f"rating:{name}"].to_numpy()
        means = np.where(np.isnan(stated) | (abs(stated - means) < 1e-5), means, stated)
    return Rating(means, scale, votes=votes)


def _known(names: pl.Series) -> pl.Series:
    """Null for a name that stands for nobody in particular."""
    unknown = [name for name in names.unique().drop_nulls() if name.lower() in _UNKNOWN]
    return names.replace(unknown, None) if unknown else names


def _dialogues(frame: pl.DataFrame) -> Texts:
    """Where the speaker is unknown, the dialogues that were cut from one recording count as one."""
    dialogues = _known(frame["dialogue"])
    if "origin" in frame:
        dialogues = frame["origin"].zip_with(frame["speaker"].is_null(), dialogues)
    return _texts(dialogues)


def _speakers(table: Table) -> Texts | None:
    speakers = _known(table.frame["speaker"])
    if not speakers.count():
        table.note("every speaker is unknown.")
        return None
    if speakers.has_nulls():
        table.note(f"the speaker of {counted(speakers.null_count(), 'item')} is unknown.")
        speakers = speakers.fill_null("")
    people = speakers.unique()
    if len(people) == len(speakers) > 10:
        table.note("no speaker has two items. If that is wrong, a split may mix speakers.")
    # One string for each speaker, not for each item.
    return _texts(people).take(speakers.cast(pl.Enum(people)).to_physical().to_numpy())


def _is_test(table: Table) -> Bools | None:
    """Which items the table's split holds out, or None if it has only one side."""
    split = table.frame["split"]
    sides = set(split.unique())
    held_out = "test" if "test" in sides else "development"
    if held_out not in sides or len(sides) == 1:
        table.note("the split has only one side, so it is not used.")
        return None
    if "development" in sides:
        table.note(
            f"the development set is {'in the pool' if 'test' in sides else 'the test set'}."
        )
    if None in sides:
        table.note(f"{counted(split.null_count(), 'item')} without a split went into the pool.")
    is_test = split.eq_missing(held_out)
    _note_unlearnable(table, is_test)
    _note_both_sides(table, is_test)
    return is_test.to_numpy()


def _note_both_sides(table: Table, is_test: pl.Series) -> None:
    for column, noun in (("speaker", "speaker"), ("dialogue", "dialogue"), ("file", "recording")):
        if column in table:
            names = _known(table.frame[column]) if column != "file" else table.frame[column]
            tested = names.filter(is_test).unique().drop_nulls()
            if len(both := tested.filter(tested.is_in(names.filter(~is_test).implode())).sort()):
                table.note(
                    f"the split has {counted(len(both), noun)} on both sides, which flatters every "
                    f"score: {listing(both, 5)}. Without it, Alcurio would keep them apart."
                )


def _note_unlearnable(table: Table, is_test: pl.Series) -> None:
    for name, column in table.all("label").items():
        cells = table.frame[column]
        pool, test = (set(cells.filter(side).drop_nulls().unique()) for side in (~is_test, is_test))
        if unseen := in_order(test - pool):
            table.note(
                f"only the test set has the {name} {listing(unseen)}, which a simulation "
                "is scored on but cannot learn."
            )

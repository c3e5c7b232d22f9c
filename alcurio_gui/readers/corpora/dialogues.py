"""Corpora of dialogues, with a clip for each turn and the labels in files of their own."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.formats import read_sheet
from alcurio_gui.readers.formats.text import refuse_pointer
from alcurio_gui.readers.names import split_side
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table

Reader = Callable[[Path, Source], pl.DataFrame]


@dataclass(frozen=True)
class Layout:
    """Where one corpus keeps what. A `key` names a turn, in its clip's name and in the labels."""

    corpus: str
    clip: str  # a pattern for a clip's path, whose groups are its fields
    key: pl.Expr  # from those fields, and `split` from the folders' names
    files: dict[str, Reader]  # by a pattern for their paths; each gives the same fields, and more
    columns: dict[str, pl.Expr]  # the table's, from all the fields
    scale: tuple[float, float] | None = None
    better: str = r"\.wav$"  # a pattern for the one to use, of two clips of one turn


def _lines(pattern: str) -> Reader:
    """A reader of the lines that fit a pattern, with a field for each of its groups."""

    def read_lines(path: Path, source: Source) -> pl.DataFrame:
        refuse_pointer(path)
        lines = pl.Series(path.read_text(encoding="latin-1").splitlines(), dtype=pl.String)
        return lines.filter(lines.str.contains(pattern)).str.extract_groups(pattern).struct.unnest()

    return read_lines


def _meld_table(path: Path, source: Source) -> pl.DataFrame:
    frame = read_sheet(path, source, lambda _: True).frame
    fields = ("Dialogue_ID", "Utterance_ID", "Speaker", "Utterance", "Emotion", "Sentiment")
    if lacking := [field for field in fields if field not in frame]:
        raise AlcurioError(f"{path.name} lacks MELD's column {lacking[0]}.")
    # Its apostrophes are Windows's bytes, read as Latin-1 and saved as UTF-8.
    words = pl.col("Utterance").str.replace_many(list("\x85\x91\x92\x93\x94\x97"), list("…‘’“”—"))
    return frame[fields].with_columns(words, split=pl.lit(split_side(path.name.partition("_")[0])))


_IEMOCAP_EMOTIONS = {
    "ang": "anger", "dis": "disgust", "exc": "excited", "fea": "fear", "fru": "frustration",
    "hap": "happiness", "neu": "neutral", "oth": "other", "sad": "sadness", "sur": "surprise",
}  # fmt: skip
_NAME = pl.col("name")
_LAYOUTS = (
    Layout(
        "IEMOCAP",
        clip=r"(?:^|/)(?<name>Ses0[1-5][FM]_(?:impro|script)\w+_[FM]\d{3})\.\w+$",
        key=_NAME,
        files={
            r"EmoEvaluation/Ses\w+\.txt$": _lines(
                r"^\[[\d. -]+\]\s+(?<name>\w+)\s+(?<code>\w+)\s+"
                r"\[(?<val>[\d.]+), *(?<act>[\d.]+), *(?<dom>[\d.]+)\]"
            ),
            r"transcriptions/Ses\w+\.txt$": _lines(
                r"^(?<name>\w+) \[(?<begins>[\d.]+)-[\d.]+\]: *(?<words>.*\S)"
            ),
        },
        columns={
            # The letter after the session only says who wore the markers.
            "speaker": _NAME.str.head(5) + _NAME.str.slice(-4, 1),
            "dialogue": _NAME.str.head(-5),
            "turn": pl.col("begins").cast(pl.Float64),
            "transcript": pl.col("words"),
            "label:emotion": pl.col("code").replace_strict(_IEMOCAP_EMOTIONS, default=None),
            "rating:arousal": pl.col("act").cast(pl.Float64),
            "rating:valence": pl.col("val").cast(pl.Float64),
            "rating:dominance": pl.col("dom").cast(pl.Float64),
        },
        scale=(1, 5),
    ),
    Layout(
        "MELD",
        clip=r"(?:^|/|final_videos_test)dia(?<Dialogue_ID>\d+)_utt(?<Utterance_ID>\d+)\.\w+$",
        key=pl.concat_str("split", "Dialogue_ID", "Utterance_ID", separator="/"),
        files={r"(?:^|/)(?:train|dev|test)_sent_emo\.csv$": _meld_table},
        columns={
            "split": pl.col("split"),
            "speaker": pl.col("Speaker"),
            "dialogue": pl.concat_str("split", "Dialogue_ID", separator="/"),
            "turn": pl.col("Utterance_ID").cast(pl.Float64),
            "transcript": pl.col("Utterance"),
            "label:emotion": pl.col("Emotion"),
            "label:sentiment": pl.col("Sentiment"),
        },
        better="final_videos_test",  # These have the length that the labels state.
    ),
)


def read(table: Table, source: Source, files: list[str]) -> bool:
    """Keep the turns' clips and add what the corpus says of them. False for other folders."""
    names = table.frame["file"]
    for layout in _LAYOUTS:
        if 2 * names.str.contains(layout.clip).sum() > len(names):
            return _read(layout, table, source, files)
    return False


def _read(layout: Layout, table: Table, source: Source, files: list[str]) -> bool:
    found = {p: [f for f in files if re.search(p, f)] for p in layout.files}
    turns = _clips(layout, table, source.path)
    if not any(found.values()) and "split" in layout.key.meta.root_names():
        return False  # The names alone say nothing.
    for pattern, own in found.items():
        if own:
            rows = pl.concat(layout.files[pattern](source.path / file, source) for file in own)
            fields = rows.select(layout.key.alias("key"), pl.exclude(turns.columns))
            turns = turns.join(fields.unique("key"), "key", "left", maintain_order="left")
            table.inputs += [(source.path / file).resolve() for file in own]
    known = {n: e for n, e in layout.columns.items() if {*e.meta.root_names()} <= {*turns.columns}}
    table.note(
        f"read as {layout.corpus}. If it is not, set the corpus to none in the import options."
    )
    if others := len(table.frame) - len(turns):
        table.note(f"left out {counted(others, 'file')}: whole dialogues, or copies of a turn.")
    table.frame = turns.select("id", "file", **known)
    if "label:emotion" not in table:
        table.note("the corpus's label files are not in this folder. Open the one above it.")
    elif len(bare := table.frame["file"].filter(table.frame["label:emotion"].is_null())):
        table.note(f"no agreed emotion for {counted(len(bare), 'clip')}: {listing(bare, 3)}.")
    table.scales = dict.fromkeys(table.all("rating"), layout.scale) if layout.scale else {}
    table.is_cut = True
    return True


def _clips(layout: Layout, table: Table, folder: Path) -> pl.DataFrame:
    """One clip for each turn, with the fields of its name and its `key`."""
    clips = table.frame.filter(pl.col("file").str.contains(layout.clip))
    clips = clips.hstack(clips["file"].str.extract_groups(layout.clip).struct.unnest())
    top = folder.resolve().name
    paths = (f"{top}/{file.rpartition('/')[0]}" for file in clips["file"])
    sides = [
        next(filter(None, map(split_side, reversed(re.split("[/_]", p)))), None) for p in paths
    ]
    clips = clips.with_columns(split=pl.Series(sides, dtype=pl.String)).with_row_index()
    clips = clips.with_columns(key=layout.key)
    clips = clips.sort(~pl.col("file").str.contains(layout.better), maintain_order=True)
    return clips.filter(pl.col("key").is_first_distinct() | pl.col("key").is_null()).sort("index")

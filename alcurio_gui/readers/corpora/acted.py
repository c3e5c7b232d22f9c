"""Corpora of acted clips, whose file names say who spoke and which emotion was asked for."""

from dataclasses import dataclass

import polars as pl

from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.columns import read_table
from alcurio_gui.readers.joining import join
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table


@dataclass(frozen=True)
class Naming:
    """How one corpus names its files."""

    corpus: str
    pattern: str  # with the groups `speaker` and `emotion`
    codes: str
    emotions: str


_NAMINGS = (
    Naming(
        "EmoDB",
        r"^(?<speaker>\d\d)[ab]\d\d(?<emotion>[WLEAFTN])[a-z]$",
        "W L E A F T N",
        "anger boredom disgust fear happiness sadness neutral",
    ),
    Naming(
        "CREMA-D",
        r"^(?<speaker>1\d{3})_[A-Z]{3}_(?<emotion>ANG|DIS|FEA|HAP|NEU|SAD)_(?:LO|MD|HI|XX?)$",
        "ANG DIS FEA HAP NEU SAD",
        "anger disgust fear happiness neutral sadness",
    ),
    Naming(
        "RAVDESS",
        r"^0[1-3]-0[12]-(?<emotion>0[1-8])-0[12]-0[12]-0[12]-(?<speaker>\d\d)$",
        "01 02 03 04 05 06 07 08",
        "neutral calm happy sad angry fearful disgust surprised",
    ),
)


def read(table: Table, source: Source, files: list[str]) -> bool:
    """Add speakers and emotions, if most of the recordings are named as in a known corpus."""
    for naming in _NAMINGS:
        if 2 * _stems(table).str.contains(naming.pattern).sum() > len(table.frame):
            _drop_copies(table, naming)
            _label(table, naming)
            if naming.corpus == "CREMA-D":
                _add_votes(table, source, files)
            table.is_cut = True
            return True
    return False


def _stems(table: Table) -> pl.Series:
    # CREMA-D has one file 1040_ITH_SAD_X, which its tables spell with XX.
    return table.frame["file"].str.extract(r"([^/]*)\.[^.]*$").str.replace("_X$", "_XX")


def _drop_copies(table: Table, naming: Naming) -> None:
    """CREMA-D comes as both WAV and MP3, and RAVDESS often with a second copy of itself."""
    stem, is_wav = pl.col("stem"), pl.col("file").str.to_lowercase().str.ends_with(".wav")
    clips = table.frame.with_columns(stem=_stems(table)).with_row_index()
    clips = clips.sort(is_wav, descending=True, maintain_order=True)
    kept = clips.filter(stem.is_first_distinct() | ~stem.str.contains(naming.pattern))
    if copies := len(clips) - len(kept):
        table.note(f"left out {counted(copies, 'file')} with the same name as another clip.")
    table.frame = kept.sort("index").drop("index", "stem")


def _label(table: Table, naming: Naming) -> None:
    parts = _stems(table).str.extract_groups(naming.pattern).struct.unnest()
    emotions = parts["emotion"].replace(naming.codes.split(), naming.emotions.split())
    table.put(parts["speaker"], emotions.alias("label:emotion"))
    table.note(f"read as {naming.corpus}, with speakers and acted emotions from the file names.")
    if len(others := table.frame["file"].filter(emotions.is_null())):
        table.note(f"not named as in {naming.corpus}, and so unlabelled: {listing(others)}.")


def _add_votes(table: Table, source: Source, files: list[str]) -> None:
    if not (paths := [source.path / f for f in files if f.lower().endswith("tabulatedvotes.csv")]):
        table.note("without processedResults/tabulatedVotes.csv in the folder, there are no votes.")
        return
    table.put(_stems(table).alias("key:id"))
    join(table, read_table(paths[0], source, features=False))
    table.frame = table.frame.drop("key:id")

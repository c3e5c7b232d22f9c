"""Corpora of acted clips, whose file names say who spoke and which emotion was asked for."""

from dataclasses import dataclass

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.choices import NeedsChoice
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


_UNMISTAKABLE = (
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
        "TESS",
        r"^(?<speaker>[OY]AF)_[A-Za-z]+_(?<emotion>angry|disgust|fear|happy|neutral|ps|sad)$",
        "ps",
        "surprise",
    ),
)
_RAVDESS = Naming(
    "RAVDESS",
    r"^0[1-3]-0[12]-(?<emotion>0[1-8])-0[12]-0[12]-0[12]-(?<speaker>0[1-9]|1\d|2[0-4])$",
    "01 02 03 04 05 06 07 08",
    "neutral calm happy sad angry fearful disgust surprised",
)
# It took over RAVDESS's seven fields, but has other emotions, each at one intensity.
_BANGLASER = Naming(
    "BanglaSER",
    r"^0[13]-01-(?<emotion>0[125]-01|0[34]-02)-0[1-3]-0[1-3]-(?<speaker>0[1-9]|[12]\d|3[0-4])$",
    "01-01 02-01 03-02 04-02 05-01",
    "happy sad angry surprise neutral",
)
_BY_SETTING = {each.corpus.lower(): each for each in (*_UNMISTAKABLE, _RAVDESS, _BANGLASER)}
_SEVEN_FIELDS = r"^\d\d(?:-\d\d){6}$"
_BY_CHANCE = 3  # So many of RAVDESS's names may happen to be BanglaSER's too. A third of them are.


def read(table: Table, source: Source, files: list[str]) -> bool:
    """Add speakers and emotions, if the recordings are named as in a known corpus."""
    if source.corpus == "none" or table.frame.is_empty():
        return False
    naming = _BY_SETTING.get(source.corpus.removesuffix("-song")) or _recognised(table)
    if not naming:
        return False
    if not _stems(table).str.contains(naming.pattern).any():
        example = table.frame["file"][0]
        raise AlcurioError(f"{table.name} has no file named as in {naming.corpus}: see {example}.")
    if naming is _RAVDESS:
        _speech_or_song(table, songs=source.corpus.endswith("-song"))
    _drop_copies(table, naming)
    _label(table, naming)
    if naming.corpus == "CREMA-D":
        _add_votes(table, source, files)
    table.is_cut = True
    return True


def _recognised(table: Table) -> Naming | None:
    """The corpus that most names are from. Raises `NeedsChoice` where they leave a doubt."""
    stems = _stems(table)
    for naming in _UNMISTAKABLE:
        if 2 * stems.str.contains(naming.pattern).sum() > len(stems):
            return naming
    alike = stems.filter(stems.str.contains(_SEVEN_FIELDS))
    fits = {each: alike.str.contains(each.pattern) for each in (_RAVDESS, _BANGLASER)}
    if 2 * max(fit.sum() for fit in fits.values()) <= len(stems):
        return None
    whole = [naming for naming, fit in fits.items() if fit.all()]
    if len(whole) == 1:
        return whole[0]
    in_actors = table.frame["file"].str.contains(r"(?:^|/)Actor_\d\d/").all()
    if whole and in_actors and alike.n_unique() <= _BY_CHANCE:
        return _RAVDESS
    raise NeedsChoice(
        "corpus",
        f"Names such as {alike[0]} in {table.name} stand for other emotions in RAVDESS than in "
        "BanglaSER. Which corpus is this?",
        {"ravdess": "RAVDESS, in English", "banglaser": "BanglaSER", "none": "neither"},
    )


def _speech_or_song(table: Table, songs: bool) -> None:
    """Keep RAVDESS's speech or its songs, never both, and no video without sound."""
    stems = _stems(table)
    is_named = stems.str.contains(_RAVDESS.pattern)
    is_song, is_mute = (
        is_named & (stems.str.slice(3, 2) == "02"),
        is_named & stems.str.starts_with("02"),
    )
    if songs and not is_song.any():
        raise AlcurioError(f"{table.name} holds none of RAVDESS's songs.")
    songs = songs or not (is_named & ~is_song).any()
    other = is_named & (is_song != songs)
    if count := int(other.sum()):
        kind, corpus = ("spoken", "ravdess") if songs else ("sung", "ravdess-song")
        table.note(f"left out {counted(count, f'{kind} clip')}, which the corpus {corpus} reads.")
    elif songs:
        table.note("these are RAVDESS's songs, not its speech.")
    if count := int((is_mute & ~other).sum()):
        table.note(f"left out {counted(count, 'video')} without sound.")
    table.frame = table.frame.filter(~other & ~is_mute)


def _stems(table: Table) -> pl.Series:
    stems = table.frame["file"].str.extract(r"([^/]*)\.[^.]*$")
    # CREMA-D and TESS each misspell one name: 1040_ITH_SAD_X, and OA_bite_neutral.
    return stems.str.replace("_X$", "_XX").str.replace("^OA_bite", "OAF_bite")


def _drop_copies(table: Table, naming: Naming) -> None:
    """CREMA-D comes as both WAV and MP3, and RAVDESS and TESS often with a copy of themselves."""
    stem, is_wav = pl.col("stem"), pl.col("file").str.to_lowercase().str.ends_with(".wav")
    clips = table.frame.with_columns(stem=_stems(table)).with_row_index()
    clips = clips.sort(is_wav, descending=True, maintain_order=True)
    # RAVDESS's first field tells a video from its own sound track.
    clip = stem.str.slice(3) if naming is _RAVDESS else stem
    kept = clips.filter(clip.is_first_distinct() | ~stem.str.contains(naming.pattern))
    if copies := len(clips) - len(kept):
        table.note(f"left out {counted(copies, 'file')} with the same name as another clip.")
    table.frame = kept.sort("index").drop("index", "stem")


def _label(table: Table, naming: Naming) -> None:
    parts = _stems(table).str.extract_groups(naming.pattern).struct.unnest()
    emotions = parts["emotion"].replace(naming.codes.split(), naming.emotions.split())
    table.put(parts["speaker"], emotions.alias("label:emotion"))
    table.note(
        f"read as {naming.corpus}, with speakers and acted emotions from the file names. "
        "If it is not, set the corpus to none in the import options."
    )
    if len(others := table.frame["file"].filter(emotions.is_null())):
        table.note(f"not named as in {naming.corpus}, and so unlabelled: {listing(others)}.")


def _add_votes(table: Table, source: Source, files: list[str]) -> None:
    if not (paths := [source.path / f for f in files if f.lower().endswith("tabulatedvotes.csv")]):
        table.note("without processedResults/tabulatedVotes.csv in the folder, there are no votes.")
        return
    table.put(_stems(table).alias("key:id"))
    join(table, read_table(paths[0], source, features=False))
    table.frame = table.frame.drop("key:id")

"""Speakers and dialogues that no column is named for: most are in the file names or ids."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from alcurio_gui.arrays import Texts
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.groups import shared
from alcurio_gui.data.splits import has_split, kept_apart
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import counted, listing
from alcurio_gui.readers.group_columns import answered_as_one, origin_column, person_column
from alcurio_gui.readers.names import split_side
from alcurio_gui.readers.source import Source

NO_PATTERN = "none"

_WAY_OUT = "If that is wrong, give the column the role ignore"
_SAMPLE = 2_000  # names
_MOST_SUGGESTIONS = 4
_PLACEHOLDER = re.compile(r"(\{[^{}]*\}|[*?])")
_SPEAKER_FIELD = re.compile(r"\{speaker(?::([1-9]\d?))?\}", re.IGNORECASE)
_SUFFIX = r"\.[A-Za-z][A-Za-z0-9]{1,4}(?:[@#][\d.#]*)?"  # with a turn's start or channel after it
# A word that leaves no doubt, with a number: spk07, Speaker 3, Actor_12, P2, call-0041.
_NUMBERED = r"(?i)(?:^|[^\p{{L}}\d])((?:{})\d+)(?:[^\p{{L}}\d]|$)"
_NUMBERED_SPEAKER = _NUMBERED.format(
    "(?:speaker|spkr?|actor|talker|subject|subj|sub|participant|patient|caller)[ _-]?|p"
)
_NUMBERED_DIALOGUE = _NUMBERED.format(
    "(?:call|dialog(?:ue)?|conv(?:ersation)?|interview|meeting)[ _-]?"
)
_CUT_FROM = r"(?i)([^/]+?)[ _-](?:seg(?:ment)?|chunk|turn|part|slice|window)[ _-]?\d+(?:\.\w+)?$"
# What augmentation adds to a name: clip_noise, clip_pitch-2, aug3_clip, sp0.9-clip.
_ALTERATION = r"(?:aug|augmented|nois[ey]|pitch|stretch|speed|sp|shift|reverb)(?:ed)?[-+_]?[\d.]*"
_ALTERED = rf"(?i)(?:[ _-]{_ALTERATION})+$|^(?:aug|augmented|nois[ey]|sp)[\d.]*[ _-]"
_DATE = r"(?:19|20)\d\d[-_.]\d\d[-_.]\d\d"


def with_named_groups(dataset: Dataset, source: Source) -> Dataset:
    """The data set with speakers by the source's pattern, and what else its names say plainly."""
    pattern, names, stated = source.speakers.strip(), item_names(dataset), dataset
    reads_names = pattern.lower() != NO_PATTERN
    if pattern and reads_names:
        dataset = _by_pattern(dataset, names, pattern)
    elif dataset.speakers is None and reads_names:
        dataset = _with_numbered_speakers(dataset, names)
    if dataset.speakers is None and (header := person_column(dataset, source.role)):
        dataset = _noted(dataset, f"took the speakers from column {header}. {_WAY_OUT}")
        dataset = replace(dataset, speakers=dataset.details[header])
    if dataset.dialogues is None and (header := origin_column(dataset, source.role)):
        dataset = _kept_together(dataset, header)
    if dataset.dialogues is None and reads_names:
        dataset = _with_numbered_dialogues(dataset, names)
    if dataset.speakers is None and dataset.dialogues is None:
        if header := answered_as_one(dataset, source.role):
            dataset = _kept_together(dataset, header)
        elif reads_names:
            dataset = _with_altered_copies(dataset, names)
    is_new = dataset.speakers is not stated.speakers or dataset.dialogues is not stated.dialogues
    if is_new and has_split(dataset):
        dataset = _noted(dataset, f"scores are {kept_apart(dataset)}")
    if dataset.speakers is None and dataset.dialogues is None and dataset.feature_names:
        return _with_suggestion(dataset, names) if reads_names else dataset
    return dataset


def item_names(dataset: Dataset) -> Texts:
    """The names that a pattern is tried on: the files, or else the ids."""
    return dataset.audio.files if dataset.audio else dataset.ids


def speakers_in(names: Texts, pattern: str) -> pl.Series:
    """Each name's speaker, or null where the pattern does not fit it."""
    parts = _series(names).str.extract_groups(_expression(pattern)).struct.unnest()
    return parts.select(pl.concat_str(pl.all(), separator="_").str.strip_chars()).to_series()


def suggestions(names: Texts) -> list[str]:
    """Patterns that would give several speakers with several items each, the likeliest first."""
    sample = names[:: len(names) // _SAMPLE + 1]
    merits, seen = {}, set()
    for place, pattern in enumerate(_candidates(str(sample[len(sample) // 2]))):
        found = speakers_in(sample, pattern)
        partition = shared(_as_texts(found)).tobytes()
        if _are_groups(found) and partition not in seen:
            seen.add(partition)
            # A bare number late in a name is more often a take than a person.
            is_take = place > 0 and found.str.contains(r"^\d+$").all()
            merits[pattern] = not found.str.contains(_NUMBERED_SPEAKER).all(), is_take, place
    return sorted(merits, key=merits.__getitem__)[:_MOST_SUGGESTIONS]


def _by_pattern(dataset: Dataset, names: Texts, pattern: str) -> Dataset:
    tried = (speakers_in(each, pattern) for each in (names, dataset.ids))
    found = min(tried, key=pl.Series.null_count)
    if not found.count():
        raise AlcurioError(
            f'The speaker pattern "{pattern}" fits no name in {dataset.name}, such as {names[0]}.'
        )
    dataset = _noted(dataset, f'the pattern "{pattern}" gives {_some(found, "speaker")}')
    if missed := found.null_count():
        unfit = listing(names[found.is_null().to_numpy()], 5)
        dataset = _noted(dataset, f"it does not fit {counted(missed, 'name')}: {unfit}")
        if dataset.speakers is not None:
            found = found.fill_null(_series(dataset.speakers))
    return replace(dataset, speakers=_as_texts(found))


def _with_numbered_speakers(dataset: Dataset, names: Texts) -> Dataset:
    if (found := _found_in_most(names, _NUMBERED_SPEAKER)) is None:
        return dataset
    way_out = f"If they are not, use the speaker pattern {NO_PATTERN}"
    dataset = _noted(dataset, f"took {_some(found, 'speaker')} from the names. {way_out}")
    return replace(dataset, speakers=_as_texts(found))


def _with_numbered_dialogues(dataset: Dataset, names: Texts) -> Dataset:
    """Names such as call_07_a or tape_seg003 tell what a turn was cut from."""
    classes = [name.lower() for labels in dataset.labels.values() for name in labels.classes]
    for expression in (_NUMBERED_DIALOGUE, _CUT_FROM):
        found = _found_in_most(names, expression)
        if found is not None and not found.str.to_lowercase().is_in(classes).all():
            dataset = _noted(dataset, f"took {_some(found, 'dialogue')} from the names")
            return replace(dataset, dialogues=_as_texts(found))
    return dataset


def _with_altered_copies(dataset: Dataset, names: Texts) -> Dataset:
    """A clip with noise added or its pitch shifted belongs with its original, if that is there."""
    if not _series(names[:: len(names) // _SAMPLE + 1]).str.contains(f"(?i){_ALTERATION}").any():
        return dataset
    stems = _series(names).str.replace_all(f"^.*/|{_SUFFIX}$", "")
    originals = stems.str.replace_all(_ALTERED, "")
    is_copy = (originals != stems) & originals.is_in(stems.implode())
    if not is_copy.any():
        return dataset
    copies = listing(names[is_copy.to_numpy()], 3)
    dataset = _noted(dataset, f"altered copies stay with their originals in a split: {copies}")
    is_tied = originals.is_in(originals.filter(is_copy).implode())
    return replace(dataset, dialogues=_as_texts(originals.set(~is_tied, None)))


def _kept_together(dataset: Dataset, header: str) -> Dataset:
    """A column such as recording_id stands for the dialogues."""
    kept = f"items with the same {header} stay on one side of a split"
    return replace(_noted(dataset, f"{kept}. {_WAY_OUT}"), dialogues=dataset.details[header])


def _with_suggestion(dataset: Dataset, names: Texts) -> Dataset:
    for pattern in suggestions(names):
        if not _are_classes(dataset, names, pattern):
            example = listing(speakers_in(names[:_SAMPLE], pattern).drop_nulls().unique().sort(), 3)
            return _noted(
                dataset,
                f"no speakers are known, so a voice may be on both sides of a split. If {example} "
                f'in the names are people, use Data ▸ Speakers or --speakers "{pattern}"',
            )
    return dataset


def _are_classes(dataset: Dataset, names: Texts, pattern: str) -> bool:
    """Whether a pattern only finds the classes again, as in angry_01.wav."""
    rows = slice(None, None, len(names) // _SAMPLE + 1)
    found = speakers_in(names[rows], pattern).to_list()
    return any(
        len(set(zip(found, codes, strict=True))) == len(set(found)) == len(set(codes))
        for codes in (labels.codes[rows].tolist() for labels in dataset.labels.values())
    )


def _found_in_most(names: Texts, expression: str) -> pl.Series | None:
    """The part of each name that fits an expression, if most fit and the parts form groups."""
    sample = _series(names[:: len(names) // _SAMPLE + 1])
    if 2 * sample.str.contains(expression).sum() < len(sample):
        return None
    found = _series(names).str.extract(expression)
    # Spk_01 and spk1 are one person, who goes by the first of these spellings.
    key = pl.col("name").str.to_lowercase().str.replace(r"[ _-]?0*(\d+)$", "$1")
    found = found.to_frame("name").select(pl.col("name").first().over(key)).to_series()
    return found if 1 < found.drop_nulls().n_unique() < found.count() else None


def _are_groups(found: pl.Series) -> bool:
    fits = found.drop_nulls()
    are_many = len(fits) >= 0.8 * len(found) and 2 <= fits.n_unique() <= len(fits) / 2
    return are_many and not all(map(split_side, fits.unique()))


def _candidates(name: str) -> Iterator[str]:
    """A pattern for each part of one name: the file's parts, its folders, and its first letters."""
    *folders, file = re.sub(f"{_SUFFIX}$", "", name).split("/")
    marks = re.findall(r"[_\-. ]", file)[:8]
    if re.search(_DATE, file):  # Its parts, and those of the time after it, are no people.
        marks = re.findall(r"[_\-. ]", re.split(_DATE, file)[0])
    for place in range(len(marks) + (0 if re.search(_DATE, file) or not marks else 1)):
        before = "".join(f"*{mark}" for mark in marks[:place])
        yield before + "{speaker}" + (f"{marks[place]}*" if place < len(marks) else "")
    for depth in range(1, len(folders) + 1):
        yield "{speaker}" + "/*" * depth
    if lead := re.match(r"\d{2,}(?=[A-Za-z])|[A-Za-z]+\d+(?=[A-Za-z])", file):
        yield f"{{speaker:{len(lead[0])}}}*"


def _expression(pattern: str) -> str:
    """A regular expression for the end of a path, with or without the file's suffix."""
    parts = _PLACEHOLDER.split(pattern.strip().replace("\\", "/"))
    if len(pattern) > 200 or not any(map(_SPEAKER_FIELD.fullmatch, parts)):
        raise AlcurioError(
            "A speaker pattern has up to 200 characters, with {speaker} where the speaker is "
            'and * for any other text, as in "{speaker}_*".'
        )
    pieces = []
    for before, part in zip(["", *parts], parts, strict=False):
        if field := _SPEAKER_FIELD.fullmatch(part):
            # It stops short of the mark before it, so "*_{speaker}" is the last part of a name.
            mark = "" if before[-1:].isalnum() else pl.escape_regex(before[-1:])
            pieces.append(f"([^/]{{{field[1]}}})" if field[1] else f"([^/{mark}]+?)")
        elif _PLACEHOLDER.fullmatch(part):
            pieces.append("[^/]" if part == "?" else "[^/]*?")
        else:
            pieces.append(pl.escape_regex(part))
    return f"(?i)(?:^|/){''.join(pieces)}(?:{_SUFFIX})?$"


def _series(names: Texts) -> pl.Series:
    return pl.Series(names.tolist(), dtype=pl.String)


def _as_texts(found: pl.Series) -> Texts:
    return found.fill_null("").to_numpy()


def _some(found: pl.Series, noun: str) -> str:
    names = found.drop_nulls().unique(maintain_order=True)
    return f"{counted(len(names), noun)} ({listing(names, 3)})"


def _noted(dataset: Dataset, text: str) -> Dataset:
    return replace(dataset, notes=(*dataset.notes, f"{dataset.name}: {text}."))

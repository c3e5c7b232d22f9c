"""Each annotation format, read into tiers. A reader raises `ValueError` with what is wrong."""

import html
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.annotations.elan import read_elan
from alcurio_gui.readers.annotations.tiers import PREDICTED, AnnotationFile, Segment, Tier, unplaced
from alcurio_gui.readers.formats.records import read_json
from alcurio_gui.readers.formats.text import (
    first_lines,
    naming_failures,
    peek,
    read_text,
    refuse_pointer,
)
from alcurio_gui.readers.source import Source

_TIME = r"-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
_AUDACITY = re.compile(rf" *({_TIME}) *\t *({_TIME}) *(?:\t([^\t]*))?\s*")
_TIER_SIZE = re.compile(
    r'"(?:Interval|Text)Tier"[^"]*"(?:[^"]|"")*"(?:[a-z:=\s]*[-\d.e+]+\s){2}[a-z:=\s]*(\d+)'
)
_TIER_COUNT = re.compile(r"<exists>[a-z=\s]*(\d+)")
_VOICE = re.compile(r"<v(?:\.[^ >]*)? ([^>]+)>|^\[(SPEAKER_\d+)\]: ?")  # WebVTT's and WhisperX's
_NAME_FIRST = re.compile(r"([^:]{1,40}): (.*)")
_MARKUP = re.compile(r"</?[a-zA-Z][^>]*>|<[\d:.]+>|\{\\[^}]*\}|^\[SPEAKER_\d+\]: ?")
_WHISPER = re.compile(r'"(?:segments|chunks|transcription)"\s*:\s*\[')


def is_annotation_file(path: Path) -> bool:
    """By its suffix or, for .txt and .json, which may be anything, by what it holds."""
    suffix = path.suffix.lower()
    if suffix not in _READERS or not path.is_file():
        return False
    if suffix == ".json":
        text = peek(path, -1).lstrip()  # Whisper puts the whole transcript before the segments.
        return text.startswith("{") and bool(_WHISPER.search(text))
    return suffix != ".txt" or _is_audacity(first_lines(path))


def read_annotation_file(path: Path, source: Source) -> AnnotationFile:
    name, reader = _READERS[path.suffix.lower()]
    try:
        with naming_failures(path):
            refuse_pointer(path)
            file = reader(path, source)
        for tier in file.tiers:
            _check(tier)
    except (ValueError, KeyError, TypeError) as error:
        cause = f"an entry lacks its {error}" if isinstance(error, KeyError) else error
        raise AlcurioError(f"{path.name} could not be read as {name}: {cause}.") from error
    _recognise_export(file)
    file.points += [t.name for t in file.tiers if any(s.start == s.end for s in t.segments)]
    for tier in file.tiers:
        tier.segments = [segment for segment in tier.segments if segment.start < segment.end]
    file.tiers = [tier for tier in file.tiers if tier.segments]
    return file


def _recognise_export(file: AnnotationFile) -> None:
    """Alcurio always writes the tiers predicted and id. Its tier note has unsure and unusable."""
    names = [unplaced(tier.name)[0] for tier in file.tiers]
    file.is_own |= {PREDICTED, "id"} <= set(names)
    for name, tier in zip(names, file.tiers, strict=True):
        if file.is_own and name == "note":
            tier.role = "note"


def _check(tier: Tier) -> None:
    for start, end, *_ in tier.segments:
        if not (math.isfinite(start + end) and start <= end):
            raise ValueError(f"a segment starts at {start:g} s and ends at {end:g} s")


def _read_textgrid(path: Path, source: Source) -> AnnotationFile:
    from praatio.utilities import errors, textgrid_io  # type: ignore[import-untyped]

    if first_lines(path)[0].startswith("ooBinaryFile"):
        raise ValueError("it is binary. In Praat, choose Save as text file")
    text = read_text(path, source).strip() + "\n"
    if "ooTextFile" not in text[:100] or "TextGrid" not in text[:100]:
        raise ValueError("it does not start as Praat's text files do")
    # praatio counts the header's lines, and knows no exponents.
    text = re.sub(r'\A(.*)\s+(.*TextGrid")\s+', r"\1\n\2\n\n", text)
    text = re.sub(r"(?m)(?<=xm.. = )[\d.]+e-\d+(?= *$)", lambda t: f"{float(t[0]):.12f}", text)
    try:
        found = textgrid_io.parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
    except (errors.PraatioException, ValueError, IndexError) as error:
        raise ValueError("it is cut short, or a time or a text is missing") from error
    # Where a file is cut short, praatio gives what there is.
    sizes, count = [len(tier["entries"]) for tier in found], _TIER_COUNT.search(text)
    if sizes != list(map(int, _TIER_SIZE.findall(text))) or (count and int(count[1]) != len(sizes)):
        raise ValueError("it is cut short, or has other tiers or intervals than it announces")
    file = AnnotationFile(path, [])
    for tier in found:
        if tier["class"] == "IntervalTier":
            segments = [Segment(float(a), float(b), said) for a, b, said in tier["entries"] if said]
            file.tiers.append(Tier(tier["name"], segments))
        else:
            file.points.append(tier["name"])
    return file


def _is_audacity(lines: list[str]) -> bool:
    """Whether the lines are a start, an end and a text. A table would have a header first."""
    if not re.match(rf" *{_TIME} *\t", lines[0]):
        return False
    rows = [found for line in lines if (found := _AUDACITY.fullmatch(line))]
    if any(re.search(r"[^\d\s.,eE+-]", row[3] or "") for row in rows):
        return True
    # Bare numbers may as well be a pitch track, whose second column is no end.
    times = [_seconds(row[column]) for row in rows for column in (1, 2)]
    return len(rows) > len(lines) / 2 and all(a <= b for a, b in itertools.pairwise(times))


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))


def _read_audacity(path: Path, source: Source) -> AnnotationFile:
    labels, predictions = Tier("", []), Tier(PREDICTED, [])
    for number, line in enumerate(read_text(path, source).split("\n"), 1):
        if not line.strip() or line.startswith("\\"):  # The latter holds a label's frequencies.
            continue
        if not (found := _AUDACITY.fullmatch(line)):
            raise ValueError(f"line {number} is not a start, an end and a text, with tabs between")
        text, channel = unplaced((found[3] or "").strip())
        tier = predictions if text.startswith(f"{PREDICTED}: ") else labels
        tier.segments.append(Segment(_seconds(found[1]), _seconds(found[2]), text, "", channel))
    if predictions.segments:  # Alcurio wrote it, so the other lines are answers.
        are_ratings = all(re.fullmatch(rf"\S+ {_TIME}", each.text) for each in predictions.segments)
        is_rated = are_ratings and any("." in each.text for each in predictions.segments)
        labels.name = "rating" if is_rated else "label"
    return AnnotationFile(path, [labels, predictions], is_own=bool(predictions.segments))


def _read_rttm(path: Path, source: Source) -> AnnotationFile:
    recordings = defaultdict(list)
    for number, line in enumerate(read_text(path, source).split("\n"), 1):
        cells = line.split()
        if not cells or re.fullmatch(r"[;#].*|(?!SPEAKER$)[A-Z/_-]{2,}", cells[0]):
            continue  # a remark, or a line of another type
        if cells[0] != "SPEAKER" or len(cells) < 8 or not re.fullmatch(_TIME, cells[3]):
            raise ValueError(f"line {number} is not SPEAKER FILE CHANNEL START DURATION … NAME")
        if not re.fullmatch(_TIME, cells[4]):
            raise ValueError(f'in line {number}, "{cells[4]}" is not a duration')
        start, channel = _seconds(cells[3]), int(cells[2]) if cells[2].isdecimal() else 1
        name = "" if cells[7] == "<NA>" else cells[7]
        end = round(start + _seconds(cells[4]), 9)
        recordings[cells[1]].append(Segment(start, end, name, "", channel))
    tiers = []
    for recording, segments in recordings.items():
        # Most tools write one channel number, whatever the recording has.
        channels = {segment.channel or 0 for segment in segments}
        numbers = {c: c - bool(min(channels)) for c in channels} if len(channels) > 1 else {}
        segments = [each._replace(channel=numbers.get(each.channel or 0)) for each in segments]
        tiers.append(Tier("speaker", segments, "speaker", recording))
    return AnnotationFile(path, tiers)


def _read_subtitles(path: Path, source: Source) -> AnnotationFile:
    import pysubs2

    text, kind = read_text(path, source), path.suffix.lower()[1:]
    stamp = pysubs2.formats.get_format_class(kind).TIMESTAMP  # type: ignore[attr-defined]
    for number, line in enumerate(text.split("\n"), 1):
        # pysubs2 would take such a line for words of the cue before.
        if re.match(r"\s*\d+:\d+\S*\s*-+>", line) and len(stamp.findall(line)) != 2:
            raise ValueError(f"line {number} does not hold a start and an end")
    if "-->" not in text and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise ValueError("it has no line of times")
    if kind == "vtt":  # It would do the same with cues' names and with notes.
        text = "\n".join(re.findall(r"(?m)^.*-->.*\n?(?:.*\S.*\n?)*", text))
    segments = []
    for cue in pysubs2.SSAFile.from_string(text, kind, keep_html_tags=True):
        voices = {"".join(names).strip() for names in _VOICE.findall(cue.text)}
        words = " ".join(html.unescape(_MARKUP.sub("", cue.text)).replace("\\N", " ").split())
        speaker = voices.pop() if len(voices) == 1 else ""
        segments.append(Segment(cue.start / 1000, cue.end / 1000, words, speaker))
    return AnnotationFile(path, [Tier("transcript", _with_named_voices(segments), "transcript")])


def _with_named_voices(cues: list[Segment]) -> list[Segment]:
    """Meeting software starts nearly every cue with one of a few names: "Ann Lee: hello"."""
    found = [None if cue.speaker else _NAME_FIRST.fullmatch(cue.text) for cue in cues]
    names = [each[1] for each in found if each]
    if len(names) < 0.8 * len(cues) or len(set(names)) == len(names):
        return cues
    pairs = zip(cues, found, strict=True)
    return [cue._replace(speaker=each[1], text=each[2]) if each else cue for cue, each in pairs]


def _read_whisper(path: Path, source: Source) -> AnnotationFile:
    """As Whisper and WhisperX, Hugging Face's pipeline and whisper.cpp write it."""
    document = read_json(path, source)
    segments: list[Segment] = []
    lists = (document.get(key) for key in ("segments", "chunks", "transcription"))
    for each in next((found for found in lists if isinstance(found, list)), []):
        if "offsets" in each:
            start, end = each["offsets"]["from"] / 1000, each["offsets"]["to"] / 1000
        else:
            start, end = each["timestamp"] if "timestamp" in each else (each["start"], each["end"])
        if start is None or end is None:
            raise ValueError(f"segment {len(segments) + 1} has no start or no end")
        text, speaker = str(each.get("text") or "").strip(), str(each.get("speaker") or "")
        segments.append(Segment(float(start), float(end), text, speaker))
    return AnnotationFile(path, [Tier("transcript", segments, "transcript")])


_READERS: dict[str, tuple[str, Callable[[Path, Source], AnnotationFile]]] = {
    ".textgrid": ("a TextGrid", _read_textgrid),
    ".eaf": ("an ELAN file", read_elan),
    ".json": ("Whisper's JSON", _read_whisper),
    ".vtt": ("WebVTT", _read_subtitles),
    ".srt": ("SRT", _read_subtitles),
    ".rttm": ("RTTM", _read_rttm),
    ".txt": ("Audacity labels", _read_audacity),
}
SUFFIXES = tuple(_READERS)  # Of two files that say the same, the earlier is used.

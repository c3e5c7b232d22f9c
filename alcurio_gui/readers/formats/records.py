"""JSON and JSON lines, also gzipped: the manifests of NeMo, Lhotse and Hugging Face."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.formats import label_studio
from alcurio_gui.readers.formats.sheet import Sheet, check_size
from alcurio_gui.readers.formats.text import read_text
from alcurio_gui.readers.formats.typed import flat_sheet
from alcurio_gui.readers.source import Source

Record = dict[str, Any]

_MOST_BYTES = 1 << 30  # of a gzipped file, once unpacked


def read_json(path: Path, source: Source) -> Any:
    return _parsed(_text(path, source), path.name, 1)


def read_records(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    """A list of objects, or one on each line, as a table with a column for each key."""
    rows, records = [], []
    recordings = _lhotse_recordings(path, source)
    for number, record in _numbered(path, source):
        try:
            found = list(_plain(record, recordings))
        except (KeyError, TypeError, AttributeError, IndexError) as error:
            raise AlcurioError(f"{path.name}, row {number} is incomplete: {error}.") from error
        records += found
        rows += [number] * len(found)
    names = list(dict.fromkeys(key for record in records for key in record))
    if not names:
        raise AlcurioError(f"{path.name} has no rows.")
    check_size(path.name, len(records), len(names))
    columns = [_column(name, [record.get(name) for record in records]) for name in names]
    sheet = flat_sheet(path, columns)
    return Sheet(path, sheet.frame, np.array(rows), sheet.notes, is_annotation=True)


def _text(path: Path, source: Source) -> str:
    if path.suffix.lower() != ".gz":
        return read_text(path, source)
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as packed:
            text = packed.read(_MOST_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError) as error:
        raise AlcurioError(f"{path.name} is not gzipped UTF-8 text, or is cut short.") from error
    if len(text) == _MOST_BYTES:
        raise AlcurioError(f"{path.name} unpacks to over 1 GB. Use a part of it.")
    return text


def _parsed(text: str, name: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{name}, line {line + error.lineno - 1}"
        raise AlcurioError(f"{where} is not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise AlcurioError(f"{name} is nested too deeply to be a table.") from error


def _numbered(path: Path, source: Source) -> list[tuple[int, Record]]:
    """The objects, each with its line or its place in the list. NeMo calls its lines .json."""
    text = _text(path, source)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and (lines[0][1].lstrip().startswith("[") or lines[0][1].strip() == "{"):
        document = _parsed(text, path.name, 1)
        records = list(enumerate(document if isinstance(document, list) else [document], 1))
    else:
        records = [(number, _parsed(line, path.name, number)) for number, line in lines]
    if len(records) == 1 and _holds_tables(records[0][1]):
        raise AlcurioError(
            f"{path.name} is one object, not a list of rows. Save it with an object for each "
            'item, as pandas does with orient="records".'
        )
    if odd := [number for number, record in records if not isinstance(record, dict)]:
        raise AlcurioError(f"{path.name}, row {odd[0]} is not an object with names and values.")
    return records


def _holds_tables(record: Any) -> bool:
    """Whether it is rows or columns by name, and has no value of its own as an item would."""
    if not isinstance(record, dict) or label_studio.is_task(record):
        return False
    return all(isinstance(value, dict | list) for value in record.values())


def _plain(record: Record, recordings: dict[str, Record]) -> Iterator[Record]:
    """The rows that one object stands for."""
    if label_studio.is_task(record):
        yield from label_studio.rows_of(record)
    elif "supervisions" in record:  # a Lhotse cut
        for each in record["supervisions"]:
            yield _supervision(each, record.get("recording"), record["start"])
    elif {"recording_id", "start", "duration"} <= record.keys() and "file" not in record:
        yield _supervision(record, recordings.get(record["recording_id"]), 0)
    elif isinstance(audio := record.get("audio"), dict) and "path" in audio:  # Hugging Face's
        yield record | {"audio": audio["path"]}
    else:
        yield record


def _lhotse_recordings(path: Path, source: Source) -> dict[str, Record]:
    """Lhotse keeps the recordings' paths in a manifest of their own, beside the supervisions."""
    other = path.with_name(path.name.replace("supervisions", "recordings"))
    if other == path or not other.is_file():
        return {}
    return {record.get("id", ""): record for _, record in _numbered(other, source)}


def _supervision(record: Record, recording: Record | None, offset: float) -> Record:
    """One of Lhotse's segments, with its file, and its channel in that file counted from 1."""
    channels = np.atleast_1d(record.get("channel", 0)).tolist()
    file, channel = record["recording_id"], channels[0] + 1 if len(channels) == 1 else None
    for each in recording["sources"] if recording else ():
        if each["type"] == "file" and channels[0] in each["channels"]:
            file = each["source"]
            channel = channel and each["channels"].index(channels[0]) + 1
    unwanted = ("recording_id", "channel", "custom", "alignment")
    own = {key: value for key, value in record.items() if key not in unwanted}
    place = {"file": file, "start": record["start"] + offset, "channel": channel}
    return (record.get("custom") or {}) | own | place


def _column(name: str, cells: list[Any]) -> pl.Series:
    """Numbers, vectors of numbers, or text. Anything else is kept as its JSON."""
    given = [cell for cell in cells if cell is not None]
    if all(type(cell) is float or (type(cell) is int and abs(cell) < 2**53) for cell in given):
        return pl.Series(name, cells, dtype=pl.Float64)
    if all(type(c) is list and len(c) > 1 and {*map(type, c)} <= {int, float} for c in given):
        return pl.Series(name, cells, dtype=pl.List(pl.Float64))
    single = (
        cell[0] if type(cell) is list and len(cell) == 1 and type(cell[0]) is not dict else cell
        for cell in cells
    )
    texts = [
        c if c is None or type(c) is str else json.dumps(c, ensure_ascii=False) for c in single
    ]
    return pl.Series(name, texts, dtype=pl.String)

"""Label Studio's exports. Its JSON is first put into the rows that its CSV and JSON-MIN have."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np
import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.names import Role, by_name, words

Row = dict[str, Any]

_SERVED = re.compile(
    r"^(?:https?://[^/]+)?/data/(?:upload/(?:\d+/)?(?:[0-9a-f]{8}-)?|local-files/?\?d=)"
)
_ANSWERS = ("labels", "choices", "text", "rating", "number", "taxonomy")
_SAME = 0.5  # Two annotators' regions that share this much of their whole extent are one turn.


def is_task(record: Row) -> bool:
    return isinstance(record.get("data"), dict) and "annotations" in record


def rows_of(task: Row) -> Iterator[Row]:
    """A row for each annotation that was not skipped. A model's predictions are left out."""
    about = task["data"] | {"id": task.get("id"), "annotator": None, "annotation_id": None}
    annotations = [each for each in task["annotations"] if not each.get("was_cancelled")]
    if not annotations:
        yield about
    for each in annotations:
        who, answers = each.get("completed_by"), defaultdict(list)
        for result in each["result"]:
            if "value" in result:  # Relations between regions have none.
                answers[result["from_name"]].append(result["value"])
        who = who.get("email", who.get("id")) if isinstance(who, dict) else who
        yield about | {"annotator": who, "annotation_id": each.get("id")} | answers


def is_export(headers: list[str]) -> bool:
    return {*map(words, headers[:100])} >= {"annotation id", "annotator"}


def in_plain_columns(sheet: Sheet) -> Sheet:
    """A row for each region, with the recordings' own names and one plain value in each cell."""
    frame = sheet.frame
    worded = [cells for cells in frame if cells.dtype == pl.String and cells.count()]
    files = [cells.name for cells in worded if _SERVED.match(cells.drop_nulls()[0])]
    frame = frame.with_columns(
        pl.Series(name, [cell and unquote(_SERVED.sub("", cell)) for cell in frame[name]])
        for name in files
    )
    nested = [c.name for c in worded if c.str.contains(r'^(?:\[ *[{"]|\{ *")').any()]
    if not nested:
        return replace(sheet, frame=frame, is_annotation=True)
    own = {name: words(name).replace(" ", "_") for name in frame.columns}
    frame = frame.rename({old: new for old, new in own.items() if new in ("id", "annotation_id")})
    rows, numbers = [], []
    for place, row in enumerate(frame.select(map(texts, frame)).iter_rows(named=True)):
        try:
            regions = _regions(row, nested)
        except (ValueError, TypeError, KeyError) as error:
            raise AlcurioError(f"{sheet.place(place)} has a broken region: {error}.") from error
        rows += regions
        numbers += [sheet.rows[place]] * len(regions)
    notes = list(sheet.notes)
    has_regions = any("start" in row for row in rows)
    if moved := _align(rows):
        notes.append(f"{sheet.name}: {moved:,} regions count as another annotator's turn.")
    names = dict.fromkeys(name for row in rows for name in row if name != "id" or not has_regions)
    frame = pl.DataFrame(
        pl.Series(
            name,
            [row.get(name) for row in rows],
            pl.Float64 if name in ("start", "end") else pl.String,
            strict=False,
        )
        for name in names
    )
    return Sheet(
        sheet.path,
        frame.rename(_headers(sheet, nested)),
        np.array(numbers),
        notes,
        is_annotation=True,
    )


def _headers(sheet: Sheet, nested: list[str]) -> dict[str, str]:
    """Headers that state the role, since a form's fields can have any name."""
    roles = {"labels": "label", "choices": "label", "rating": "rating", "number": "rating"}
    return {
        name: f"{role}:{name}"
        for name in nested
        for key, role in roles.items()
        if sheet.frame[name].str.contains(f'"{key}" *:').any()
        and by_name(name).role == Role.FEATURE
    }


def _regions(row: Row, nested: list[str]) -> list[Row]:
    """One annotation as a row for each region, or as one row where it has none."""
    answers = {name: _answers(row[name]) for name in nested}
    regions: dict[tuple[float, float], Row] = {}
    for name, values in answers.items():
        for value in values:
            if isinstance(value, dict) and "start" in value:
                start, end = float(value["start"]), float(value["end"])
                region = regions.setdefault((start, end), {"start": start, "end": end})
                region[name] = _plain(value)
    whole = row | dict.fromkeys(nested)
    for name, values in answers.items():
        rest = [_plain(v) for v in values if not (isinstance(v, dict) and "start" in v)]
        # In CSV, an answer about a region has lost its times, but keeps the regions' order.
        if len(rest) == len(regions) > 1:
            for region, value in zip(regions.values(), rest, strict=True):
                region[name] = value
        elif len(rest) == 1 or (rest and not regions):
            whole[name] = " ".join(rest)
    return [whole | region for region in regions.values()] or [whole]


def _answers(cell: str | None) -> list[Any]:
    if not cell or not re.match(r'\[ *[{"\]]|\{ *"', cell):
        return [cell] if cell else []
    found = json.loads(cell)
    return found if isinstance(found, list) else [found]


def _plain(value: Any) -> str:
    """An answer as text. Several classes for one region make the class "a+b"."""
    if not isinstance(value, dict):
        return "+".join(map(_plain, value)) if isinstance(value, list) else str(value)
    key = next((key for key in _ANSWERS if key in value), "")
    parts = value[key] if isinstance(value.get(key), list) else [value.get(key, "")]
    return " ".join(parts) if key == "text" else "+".join(sorted(map(_plain, parts)))


def _align(rows: list[Row]) -> int:
    """Give a region the times of an earlier annotator's that is much the same. Returns how many."""
    known: dict[str, list[Row]] = defaultdict(list)
    moved = 0
    for row in rows:
        if "start" not in row:
            continue
        task = known[row.get("id", "")]
        others = [other for other in task if other["annotation_id"] != row["annotation_id"]]
        best = max(others, key=lambda other: _likeness(row, other), default=None)
        if best and _likeness(row, best) > _SAME:
            moved += _likeness(row, best) < 1
            row |= {"start": best["start"], "end": best["end"]}
        else:
            task.append(row)
    return moved


def _likeness(a: Row, b: Row) -> float:
    shared = min(a["end"], b["end"]) - max(a["start"], b["start"])
    return shared / (max(a["end"], b["end"]) - min(a["start"], b["start"])) if shared > 0 else 0.0

"""Turns as an audformat database: a header, db.yaml, and a Parquet file for each table."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import polars as pl

from alcurio_gui.project.tier_writers import Turn
from alcurio_gui.readers.annotations.tiers import PREDICTED

_ANSWERS = ("label", "rating", "note")


def write_database(folder: Path, name: str, recordings: dict[str, list[Turn]]) -> None:
    """Write the tables answers, predictions and turns.

    A table may list a stretch of a file only once, so the same stretch on another channel goes
    into further tables: answers.2 and so on.
    """
    parts = defaultdict(list)
    for file, turns in recordings.items():
        seen: Counter[tuple[float, float]] = Counter()
        for start, end, channel, values in turns:
            seen[start, end] += 1
            place = {"file": file, "start": round(start * 1e9), "end": round(end * 1e9)}
            side = {} if channel is None else {"channel": channel + 1}
            parts[seen[start, end]].append(place | side | values)
    schemes: dict[str, Any] = {}
    tables = {}
    for number, rows in parts.items():
        frame = pl.DataFrame(rows, infer_schema_length=None)
        frame = frame.with_columns(pl.col("start", "end").cast(pl.Duration("ns")))
        for table, columns in _tables(frame).items():
            table += f".{number}" if number > 1 else ""
            path = folder / f"db.{table}.parquet"
            frame["file", "start", "end", *columns].write_parquet(path, metadata={"alcurio": table})
            schemes |= {column: {"dtype": _kind(frame[column])} for column in columns}
            described = {column: {"scheme_id": column} for column in columns}
            tables[table] = {"type": "segmented", "columns": described}
    header = {"name": name, "source": "Alcurio", "usage": "other", "languages": []}
    # JSON is also YAML.
    text = json.dumps(header | {"schemes": schemes, "tables": tables}, indent=2, ensure_ascii=False)
    (folder / "db.yaml").write_text(text + "\n", encoding="utf-8")


def _tables(frame: pl.DataFrame) -> dict[str, list[str]]:
    """The columns of each table that has something to say."""
    given = [cells.name for cells in frame if cells.count()]
    tables = {
        "answers": [column for column in given if column in _ANSWERS],
        "predictions": [c for c in given if c == PREDICTED or c.startswith("p_")],
        "turns": [column for column in given if column in ("speaker", "transcript")],
    }
    naming = [column for column in ("id", "channel") if column in given]
    return {name: own + naming for name, own in tables.items() if own or name == "turns"}


def _kind(cells: pl.Series) -> str:
    return "float" if cells.dtype.is_float() else "int" if cells.dtype.is_integer() else "str"

"""Parquet files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.formats.sheet import Sheet, check_size
from alcurio_gui.readers.formats.typed import flat_sheet
from alcurio_gui.readers.source import Source


def read_parquet(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    try:
        scan = pl.scan_parquet(path, glob=False)
        check_size(path.name, scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame, is_own = scan.collect(), "alcurio" in pl.read_parquet_metadata(path)
    except pl.exceptions.PolarsError as error:
        raise AlcurioError(f"{path.name} is damaged, or is not a Parquet file.") from error
    return replace(flat_sheet(path, frame.get_columns()), is_own=is_own)

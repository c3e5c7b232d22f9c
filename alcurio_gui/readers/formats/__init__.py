"""Table files, each read into a `Sheet` of cells."""

from collections.abc import Callable
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers.formats.arff import is_arff, read_arff
from alcurio_gui.readers.formats.delimited import read_delimited
from alcurio_gui.readers.formats.parquet import read_parquet
from alcurio_gui.readers.formats.records import read_records
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.formats.text import naming_failures, refuse_pointer
from alcurio_gui.readers.formats.workbook import read_workbook
from alcurio_gui.readers.source import Source

_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".gz"), read_records),
    ".arff": read_arff,
}
TABLES = (*(suffix for suffix in _READERS if suffix != ".gz"), ".jsonl.gz", ".json.gz")
# Of all that can be opened.
SUFFIXES = (*TABLES, ".npy", ".TextGrid", ".eaf", ".rttm", ".srt", ".vtt")


def read_sheet(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    """Read a table. Columns for which `is_text` holds keep their spelling: 007 stays 007."""
    if not path.is_file():
        raise AlcurioError(f"{path}: no such file or folder.")
    if path.suffix.lower() == ".npy":
        raise AlcurioError(f"{path.name} has no ids, so it can be joined only to another array.")
    if not path.name.lower().endswith(TABLES):
        raise AlcurioError(
            f"{path.name} is not a table or an annotation file ({listing(SUFFIXES, 30)}). "
            "For audio, open its folder."
        )
    refuse_pointer(path)
    reader = _READERS[path.suffix.lower()]
    with naming_failures(path):
        if reader is read_delimited and is_arff(path, source):
            reader = read_arff
        return reader(path, source, is_text).items_only()

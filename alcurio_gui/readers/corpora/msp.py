"""MSP-Podcast, and the corpora that share its label files."""

import re

from alcurio_gui.readers.columns import read_table
from alcurio_gui.readers.joining import join
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table

_LABEL_FILE = re.compile(r"(?i)(?:^|/)labels_(?:con[cs]ensus|detailed)\.csv$")


def read(table: Table, source: Source, files: list[str]) -> bool:
    """Label the recordings; without any, the rated items are the items. False for other folders."""
    paths = [source.path / file for file in files if _LABEL_FILE.search(file)]
    tables = [read_table(path, source, features=False) for path in paths]
    # The corpus's own consensus is joined last, so that it stands against a plain majority.
    tables.sort(key=lambda labels: not labels.all("votes"))
    if tables and table.frame.is_empty():
        table.frame = tables[0].frame[["id", "file"]]
    for other in tables:
        join(table, other)
    table.is_cut = bool(tables)
    return bool(tables)

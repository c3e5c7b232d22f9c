"""Weka's ARFF, as openSMILE writes it."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.formats.delimited import Body
from alcurio_gui.readers.formats.sheet import Sheet, column_names
from alcurio_gui.readers.formats.text import TextFile
from alcurio_gui.readers.source import Source

# The type is not read: openSMILE's class line is often malformed, and the cells say more.
_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")


def is_arff(path: Path, source: Source) -> bool:
    """Whether a text file starts as ARFF does. openSMILE writes it under any name, often .csv."""
    with TextFile.of(path, source).opened() as file:
        first = next((line for line in map(str.strip, file) if line[:1] not in ("", "%")), "")
    return first.lower().startswith("@relation")


def read_arff(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    text = TextFile.of(path, source)
    with text.opened() as file:
        header = list(itertools.takewhile(lambda line: line.strip().lower() != "@data", file))
        lines = list(itertools.islice(file, 8))
    gap = len(list(itertools.takewhile(lambda line: line.strip()[:1] in ("", "%"), lines)))
    names = ["".join(found.groups("")) for found in map(_ATTRIBUTE.match, header) if found]
    if not names or not (sample := lines[gap:]):
        raise AlcurioError(f"{path.name} needs @attribute lines, then @data, then rows.")
    if sample[0].startswith("{"):
        raise AlcurioError(f"{path.name} is a sparse ARFF file. Save it with every value.")
    skip = len(header) + 1 + gap
    quote = '"' if re.search(r'(^|,)\s*"', sample[0]) else "'"
    body = Body(text, skip, ",", quote, column_names(path.name, names))
    return Sheet.below(path, body.read(sample, is_text), skip)

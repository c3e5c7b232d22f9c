"""Weka's ARFF, as openSMILE writes it."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.formats.delimited import Body, opened
from alcurio_gui.readers.formats.sheet import Sheet, column_names
from alcurio_gui.readers.source import Source

# The type is not read: openSMILE's class line is often malformed, and the cells say more.
_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))""")


def read_arff(path: Path, source: Source, is_text: Callable[[str], bool]) -> Sheet:
    with opened(path, source.encoding) as file:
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
    body = Body(path, source.encoding, skip, ",", quote, column_names(path.name, names))
    return Sheet.below(path, body.read(sample, is_text), skip)

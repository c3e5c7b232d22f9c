"""What an import dialog shows of a table before it is read."""

from dataclasses import dataclass

from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.cells import categories, texts
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.names import Guess, Role
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.sheets import without_features
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.tables import combined, open_sheets


@dataclass(frozen=True)
class ColumnPreview:
    header: str
    role: Role
    why: str
    cells: tuple[str, ...]  # the first rows
    classes: tuple[str, ...]  # of a label


@dataclass(frozen=True)
class Preview:
    name: str
    rows: int
    columns: tuple[ColumnPreview, ...]
    notes: tuple[str, ...]


def preview(source: Source, rows: int = 20) -> list[Preview]:
    """The source's table, if it is one, then each joined table, with the roles that reading uses.

    It also works where reading would refuse the cells, though it then finds no recodings.
    """
    sheets = open_sheets(source)
    aside: dict[str, str] = {}
    if not source.path.is_dir():
        try:
            aside = combined(sheets, source).aside
        except AlcurioError:
            if having(sheets[0][1], Role.FEATURE):
                sheets[1:] = [(sheet, without_features(guesses)) for sheet, guesses in sheets[1:]]
    return [_preview(sheet, guesses, aside, rows) for sheet, guesses in sheets]


def _preview(sheet: Sheet, guesses: dict[str, Guess], aside: dict[str, str], rows: int) -> Preview:
    guesses = guesses | {
        header: Guess(Role.IGNORE, aside[header], header)
        for header in having(guesses, Role.FEATURE)
        if header in aside
    }
    labels = {
        h: categories(sheet.frame[h])[0].unique().drop_nulls() for h in having(guesses, Role.LABEL)
    }
    columns = tuple(
        ColumnPreview(
            header,
            guess.role,
            guess.why,
            tuple(cell or "" for cell in texts(cells)),
            tuple(in_order(labels.get(header, ()))),
        )
        for (header, guess), cells in zip(guesses.items(), sheet.frame.head(rows), strict=True)
    )
    return Preview(sheet.name, len(sheet.frame), columns, tuple(sheet.notes))

"""What an import dialog shows of a table before it is read."""

from dataclasses import dataclass
from pathlib import Path

from alcurio_gui.data.targets import in_order
from alcurio_gui.readers.cells import categories, texts
from alcurio_gui.readers.columns import open_sheet
from alcurio_gui.readers.names import Role
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.source import Source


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

    Cells are not checked against their roles, so it also works where reading would refuse them.
    """
    previews: list[Preview] = []
    has_features = source.path.is_dir()
    for path in source.joined if source.path.is_dir() else [source.path, *source.joined]:
        previews.append(_preview(path, source, rows, features=not has_features))
        has_features |= any(column.role == Role.FEATURE for column in previews[-1].columns)
    return previews


def _preview(path: Path, source: Source, rows: int, features: bool) -> Preview:
    sheet, guesses = open_sheet(path, source, features)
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

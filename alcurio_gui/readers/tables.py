"""A source's table and those joined to it, as one table with only true features."""

from pathlib import Path

from alcurio_gui.readers.columns import NO_FEATURES, as_table, open_sheet, without_features
from alcurio_gui.readers.formats.sheet import Sheet
from alcurio_gui.readers.joining import join
from alcurio_gui.readers.leaks import set_leaks_aside
from alcurio_gui.readers.names import Guess, Role, is_measurement, is_metadata
from alcurio_gui.readers.roles import having
from alcurio_gui.readers.source import Source
from alcurio_gui.readers.table import Table

Opened = tuple[Sheet, dict[str, Guess]]

_FEWEST_UNNAMED = 6  # so many columns of numbers are features, whatever they are called


def open_sheets(source: Source) -> list[Opened]:
    """The source's table, unless it is a folder, and then each joined table."""
    if source.path.is_dir():
        return [open_sheet(path, source, features=False) for path in source.joined]
    return [open_sheet(path, source) for path in [source.path, *source.joined]]


def combined(sheets: list[Opened], source: Source) -> Table:
    """Join the tables. Beside their recordings, they keep features only if they have real ones."""
    table = as_table(*sheets[0], source.decimal)
    set_leaks_aside(table)
    for sheet, guesses in sheets[1:]:
        theirs = [guesses[header].name for header in having(guesses, Role.FEATURE)]
        ours = list(table.all("feature"))
        if ours and (_are_features(ours) or not _are_features(theirs)):
            table.aside |= {name: NO_FEATURES for name in theirs if name not in ours}
            guesses = without_features(guesses)
        elif theirs:
            facts = [name for name in ours if is_metadata(name) and name not in table.chosen]
            table.set_aside(dict.fromkeys(facts, NO_FEATURES))
        join(table, as_table(sheet, guesses, source.decimal))
        set_leaks_aside(table)
    names = list(table.all("feature"))
    if not _are_features(names) and has_audio(table, audio_folder(source)):
        is_chosen = any(not is_metadata(name) for name in table.chosen)
        unchosen = [] if is_chosen else [name for name in names if name not in table.chosen]
        table.set_aside(dict.fromkeys(unchosen, NO_FEATURES))
    return table


def lacks_features(table: Table) -> bool:
    """Whether it has none, or only facts such as age that the user wants beside measured ones."""
    return all(name in table.chosen and is_metadata(name) for name in table.all("feature"))


def audio_folder(source: Source) -> Path:
    return Path(source.audio_folder or source.path.parent).expanduser()


def has_audio(table: Table, folder: Path) -> bool:
    if "file" not in table:
        return False
    return any((folder / file).is_file() for file in table.frame["file"].drop_nulls().head(100))


def _are_features(names: list[str]) -> bool:
    """Whether columns of numbers are a set of features, not stray facts in a table of labels."""
    names = [name for name in names[:100] if not is_metadata(name)]
    return len(names) >= _FEWEST_UNNAMED or sum(map(is_measurement, names)) >= 2

"""What the names of sub-folders say, once the user has told what they are."""

import itertools

import polars as pl

from alcurio_gui.data.targets import in_order
from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers.cells import categories
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.names import split_side
from alcurio_gui.readers.table import Table

_LEVELS = {"label": "label:label", "speaker": "speaker", "split": "split", "ignore": ""}


def read_subfolders(table: Table, pattern: str) -> None:
    """Take labels, speakers or a split from the names of sub-folders, as `pattern` says."""
    paths = [file.split("/")[:-1] for file in table.frame["file"]]
    levels = [pl.Series(names, dtype=pl.String) for names in itertools.zip_longest(*paths)]
    # A folder that holds everything, such as wav/, says nothing about any item.
    levels = list(itertools.dropwhile(lambda level: level.n_unique() == 1, levels))
    if pattern == "ask":
        is_split = bool(levels) and all(map(split_side, levels[0].unique().drop_nulls()))
        is_split = is_split and levels[0].drop_nulls().n_unique() > 1
        others = levels[1:] if is_split else levels
        if not table.has_target and any(level.drop_nulls().n_unique() > 1 for level in others):
            raise _subfolder_question(table, others, is_split)
        if not is_split or "split" in table:
            return
        table.note("took the split from the sub-folders' names.")
        pattern = "split"
    roles = pattern.lower().split("/")
    if not set(roles) <= set(_LEVELS):
        raise AlcurioError(
            f'subfolders takes {listing(_LEVELS)}, or several with "/", not "{pattern}".'
        )
    if len(roles) > len(levels) and pattern != "ignore":
        raise AlcurioError(f'{table.name} has too few levels of sub-folders for "{pattern}".')
    for role, level in zip(roles, levels, strict=False):
        names = categories(level)[0]
        if role == "split":
            if unknown := [name for name in names.unique().drop_nulls() if not split_side(name)]:
                raise AlcurioError(f'The sub-folder "{min(unknown)}" is not train, dev or test.')
            names = pl.Series([name and split_side(name) for name in names], dtype=pl.String)
        if column := _LEVELS[role]:
            table.put(names.alias(column))


def _subfolder_question(table: Table, levels: list[pl.Series], is_split: bool) -> NeedsChoice:
    """`levels` are those below the split, if there is one. The last choice adds no labels."""
    names = [listing(in_order(level.unique().drop_nulls()), 4) for level in levels]
    choices = {"label": f"classes: {names[0]}", "speaker": f"speakers: {names[0]}"}
    if len(levels) > 1:
        choices |= {
            "speaker/label": f"{names[0]}, then classes: {names[1]}",
            "label/speaker": f"classes: {names[0]}, then speakers: {names[1]}",
            "ignore/" * (len(levels) - 1) + "label": f"classes: {names[-1]}",
        }
    question = f"{table.name} has sub-folders. What do their names stand for?"
    choices["ignore"] = "nothing"
    if is_split:
        choices = {f"split/{roles}": f"the split, then {what}" for roles, what in choices.items()}
    return NeedsChoice("subfolders", question, choices)

"""Reading any source: a toy, the demo, a table or a folder."""

import os
from dataclasses import replace
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.painted import painted
from alcurio_gui.data.targets import with_merged_classes, with_scales
from alcurio_gui.data.toys import Toy
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, progress_bar, unwatched
from alcurio_gui.readers.source import Source
from alcurio_gui.settings import split_spec


def load(data: Any, y: Any = None, *, sample: int = 0, **options: Any) -> Dataset:
    """Read toy, demo, a table, a folder, a data frame, or an array of shape (items, features).

    `y` has a class or a rating for each row of a frame or an array, or is a frame of several.
    `options` are the command line's, such as `role`. With `sample`, only about so many clips of a
    large folder without labels are measured. A project made from them measures the rest later.
    """
    is_named = isinstance(data, str | os.PathLike)
    source = Source.from_settings({"data": os.fspath(data) if is_named else "", **options}, "load")
    with progress_bar() as progress:
        if is_named and (y is None or isinstance(y, str | os.PathLike)):
            joined = () if y is None else (os.fspath(y),)
            return read_source(source.but(join=(*source.join, *joined)), progress, sample=sample)
        from alcurio_gui.readers.formats.arrays import NPY, read_npy
        from alcurio_gui.readers.memory import read_memory

        if is_named and source.path.suffix.lower() != NPY:
            raise AlcurioError("y goes with a data frame or an array. With a file, name its table.")
        dataset = read_memory(read_npy(source.path) if is_named else data, y, source, progress)
        return _with_targets(dataset, source)


def read_source(
    source: Source, progress: Progress = unwatched, jobs: int | None = None, **how: Any
) -> Dataset:
    """Read a source, measuring audio on `jobs` cores. `how` has the other fields of `Measuring`.

    Raises `NeedsChoice` to ask the user.
    """
    origin = {"data": source.data, **source.absolute().unusual()}
    dataset = replace(_read(source, progress, jobs=jobs, **how), origin=origin)
    return _with_targets(dataset, source)


def _with_targets(dataset: Dataset, source: Source) -> Dataset:
    return with_scales(with_merged_classes(dataset, source.merge), source.scale)


def _read(source: Source, progress: Progress, **how: Any) -> Dataset:
    # Each reader is imported on use, so that the window opens without waiting for polars.
    if source.is_toy:
        return Toy.from_settings(split_spec(source.data)[1], "toy").dataset()
    if source.data == "painted":
        return painted(source.paint)
    if source.data == "demo":
        from alcurio_gui.data.demo import demo

        return demo()
    from alcurio_gui.readers.reading import read_path
    from alcurio_gui.readers.recordings import Measuring
    from alcurio_gui.readers.speakers import with_named_groups

    return with_named_groups(read_path(source, progress, Measuring(**how)), source)

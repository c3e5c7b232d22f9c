"""Reading any source: a toy, the demo, a table or a folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.painted import painted
from alcurio_gui.data.targets import with_merged_classes, with_scales
from alcurio_gui.data.toys import Toy
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.readers.source import Source
from alcurio_gui.settings import split_spec


def load(data: str | Path, **options: Any) -> Dataset:
    """Read toy, demo, a table or a folder. `options` are the command line's, such as `role`."""
    return read_source(Source.from_settings({"data": str(data), **options}, "load"))


def read_source(
    source: Source, progress: Progress = unwatched, jobs: int | None = None, scheduler: str = ""
) -> Dataset:
    """Read a source, measuring audio on `jobs` cores or on a Dask `scheduler`'s workers.

    Raises `NeedsChoice` to ask the user.
    """
    origin = {"data": source.data, **source.absolute().unusual()}
    dataset = replace(_read(source, progress, jobs, scheduler), origin=origin)
    return with_scales(with_merged_classes(dataset, source.merge), source.scale)


def _read(source: Source, progress: Progress, jobs: int | None, scheduler: str) -> Dataset:
    # Each reader is imported on use, so that the window opens without waiting for polars.
    if source.is_toy:
        return Toy.from_settings(split_spec(source.data)[1], "toy").dataset()
    if source.data == "painted":
        return painted(source.paint)
    if source.data == "demo":
        from alcurio_gui.data.demo import demo

        return demo()
    from alcurio_gui.readers.reading import read_path
    from alcurio_gui.readers.speakers import with_named_groups

    return with_named_groups(read_path(source, progress, jobs, scheduler), source)

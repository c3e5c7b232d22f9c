"""Checks on what a script passes, so that a mistake is named where it is made."""

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.loading import load
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup


def as_dataset(data: object) -> Dataset:
    """A data set, or whatever `load` makes one from."""
    return data if isinstance(data, Dataset) else load(data)


def as_setup(setup: object) -> Setup:
    if not isinstance(setup, Setup):
        raise AlcurioError(f'Make a set-up with Setup.of(strategy="curiosity"), not {setup!r}.')
    return setup


def source_of(dataset: Dataset) -> Source:
    """What a set-up must name for the window and its captions to know the data as this."""
    return Source(dataset.name).taking(dataset.origin)

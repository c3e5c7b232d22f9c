import numpy as np
import pytest
import soundfile

from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.speech import extraction
from alcurio_gui.speech.audio import ClipError, read


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return str(path)

    return write


@pytest.fixture
def table(write):
    """Reads a text as calls.csv."""
    return lambda text, **settings: read_source(Source(write("calls.csv", text), **settings))


@pytest.fixture
def record(tmp_path):
    """Writes a recording with a channel per pattern. Each # in a pattern is 0.5 s of a tone."""

    def record(name, *patterns):
        time = np.arange(4_000) / 8_000
        channels = [
            np.concatenate([0.3 * np.sin(2 * np.pi * 150 * time) * (c == "#") for c in pattern])
            for pattern in patterns or ["#"]
        ]
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / name, np.column_stack(channels), 8_000)

    return record


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Reads the test's folder. Its one feature is each clip's seconds of tone, which shows what
    was cut, and spares the workers' start."""

    def extract(clips, feature_set, jobs, progress, scheduler, **_):
        values, problems = np.full((len(clips), 1), np.nan), {}
        for row, clip in enumerate(clips):
            try:
                samples, rate = read(clip)
                values[row] = round(np.square(samples).sum() / rate / 0.045, 2)
            except ClipError as error:
                problems[clip] = error.reason
        return extraction.Extracted(("tone",), values, problems, ~np.isnan(values[:, 0]))

    monkeypatch.setattr(extraction, "extract", extract)
    return lambda **settings: read_source(Source(str(tmp_path), **settings))


@pytest.fixture
def said():
    """Each item's class by name, or "" where it has none."""

    def said(data, target=None):
        labels = data.labels[target or data.targets[0]]
        return [[*labels.classes, ""][code] for code in labels.codes]

    return said

import os

import numpy as np
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from alcurio_gui.sampling import catalogue
from alcurio_gui.speech import extraction, sets, voice_weights
from alcurio_gui.speech.audio import ClipError
from tests.problems import REAL_DATA

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PULSE_SERVER"] = f"unix:{os.devnull}"  # Tests must not be heard on the real speakers.
# Each test gets an empty cache, but all share one download of the voice detector.
os.environ[voice_weights.LOCAL_FOLDER] = str(voice_weights.folder())

threadpool_limits(1)  # The tests already run side by side.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip(f"needs real speech in {REAL_DATA}, or in the folder ALCURIO_TEST_DATA")
    return REAL_DATA


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ALCURIO_DATA", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("ALCURIO_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def no_plugins_left_over():
    yield
    catalogue.plugins.clear()
    catalogue.strategies.cache_clear()


@pytest.fixture
def measured_here(monkeypatch):
    """Spares the workers' start."""

    def extract(clips, name, *_, **__):
        names, problems = sets.extractor(name).names, {}
        values = np.full((len(clips), len(names)), np.nan, np.float32)
        for row, clip in enumerate(clips):
            try:
                values[row] = sets.features(clip, name)
            except ClipError as error:
                problems[clip] = error.reason
        return extraction.Extracted(names, values, problems, ~np.isnan(values[:, 0]))

    monkeypatch.setattr(extraction, "extract", extract)

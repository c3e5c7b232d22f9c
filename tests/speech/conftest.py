import pytest
import soundfile

from alcurio_gui.paths import cache_folder
from alcurio_gui.speech import weights
from alcurio_gui.speech.audio import RATE

# Read before each test gets an empty cache, so that all tests and runs share one download.
USERS_CACHE = cache_folder()


@pytest.fixture
def save(tmp_path):
    def save(samples, name="clip.wav", rate=RATE, **options):
        soundfile.write(tmp_path / name, samples, rate, **options)
        return tmp_path / name

    return save


@pytest.fixture
def real_encoder(monkeypatch):
    """Makes `--set whisper` ready, here and in workers. The first use ever downloads it."""
    with monkeypatch.context() as patch:
        patch.setenv("ALCURIO_CACHE", str(USERS_CACHE))
        weights.download()
        folder = weights.folder()
    monkeypatch.setenv(weights.LOCAL_FOLDER, str(folder))

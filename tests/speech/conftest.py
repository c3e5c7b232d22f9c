import pytest
import soundfile

from alcurio_gui.speech.audio import RATE


@pytest.fixture
def save(tmp_path):
    def save(samples, name="clip.wav", rate=RATE, **options):
        soundfile.write(tmp_path / name, samples, rate, **options)
        return tmp_path / name

    return save

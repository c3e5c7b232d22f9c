import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import resample_poly

from alcurio_gui.speech import audio
from alcurio_gui.speech.audio import RATE, Clip, ClipError
from tests.speech.sounds import noise, voice

FORMATS = {
    "pcm.wav": {},
    "float.wav": {"subtype": "FLOAT"},
    "ulaw.wav": {"subtype": "ULAW"},
    "gsm.wav": {"subtype": "GSM610"},
    "a.aiff": {},
    "a.au": {},
    "a.caf": {},
    "a.flac": {},
    "a.mp3": {},
    "a.ogg": {},
    "a.opus": {"format": "OGG", "subtype": "OPUS"},
    "a.rf64": {},
    "a.sph": {"format": "NIST"},
    "a.w64": {},
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_part_of_any_format_is_the_right_part(save, name):
    sound = voice((100, 300), 3)
    path = save(sound, name, **FORMATS[name])
    samples, rate = audio.read(Clip(path, 1.25, 2))
    assert path.suffix in audio.SUFFIXES
    assert rate == RATE
    for part in (slice(None), slice(400)):
        assert np.corrcoef(samples[part], sound[20_000:32_000][part])[0, 1] > 0.95


@pytest.mark.parametrize("name", FORMATS)
def test_pieces_join_up_to_the_whole(save, name):
    clip = Clip(save(voice((100, 300), 3), name, **FORMATS[name]))
    pieces = [samples for samples, _ in audio.pieces(clip, 0.45)]
    assert len(pieces) == 7
    assert np.ptp([len(piece) for piece in pieces]) <= 1
    np.testing.assert_allclose(np.concatenate(pieces), audio.read(clip)[0], atol=1e-4)


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_short_is_refused(save, name):
    path = save(noise(8), name, **FORMATS[name])
    os.truncate(path, path.stat().st_size * 6 // 10)
    with pytest.raises(ClipError, match=r"truncated|malformed"):
        audio.read(Clip(path))


def test_the_surviving_part_of_a_truncated_file_can_be_read(save):
    path = save(noise(2))
    os.truncate(path, path.stat().st_size // 2)
    assert len(audio.read(Clip(path, 0, 0.5))[0]) == RATE // 2


def test_a_wav_file_written_to_a_pipe_is_not_taken_for_truncated(save):
    path = save(noise())
    whole = path.read_bytes()
    path.write_bytes(whole[:40] + b"\xff\xff\xff\x7f" + whole[44:])
    assert len(audio.read(Clip(path))[0]) == RATE


def test_channels_are_chosen_or_mixed(save):
    left, right = voice(), noise()
    path = save(np.column_stack([left, right]), rate=8000, subtype="FLOAT")
    assert audio.probe(path) == (2, 2, 8000)
    for channel, expected in [(0, left), (1, right), (None, (left + right) / 2)]:
        np.testing.assert_allclose(audio.read(Clip(path, channel=channel))[0], expected, atol=1e-7)


@pytest.mark.parametrize("rate", [8000, 11025, 48000])
def test_resampling_equals_scipys(rate):
    sound = noise(rate=rate)
    expected = resample_poly(sound, RATE, rate)
    np.testing.assert_allclose(audio.resample(sound, rate), expected, atol=1e-6)


def test_an_end_beyond_the_recording_means_its_end(save):
    assert len(audio.read(Clip(save(noise()), 0.5, 9))[0]) == RATE // 2


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        ({"channel": 1}, "no channel 2 (it has 1)"),
        ({"start": 2}, "starts outside the recording"),
        ({"start": -1}, "starts outside the recording"),
        ({"start": 0.5, "end": 0.2}, "ends before it starts"),
    ],
)
def test_a_part_that_is_not_there_is_refused_by_name(save, part, reason):
    path = save(noise())
    with pytest.raises(ClipError) as refused:
        audio.read(Clip(path, **part))
    assert str(refused.value) == f"{path}: {reason}."


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8_can_be_read(save):
    path = save(noise())
    assert audio.probe(path.rename(path.with_name(os.fsdecode(b"\xc4rger.wav")))).duration == 1


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, alcurio_gui.speech.extraction, alcurio_gui.speech.turns; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"av", "soundfile", "scipy", "loky"} & set(loaded)

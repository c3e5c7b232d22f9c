"""What phones, browsers, meeting software and pipes write, against a plain decoding of it all."""

import functools
import gc
import io
import os
import struct
import sys
from fractions import Fraction

import av
import numpy as np
import psutil
import pytest
import soundfile

from alcurio_gui.speech import audio, ffmpeg, packets
from alcurio_gui.speech.audio import RATE, Clip, ClipError
from tests.speech.sounds import noise, voice

SECONDS = 12
EXACT_AAC = {"aac_pns": "0", "aac_coder": "fast"}  # Noise substitution is random.


class Pipe:
    """A muxer cannot go back into this to write a length."""

    def __init__(self, buffer):
        self.write = buffer.write


@functools.cache
def sound(rate, seconds=SECONDS):
    # It ends louder than it starts, which misleads a guess from the first frames' bit rate.
    return voice((100, 300), seconds, rate) * np.linspace(0.2, 1, seconds * rate, dtype="f")


def encode(form, codec, rate=RATE, *, piped=False, video=False, shift=None, tuning=None, **options):
    """A file's bytes. `shift` moves a packet's time, from seconds to seconds."""
    buffer = io.BytesIO()
    with av.open(Pipe(buffer) if piped else buffer, "w", form, options) as file:
        tuning = (EXACT_AAC if codec == "aac" else {}) if tuning is None else tuning
        stream = file.add_stream(codec, rate, tuning, layout="mono", bit_rate=32_000)
        if video:
            film = file.add_stream("mpeg4", 2, width=16, height=16, gop_size=100)
            for _ in range(2 * SECONDS + 4):  # The pictures outlast the sound.
                file.mux(film.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), "u1"))))
        frame = av.AudioFrame.from_ndarray(sound(rate)[None], "flt", "mono")
        frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if shift:
                moved = shift(float(packet.pts * packet.time_base))
                packet.pts = packet.dts = round(moved / packet.time_base)
            file.mux(packet)
    return buffer.getvalue()


def gap(time):
    return time + 0.73 if time > 6 else time


def fragments():
    """As Safari records."""
    return encode("mp4", "aac", movflags="frag_keyframe+empty_moov", frag_duration="2000000")


def lame():
    """An MP3 file whose header gives its length, delay and padding."""
    soundfile.write(buffer := io.BytesIO(), sound(RATE), RATE, format="MP3")
    return buffer.getvalue()


MAKERS = {
    "memo.m4a": lambda: encode("ipod", "aac"),
    "trimmed.m4a": lambda: encode("ipod", "aac", shift=lambda time: time - 0.1),
    "gap.m4a": lambda: encode("ipod", "aac", shift=gap),
    "lossless.m4a": lambda: encode("ipod", "alac"),
    "fragments.mp4": fragments,
    "meeting.mp4": lambda: encode("mp4", "aac", video=True),
    "camera.mov": lambda: encode("mov", "pcm_s16le", video=True),
    "phone.3gp": lambda: encode("3gp", "aac", 8000),
    "screen.mkv": lambda: encode("matroska", "aac", 22_050, video=True),
    "bare.aac": lambda: encode("adts", "aac"),
    "browser.webm": lambda: encode("webm", "libopus", piped=True, live="1"),
    "muted.webm": lambda: encode("webm", "libopus", piped=True, shift=gap),
    "remuxed.opus": lambda: encode("ogg", "libopus", shift=gap),
    "dictation.wma": lambda: encode("asf", "wmav2", 44_100),
    "header.mp3": lame,
    "piped.mp3": lambda: encode("mp3", "libmp3lame", piped=True, tuning={"abr": "1"}),
    "piped.flac": lambda: encode("flac", "flac", piped=True),
}


@functools.cache
def content(name):
    return MAKERS[name]()


@pytest.fixture
def made(tmp_path):
    def made(name, data=None):
        (tmp_path / name).write_bytes(content(name) if data is None else data)
        return tmp_path / name

    return made


def decoded(path):
    """The twin: every frame from the start, with no seeking."""
    with av.open(str(path)) as file:
        as_floats = av.AudioResampler("flt")
        frames = [out for frame in file.decode(audio=0) for out in as_floats.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


@pytest.mark.parametrize("name", MAKERS)
def test_the_whole_and_any_part_equal_a_plain_decoding(made, name):
    path = made(name)
    whole, rate = decoded(path)
    assert path.suffix in audio.SUFFIXES
    assert len(whole) / rate == pytest.approx(SECONDS, abs=0.2)
    assert audio.probe(path) == (len(whole) / rate, 1, rate)
    pieces = [samples for samples, _ in audio.pieces(Clip(path), 5)]
    np.testing.assert_array_equal(np.concatenate(pieces), whole)
    for first in [*np.random.default_rng(0).integers(len(whole), size=8), 0, len(whole) - 99]:
        part, _ = audio.read(Clip(path, first / rate, first / rate + 0.5))
        # Being one sample out would make a difference of over 0.01.
        np.testing.assert_allclose(part, whole[first : first + rate // 2], atol=1e-3)


@pytest.mark.parametrize(
    ("name", "skipped"), [("memo.m4a", 0), ("header.mp3", 0), ("trimmed.m4a", 1600)]
)
def test_the_encoders_delay_and_what_an_edit_list_hides_are_left_out(made, name, skipped):
    part, _ = audio.read(Clip(made(name), 7, 7.5))
    nearby = sound(RATE)[7 * RATE - 3000 : 7 * RATE + len(part) + 3000]
    assert np.correlate(nearby, part).argmax() - 3000 == skipped


def test_a_clip_of_aac_is_the_same_whatever_was_read_before(made):
    path = made("noisy.m4a", encode("ipod", "aac", tuning={"aac_pns": "1"}))
    first, _, again = (audio.read(Clip(path, start, start + 1))[0] for start in (8, 3, 8))
    np.testing.assert_array_equal(first, again)


def test_amr_is_read(made):
    frames = (b"\x3c" + np.random.default_rng(k).bytes(31) for k in range(200))
    assert audio.probe(made("call.amr", b"#!AMR\n" + b"".join(frames))) == (4, 1, 8000)


@pytest.mark.parametrize(("name", "called"), [("browser.webm", "a.wav"), ("memo.m4a", "a.mp3")])
def test_the_content_counts_and_not_the_suffix(made, name, called):
    assert audio.probe(made(called, content(name))) == audio.probe(made(name))


@pytest.mark.parametrize(("riff", "data"), [(0, 0), (36, 0), (8036, 8000)])
def test_a_wav_file_whose_header_was_never_finished_is_read_whole(save, made, riff, data):
    whole = bytearray((path := save(noise())).read_bytes())
    whole[4:8], whole[40:44] = riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    np.testing.assert_array_equal(
        audio.read(Clip(made("a.wav", whole)))[0], audio.read(Clip(path))[0]
    )


@pytest.mark.parametrize("tag", [b"TAG" + bytes(125), b"ID3\3" + bytes(9000), bytes(500)], ids=len)
def test_tags_and_padding_are_neither_sound_nor_damage(save, made, tag):
    for path in save(noise()), made("header.mp3"):
        tagged = made(f"tagged{path.suffix}", path.read_bytes() + tag)
        found, plain = (audio.read(Clip(each))[0] for each in (tagged, path))
        np.testing.assert_array_equal(found[: len(plain)], plain)
        # A large tag makes FFmpeg doubt an MP3 header, and keep the encoder's last silent frames.
        assert len(found) - len(plain) <= (1152 if path.suffix == ".mp3" else 0)


@pytest.mark.parametrize("suffix", [".mp3", ".ogg"])
def test_files_joined_end_to_end_are_read_whole(save, made, suffix):
    both = b"".join(save(voice(hertz, 2), f"a{suffix}").read_bytes() for hertz in (100, 200))
    assert len(audio.read(Clip(made(f"both{suffix}", both)))[0]) / RATE == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("name", [name for name in MAKERS if name != "piped.mp3"])
def test_a_file_cut_short_is_refused(made, name):
    path = made(name, content(name)[: len(content(name)) * 6 // 10])
    with pytest.raises(ClipError, match="truncated"):
        audio.read(Clip(path))


@pytest.mark.parametrize("filling", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "junk"])
@pytest.mark.parametrize(
    "name", ["memo.m4a", "bare.aac", "browser.webm", "piped.mp3", "piped.flac", "dictation.wma"]
)
def test_a_hole_is_reported_and_the_sound_before_it_can_be_read(made, name, filling):
    whole = bytearray(content(name))
    middle = len(whole) // 2
    whole[middle : middle + 7000] = filling(7000)
    path = made(name, whole)
    with pytest.raises(ClipError, match="damaged"):
        audio.read(Clip(path))
    samples, rate = audio.read(Clip(path, 2, 3))
    assert len(samples) == rate


def test_a_webm_file_is_judged_by_its_structure_and_not_by_its_stated_duration(made):
    whole = encode("webm", "libopus")
    at = whole.index(b"\x44\x89\x88") + 3  # the duration, in milliseconds
    longer = made("a.webm", whole[:at] + struct.pack(">d", 14_000) + whole[at + 8 :])
    assert len(audio.read(Clip(longer))[0]) / 48_000 == pytest.approx(SECONDS, abs=0.02)
    last_cluster = whole.rindex(b"\x1f\x43\xb6\x75")
    with pytest.raises(ClipError, match="truncated"):
        audio.read(Clip(made("b.webm", whole[:last_cluster])))


def test_a_film_without_sound_says_so(tmp_path):
    with av.open(str(path := tmp_path / "a.mp4"), "w") as file:
        film = file.add_stream("mpeg4", 2, width=16, height=16)
        file.mux(film.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), "u1"))))
    with pytest.raises(ClipError, match="no sound track"):
        audio.probe(path)


def test_a_playlist_is_not_followed(made):
    made("memo.m4a")
    with pytest.raises(ClipError, match="unreadable"):
        audio.probe(made("list.m4a", b"ffconcat version 1.0\nfile memo.m4a\n"))


@pytest.fixture
def work(monkeypatch):
    """How many times a file was opened, and how many packets were decoded."""
    counts = {"__init__": 0, "decode": 0}

    def counted(name, method):
        def call(*arguments):
            counts[name] += 1
            return method(*arguments)

        return call

    for name in counts:
        monkeypatch.setattr(packets.Track, name, counted(name, getattr(packets.Track, name)))
    return counts


@pytest.mark.parametrize("name", ["memo.m4a", "screen.mkv", "browser.webm", "piped.mp3"])
def test_many_turns_open_and_scan_a_recording_once(made, work, name):
    path = made(name)
    for start in np.linspace(11, 3, 20):
        audio.read(Clip(path, start, start + 0.1))
    assert work["__init__"] == 1
    assert work["decode"] < (SECONDS + 20 * 2.5) * 50


def test_a_long_recording_is_not_scanned_again_by_another_process(made, work, monkeypatch):
    monkeypatch.setattr(ffmpeg, "_LONG", 5)
    found = audio.probe(path := made("browser.webm"))
    ffmpeg._known.clear()
    work["decode"] = 0
    assert audio.probe(path) == found
    assert work["decode"] == 0


def test_a_changed_recording_is_scanned_again_and_none_is_left_open(made):
    audio.read(Clip(path := made("piped.mp3"), 5, 6))
    assert str(path) not in [file.path for file in psutil.Process().open_files()]
    os.truncate(path, path.stat().st_size // 2)
    assert audio.probe(path).duration < 8


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="None is immortal")
def test_decoding_does_not_use_up_the_references_to_none(made):
    path = made("memo.m4a")
    gc.collect()
    before = sys.getrefcount(None)
    for _ in range(5):
        decoded(path)
    assert sys.getrefcount(None) > before - 100  # PyAV 19.2 loses two for each frame.

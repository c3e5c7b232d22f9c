import numpy as np
import pytest
import requests

from alcurio_gui import load
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import audio, voice_weights
from alcurio_gui.speech.audio import RATE, Clip, ClipError
from alcurio_gui.speech.turns import MARGIN, by_silence, by_voice
from tests import calls
from tests.labelling import tone
from tests.speech.sounds import noise, silence, voice


def call(spans, seconds, rate=RATE, hiss=0.0):
    sound = noise(seconds, hiss, rate)
    for start, end in spans:
        burst = voice(seconds=end - start, rate=rate)
        sound[round(start * rate) :][: len(burst)] += burst
    return sound


def spans(clips):
    return np.array([(clip.start + MARGIN, clip.end - MARGIN) for clip in clips])


@pytest.mark.parametrize(("rate", "hiss"), [(8000, 0.0), (11025, 0.001), (16000, 0.015)])
def test_turns_are_found_where_they_were_put(save, rate, hiss):
    put = [(1, 2.5), (3.2, 4), (33, 36), (97.5, 98.5)]  # the third lies across two pieces
    found = by_silence(save(call(put, 100, rate, hiss), rate=rate))
    np.testing.assert_allclose(spans(found), put, atol=0.03)


def test_a_short_pause_does_not_end_a_turn_and_a_click_is_none(save):
    path = save(call([(1, 2), (2.3, 3), (5, 5.05)], 6))
    np.testing.assert_allclose(spans(by_silence(path)), [(1, 3)], atol=0.03)
    first, second = by_silence(path, pause=0.2)
    assert first.end <= second.start


def test_each_channel_has_its_own_turns_despite_crosstalk(save):
    agent, caller = call([(1, 2)], 6), call([(3, 5)], 6)
    path = save(np.column_stack([agent + caller / 100, caller + agent / 100]))
    for channel, expected in enumerate([(1, 2), (3, 5)]):
        (turn,) = by_silence(path, channel)
        assert turn.channel == channel
        np.testing.assert_allclose(spans([turn]), [expected], atol=0.03)


def test_a_muted_stretch_does_not_make_the_hiss_a_turn(save):
    sound = np.concatenate([silence(5), call([(2, 3)], 5, hiss=0.01)])
    np.testing.assert_allclose(spans(by_silence(save(sound))), [(7, 8)], atol=0.03)


@pytest.mark.parametrize("sound", [silence(0), silence(3), noise(3)])
def test_silence_and_steady_noise_have_no_turns(save, sound):
    assert by_silence(save(sound)) == []


def test_progress_counts_seconds_to_the_end(save):
    told = []
    by_silence(save(silence(90)), progress=lambda *said: told.append(said[1:]))
    assert told == [(30, 90), (60, 90), (90, 90)]


def test_real_sentences_between_pauses_come_back_one_each(real_data, save):
    paths = sorted((real_data / "emodb" / "wav").glob("*a0[12]*.wav"))[::3]
    sentences = [audio.read(Clip(path))[0] for path in paths]
    sound = np.concatenate([part for each in sentences for part in (each, silence())])
    found = by_silence(save(sound + noise(len(sound) / RATE, 0.003)))
    lengths = [turn.end - turn.start for turn in found]
    np.testing.assert_allclose(lengths, [len(each) / RATE for each in sentences], atol=0.4)


def assert_found(found, said):
    assert [turn.channel for turn in found] == [turn[0] for turn in said]
    np.testing.assert_allclose(spans(found), [turn[1:3] for turn in said], atol=0.35)


@pytest.mark.parametrize(
    ("leak", "delay", "gains"), [(0, 0, (1, 1)), (0.1, 0, (1, 0.15)), (0.25, 800, (1, 1))]
)
def test_crosstalk_is_no_turn_however_late_or_unevenly_recorded(save, leak, delay, gains):
    sound, said = calls.call()
    heard = (sound + leak * np.roll(sound[:, ::-1], delay, axis=0)) * gains
    assert_found(by_voice(save(heard, rate=calls.RATE), [0, 1]), said)


def test_a_side_that_never_speaks_has_no_turns(save):
    sound, said = calls.call()
    heard = np.column_stack([sound[:, 0], sound[:, 0] / 10])
    assert_found(by_voice(save(heard, rate=calls.RATE), [0, 1]), said[::2])


def test_two_who_speak_at_once_both_have_a_turn(save):
    sound, said = calls.call()
    sound[:, 1] = np.roll(sound[:, 1], round(-3.5 * calls.RATE))
    said = [(side, start - 3.5 * side, end - 3.5 * side) for side, start, end, _ in said]
    assert_found(by_voice(save(sound + sound[:, ::-1] / 10, rate=calls.RATE), [0, 1]), said)


def test_one_sound_on_both_channels_is_not_taken_for_crosstalk(save):
    sound, said = calls.call()
    path = save(sound[:, [0, 0]], rate=calls.RATE)
    assert_found(by_voice(path, [1]), [(1, *turn[1:]) for turn in said[::2]])
    assert_found(by_voice(path), [(None, *turn[1:]) for turn in said[::2]])


def test_tones_noise_and_silence_have_no_voice(save):
    time = np.arange(RATE // 2) / RATE
    tune = [0.2 * np.sin(2 * np.pi * 220 * 2 ** (k / 12) * time) for k in (0, 4, 7, 12, 7, 4)]
    assert by_voice(save(np.concatenate([*tune, silence(), noise(), silence()]))) == []
    assert by_voice(save(np.zeros((0, 2))), [0, 1]) == []
    with pytest.raises(ClipError, match="no channel 3"):
        by_voice(save(np.zeros((RATE, 2))), [2])


def test_the_turns_of_real_calls_are_found_through_crosstalk(real_data, save):
    from tests.benchmarks import turns

    found, spoken, false, made = sum(
        turns.tally(by_voice(save(turns.with_crosstalk(sound), rate=turns.RATE), [0, 1]), truth)
        for sound, truth in turns.calls(real_data / "harper-valley")
    )
    assert found >= 0.9 * spoken
    assert false <= 0.1 * made


def test_a_voice_detector_that_cannot_be_had_says_what_to_do(save, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise requests.ConnectionError

    monkeypatch.setenv(voice_weights.LOCAL_FOLDER, str(tmp_path))
    monkeypatch.setattr(requests, "get", refuse)
    (tmp_path / voice_weights.PACKAGE).write_bytes(b"cut short")
    with pytest.raises(AlcurioError, match=r"could not be downloaded.*--unit silence"):
        by_voice(save(np.zeros(16_000)))


def test_a_failed_download_is_not_taken_for_a_recording_without_speech(tmp_path, monkeypatch):
    def offline(_):
        raise AlcurioError("The voice detector could not be downloaded.")

    monkeypatch.setattr(voice_weights, "fetch", offline)
    tone(tmp_path / "listed.wav", 200, seconds=2)
    tone(tmp_path / "unlisted.wav", 200, seconds=31)
    (tmp_path / "turns.csv").write_text("file,start,end\nlisted.wav,0.5,1.5\nunlisted.wav,,\n")
    with pytest.raises(AlcurioError, match="could not be downloaded"):
        load(tmp_path)

import os
import pickle

import pytest
import soundfile

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from tests.calls import RATE, call


def test_nested_files_are_found_and_bad_ones_are_listed(folder, record, write):
    record("wav/10.wav")
    record("wav/9.FLAC", "##")
    write("wav/broken.wav", "no sound")
    write("wav/._9.wav", "a Mac's leftovers")
    write("wav/memo.dss", "a dictation machine's own format")
    data = folder()
    assert (list(data.ids), data.features.tolist()) == (["wav/9.FLAC", "wav/10.wav"], [[1], [0.5]])
    assert data.audio.clip(0).path.is_file()
    assert ["memo.dss" in data.notes[0], "broken.wav" in data.notes[1]] == [True, True]
    assert len(data.notes) == 2


def test_a_folder_without_a_usable_clip_says_why(folder, write):
    write("a.csv", "f\n1\n")
    with pytest.raises(AlcurioError, match=r"no audio.*open that: a\.csv"):
        folder()
    write("a.wav", "no sound")
    with pytest.raises(AlcurioError, match=r"no clip that can be used\. unreadable"):
        folder()


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_a_link_back_up_the_tree_adds_nothing(folder, record, tmp_path):
    record("wav/a.wav")
    (tmp_path / "wav/up").symlink_to(tmp_path)
    assert len(folder()) == 1


def test_subfolders_are_classes_only_once_the_user_says_so(folder, record, said):
    for name in (
        "all/s1/angry/1.wav",
        "all/s1/calm/1.wav",
        "all/s2/Calm/1.wav",
        "all/s3/calm/1.wav",
    ):
        record(name)
    with pytest.raises(NeedsChoice, match="--subfolders speaker/label") as asked:
        folder()
    assert pickle.loads(pickle.dumps(asked.value)).choices == asked.value.choices
    data = folder(subfolders="speaker/label")
    assert said(data) == ["angry", "calm", "calm", "calm"]
    assert list(data.speakers) == ["s1", "s1", "s2", "s3"]
    assert folder(subfolders="ignore").targets == ()


def test_a_table_beside_the_files_gives_labels_but_no_features(folder, record, write, said):
    record("x/a.wav")
    record("y/b.wav")
    write("labels.csv", "file;Speaker;label;seconds\nb;s2;sad;1,5\na.wav;s1;calm;2\n")
    write("prices.csv", "thing,price\ntea,2\n")
    data = folder()
    assert (said(data), list(data.speakers)) == (["calm", "sad"], ["s1", "s2"])
    assert data.feature_names == ("tone",)
    assert "prices.csv is not used" in data.notes[0]
    assert folder(role=["seconds=feature"]).features.tolist() == [[0.5, 2], [0.5, 1.5]]


def test_two_tables_beside_the_files_are_asked_about(folder, record, write, said):
    record("a.wav")
    write("old.csv", "file,label\na.wav,sad\n")
    new = write("new.csv", "file,label\na.wav,calm\n")
    with pytest.raises(NeedsChoice) as asked:
        folder()
    assert said(read_source(asked.value.answer(Source(new.removesuffix("new.csv")), new))) == [
        "calm"
    ]
    assert folder(join=["none"]).targets == ()


def test_stereo_is_asked_about_only_where_the_channels_differ(folder, record):
    record("phone.wav", "#", "#")
    assert len(folder()) == 1
    record("call.wav", "##..", "...#")
    with pytest.raises(NeedsChoice, match=r"call\.wav"):
        folder()
    assert folder(channel="right").features[0, 0] == 0.5
    data = folder(channel="each")
    assert (list(data.ids[:2]), list(data.features[:2, 0])) == (
        ["call.wav#1", "call.wav#2"],
        [1, 0.5],
    )


def test_a_long_recording_is_asked_about_and_can_be_cut_at_its_silences(folder, record):
    record("call.wav", "..####" + "." * 56 + "##..")
    with pytest.raises(NeedsChoice, match="--unit silence"):
        folder()
    assert list(folder(unit="file").ids) == ["call.wav"]
    data = folder(unit="silence")
    assert data.features.tolist() == [[2], [1]]
    assert list(data.audio.starts) == pytest.approx([1, 31], abs=0.3)
    assert list(data.audio.ends) == pytest.approx([3, 32], abs=0.3)
    assert len(set(data.ids)) == 2


def test_a_segment_table_gives_turns_their_place_words_and_dialogue(folder, record, write, said):
    record("calls/7.wav", "##..##", "..#...")
    write(
        "turns.csv",
        "file,dialogue,channel,start,end,text\n"
        "7,d,A,0,1,hello there\n7,d,B,1,2,yes\n7,d,A,9,10,late\n7,d,A,2,3,hello there\n"
        "8,e,A,0,1,\n",
    )
    write("labels.csv", "file,label\n7.wav,angry\n")
    data = folder()
    assert list(data.ids) == ["7@0#1", "7@1#2", "7@2#1"]
    assert list(data.transcripts) == ["hello there", "yes", "hello there"]
    assert (list(data.audio.files), said(data)) == (["calls/7.wav"] * 3, ["angry"] * 3)
    features = dict(zip(data.feature_names, data.features.T.tolist(), strict=True))
    assert (features["tone"], features["full_repetition"]) == ([1, 0.5, 1], [0, 0, 1])
    assert "segments of 8" in data.notes[0]
    assert "outside the recording: 7@9#1" in data.notes[-1]


def test_an_export_beside_the_audio_hides_no_recording_added_later(folder, record, write, said):
    record("old.wav", "##")
    record("week 2/new.wav")
    write(
        "labels.csv",
        "id,label,predicted,p_calm,p_sad,file,start,end,rule\n"
        "old.wav,sad,sad,0.25,0.75,old.wav,0.0,1.0,the most probable class\n",
    )
    data = folder()
    assert (list(data.ids), said(data)) == (["old.wav", "week 2/new.wav"], ["sad", ""])
    assert data.features.tolist() == [[1], [0.5]]
    assert list(folder(unit="table").ids) == ["old.wav"]


def test_each_side_of_a_call_is_cut_into_its_own_turns_by_voice(folder, tmp_path):
    sound, _ = call(turns=8)
    soundfile.write(tmp_path / "call.wav", sound + 0.1 * sound[:, ::-1], RATE)
    with pytest.raises(NeedsChoice, match=r"--unit voice.*recommended"):
        folder(channel="each")
    data = folder(channel="each", unit="voice")
    assert list(data.audio.channels) == [0] * 4 + [1] * 4
    assert list(data.audio.starts) == pytest.approx([1, 9, 17, 25, 5, 13, 21, 29], abs=0.4)
    assert list(folder(channel="right", unit="voice").audio.starts) == list(data.audio.starts[4:])


def test_a_long_call_that_the_table_of_turns_lacks_is_cut_by_voice(folder, record, write, tmp_path):
    record("old.wav", "##..##")
    soundfile.write(tmp_path / "new.wav", call(turns=8)[0][:, 0], RATE)
    write("turns.csv", "file,start,end,text\nold.wav,0,1,hello\nold.wav,2,3,bye\n")
    data = folder()
    assert list(data.audio.files) == ["old.wav"] * 2 + ["new.wav"] * 4
    assert list(data.audio.starts) == pytest.approx([0, 2, 1, 9, 17, 25], abs=0.4)
    assert len(set(data.ids)) == 6


def test_files_that_are_passed_over_are_named_with_the_rare_kinds_first(folder, record, write):
    record("a.wav")
    write("labels.csv", "file,label\na.wav,sad\n")
    for name in (*(f"words/{k}.lab" for k in range(30)), "z/memo.dss", "a.csv", "Thumbs.db"):
        write(name, "x")
    (note,) = folder().notes
    assert "passed over 32 files" in note
    assert "a.csv, z/memo.dss, words/0.lab" in note


def test_one_file_per_turn_takes_its_elapsed_time_from_the_turns_before(folder, record, write):
    record("a.wav", "###")
    record("b.wav")
    write("turns.csv", "file,dialogue,turn,transcript\na.wav,1,2,no\nb.wav,1,1,yes\n")
    data = folder()
    assert list(data.features[:, data.feature_names.index("elapsed_time")]) == [0.5, 0]


@pytest.mark.usefixtures("folder")
def test_a_table_of_files_without_features_has_them_measured(record, table, tmp_path):
    record("wav/a.wav")
    text = "file,label\na.wav,sad\n"
    assert table(text).feature_names == ()
    assert table(text, audio_folder=str(tmp_path / "wav")).features.tolist() == [[0.5]]
    with pytest.raises(AlcurioError, match="names recordings in"):
        table(text, audio_folder=str(tmp_path))


def test_progress_can_cancel(record, tmp_path):
    def cancel(doing, done, total):
        if doing == "Looking at recordings":
            raise InterruptedError

    record("a.wav")
    with pytest.raises(InterruptedError):
        read_source(Source(str(tmp_path)), cancel)

import csv
import gzip
import json

import pytest
import xlsxwriter

from alcurio_gui.cli import main
from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.loading import load

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def times(data):
    return list(zip(data.audio.starts, data.audio.ends, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "file,start,end\n{0},0 days,0 days 00:00:01\n{0},0 days 00:00:02,0 days 00:00:02.500000",
        "file,start,end\n{0},P0DT0H0M0S,PT1S\n{0},PT2S,P0DT0H0M2.5S",
        "file,start,end\n{0},0s,1 s\n{0},2000ms,2.5s",
        "file,start,end\n{0},0,1000\n{0},2000,2500",
        "file,start,duration\n{0},0,1\n{0},2,0.5",
        "file,start,duration\n{0},0,1000\n{0},2000,500",
        "file;start (s);Duration (ms)\n{0};0,0;1000\n{0};2,0;500",
        "file,offset,dur\n{0},,00:01\n{0},00:02,00:00.5",
        "File,Begin Time - msec,End Time - msec\n{0},0,1000\n{0},2000,2500",
        "File,Begin Time - ss.msec,End Time - ss.msec\n{0},0,1\n{0},2,2.5",
    ],
)
def test_times_are_read_as_tools_write_them(folder, record, write, text):
    record("call.wav", "##..#...")
    path = write("turns.csv", text.format("call.wav"))
    for data in (folder(), load(path)):
        assert (list(data.ids), times(data)) == (["call.wav@0", "call.wav@2"], [(0, 1), (2, 2.5)])


@pytest.mark.parametrize(
    ("header", "per_second"),
    [
        ("t_start,t_end", 1),
        ("segment_start,segment_end", 1),
        ("xmin,xmax", 1),
        ("start,stop", 8000),
    ],
)
def test_times_go_by_other_names_and_may_be_samples(folder, record, write, header, per_second):
    record("call.wav", "##..##..")
    rows = (f"call.wav,{start * per_second},{(start + 1) * per_second}\n" for start in (0, 2))
    write("turns.csv", f"file,{header}\n" + "".join(rows))
    assert times(folder()) == [(0, 1), (2, 3)]


def test_a_spreadsheets_cells_of_time_give_the_segment(folder, record, tmp_path):
    record("call.wav", "##..##..")
    with xlsxwriter.Workbook(tmp_path / "turns.xlsx") as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "mm:ss.0"})
        sheet.write_row(0, 0, ["file", "start", "end"])
        sheet.write_row(1, 0, ["call.wav", 2 / 86_400, 3.5 / 86_400], clock)
    assert times(folder()) == [(2, 3.5)]


def test_seconds_that_outlast_a_recording_are_not_taken_for_milliseconds(folder, record, write):
    record("call.wav", "##..#...")
    write("turns.csv", "file,start,end\ncall.wav,0,1\ncall.wav,900,903\n")
    assert times(folder()) == [(0, 1)]


def test_nemo_manifests_of_each_side_are_one_data_set(folder, record, write, said):
    record("wav/call.wav", "##..#...")
    turn = {"audio_filepath": "/elsewhere/wav/call.wav", "duration": 1, "label": "calm"}
    path = write("train_manifest.json", lines(turn | {"offset": 0}))
    write("test_manifest.json", lines(turn | {"offset": 2.0, "label": "sad"}))
    data = folder()
    assert (times(data), said(data), list(data.is_test)) == (
        [(2, 3), (0, 1)],
        ["sad", "calm"],
        [True, False],
    )
    assert load(path).features.tolist() == [[1]]


@pytest.mark.parametrize("kind", ["supervisions", "cuts"])
def test_lhotse_names_a_recording_and_counts_channels_from_zero(
    folder, record, tmp_path, said, kind
):
    record("x.wav", "##......", "....#...")
    recording = {"id": "r", "sources": [{"type": "file", "channels": [0, 1], "source": "/a/x.wav"}]}
    turn = {"id": "t", "recording_id": "r", "start": 2, "duration": 1, "channel": [1]}
    turn["custom"] = {"emotion": "sad"}
    cut = {"id": "c", "start": 1.5, "recording": recording, "supervisions": [turn | {"start": 0.5}]}
    for name, record in {kind: cut if kind == "cuts" else turn, "recordings": recording}.items():
        (tmp_path / f"my_{name}.jsonl.gz").write_bytes(gzip.compress(lines(record).encode()))
    for data in (folder(), load(tmp_path / f"my_{kind}.jsonl.gz")):
        assert (times(data), said(data), data.features.tolist()) == ([(2, 3)], ["sad"], [[0.5]])


def test_a_broken_manifest_names_its_line(folder, record, write, tmp_path):
    record("a.wav")
    write("metadata.jsonl", '{"file_name": "a.wav"}\n\n{"file_name": \n')
    with pytest.raises(AlcurioError, match=r"metadata\.jsonl, line 3 is not valid JSON"):
        folder()
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(b'{"a": 1}\n' * 50)[:-9])
    with pytest.raises(AlcurioError, match=r"b\.jsonl\.gz .* cut short"):
        load(tmp_path / "b.jsonl.gz")


def test_hugging_face_folders_keep_their_splits_and_namesakes_apart(folder, record, write, said):
    for part in ("train", "validation", "test"):
        record(f"data/{part}/a.wav")
    write("data/train/metadata.csv", "file_name,label\na.wav,calm\n")
    write("data/validation/metadata.csv", "file_name,label\n./a.wav,bored\n")
    write("data/test/metadata.jsonl", lines({"file_name": "a.wav", "label": "sad"}))
    data = folder()
    assert (said(data), list(data.is_test)) == (["sad", "calm", "bored"], [True, False, False])


def test_the_sides_of_a_split_are_never_offered_as_classes(folder, record, said):
    record("train/calm/1.wav")
    record("test/calm/2.wav")
    assert (folder().targets, list(folder().is_test)) == ((), [True, False])
    record("train/sad/3.wav")
    with pytest.raises(NeedsChoice) as asked:
        folder()
    assert list(asked.value.choices) == ["split/label", "split/speaker", "split/ignore"]


def test_audformats_tables_are_all_used(folder, record, write, said):
    record("wav/a.wav", "##..#...")
    record("wav/b.wav")
    header, first = "file,start,end", "wav/a.wav,0 days 00:00:00,0 days 00:00:01"
    write("db.emotion.train.csv", f"{header},emotion\n{first},calm\n")
    write("db.emotion.test.csv", f"{header},emotion\nwav/b.wav,0 days,NaT,sad\n")
    write("db.second.csv", f"{header},emotion\n{first},sad\nwav/a.wav,0 days 00:00:02,,sad\n")
    write("db.files.csv", "file,speaker\nwav/a.wav,3\nwav/b.wav,8\n")
    data = folder()
    assert (said(data, "emotion"), list(data.speakers)) == (["calm", "", "sad"], ["3", "3", "8"])
    assert said(data, "emotion (db.second.csv)") == ["sad", "sad", ""]
    assert (list(data.is_test), data.features.tolist()) == (
        [False, False, True],
        [[1], [0.5], [0.5]],
    )


@pytest.mark.parametrize("form", ["json", "min", "csv"])
def test_label_studios_regions_are_turns_that_annotators_vote_on(
    folder, record, write, tmp_path, said, form
):
    record("clips/my call (2).wav", "##..#...")
    audio = "/data/upload/3/0a1b2c3d-my_call_2.wav"
    answers = {
        who: [
            {"start": 0, "end": end, "channel": 0, "labels": [first]},
            {"start": 2, "end": 2.5, "labels": ["sad"]},
        ]
        for who, end, first in ((1, 1, "sad"), (2, 0.9, "calm"), (3, 1.1, "calm"))
    }
    rows = [
        {
            "audio": audio,
            "id": 7,
            "annotator": who,
            "annotation_id": who,
            "tone": regions,
            "text": ["hi", "bye"],
        }
        for who, regions in answers.items()
    ]
    if form == "csv":
        with (path := tmp_path / "export.csv").open("w", newline="") as file:
            cells = ([json.dumps(c) if type(c) is list else c for c in r.values()] for r in rows)
            csv.writer(file).writerows([map(str.title, rows[0]), *cells])
    elif form == "min":
        path = write("export.json", json.dumps(rows))
    else:
        annotations = [{"id": 9, "completed_by": 9, "was_cancelled": True, "result": []}]
        for who, regions in answers.items():
            result = [{"from_name": "tone", "value": region} for region in regions]
            for region, text in zip(regions, ("hi", "bye"), strict=True):
                value = {"start": region["start"], "end": region["end"], "text": [text]}
                result.append({"from_name": "text", "value": value})
            annotations.append({"id": who, "completed_by": who, "result": result})
        task = {"id": 7, "data": {"audio": audio}, "annotations": annotations}
        path = write("export.json", json.dumps([task], indent=1))
    for data in (folder(), load(path)):
        assert (times(data), said(data, "tone")) == ([(0, 1), (2, 2.5)], ["calm", "sad"])
        assert (list(data.transcripts), list(data.features[:, 0])) == (["hi", "bye"], [1, 0.5])


def test_label_studios_choices_and_ratings_describe_whole_files(folder, record, write, said):
    record("a.wav")
    record("b.wav")
    values = {"tone": {"choices": ["sad"]}, "heat": {"rating": 4}}
    result = [{"from_name": name, "value": value} for name, value in values.items()]
    tasks = [
        {"id": 1, "data": {"audio": "/data/local-files/?d=x%20y/b.wav"}, "annotations": []},
        {
            "id": 2,
            "data": {"audio": "/data/upload/1/00ff00ff-a.wav"},
            "annotations": [{"id": 1, "completed_by": 1, "result": result}],
        },
    ]
    write("project.json", json.dumps(tasks))
    data = folder()
    assert (said(data, "tone"), data.ratings["heat"].values[0]) == (["sad", ""], 4)


def test_iemocap_has_ten_speakers_labels_ratings_and_words(folder, record, write, said):
    for turn in ("F000", "M000", "F001"):
        record(f"Session1/sentences/wav/Ses01F_script01_1/Ses01F_script01_1_{turn}.wav")
    record("Session1/dialog/wav/Ses01F_script01_1.wav")
    write(
        "Session1/dialog/EmoEvaluation/Ses01F_script01_1.txt",
        "% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]\n\n"
        "[1.0 - 2.0]\tSes01F_script01_1_F000\tfru\t[1.5000, 4.0000, 3.0000]\nC-E2:\tAnger;\t()\n\n"
        "[5.0 - 6.0]\tSes01F_script01_1_F001\txxx\t[2.0000, 2.0000, 2.0000]\n\n"
        "[3.0 - 4.0]\tSes01F_script01_1_M000\tneu\t[3.0000, 2.5000, 2.0000]\n",
    )
    words = (("F000", "001.0", "No."), ("M000", "003.0", "Why?"), ("F001", "005.0", "No."))
    text = "".join(f"Ses01F_script01_1_{n} [{t}-009.0]: {w}\n" for n, t, w in words) + "M: Hm.\n"
    write("Session1/dialog/transcriptions/Ses01F_script01_1.txt", text)
    data = folder()
    assert (said(data), list(data.speakers)) == (
        ["frustration", "", "neutral"],
        ["Ses01F", "Ses01F", "Ses01M"],
    )
    assert (list(data.ratings["arousal"].values), data.ratings["valence"].scale) == (
        [4, 2, 2.5],
        (1, 5),
    )
    assert list(data.features[:, data.feature_names.index("turn_rank")]) == [1, 3, 2]


def test_melds_clips_are_numbered_afresh_in_each_split(folder, record, write, said):
    test = "test/output_repeated_splits_test"
    for name in ("train_splits/", f"{test}/", f"{test}/final_videos_test"):
        record(f"{name}dia0_utt1.wav")
    header = "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID,StartTime,EndTime"
    write("train_sent_emo.csv", f'{header}\n1,It\x92s,Ann,joy,positive,0,1,"0:20:57,2","0:21:00,0"')
    write("test_sent_emo.csv", f'{header}\n1,No,Bo,anger,negative,0,1,"0:10:57,2","0:11:00,0"')
    data = folder()
    assert list(data.ids) == [
        f"{test}/final_videos_testdia0_utt1.wav",
        "train_splits/dia0_utt1.wav",
    ]
    assert (said(data), list(data.is_test)) == (["anger", "joy"], [True, False])
    assert (list(data.dialogues), data.transcripts[1]) == (["test/0", "train/0"], "It’s")


def test_tess_has_two_speakers_and_its_copy_is_left_out(folder, record, said):
    for name in ("OAF_neutral/OA_bite_neutral", "YAF_ps/YAF_dog_ps", "copy/YAF_ps/YAF_dog_ps"):
        record(f"{name}.wav")
    data = folder()
    assert sorted(zip(data.speakers, said(data), strict=True)) == [
        ("OAF", "neutral"),
        ("YAF", "surprise"),
    ]


def test_git_lfs_pointers_are_named_as_such(folder, record, write):
    write("a.wav", POINTER)
    with pytest.raises(AlcurioError, match=r"Git LFS pointer.*a\.wav"):
        folder()
    record("b.wav")
    assert "git lfs pull" in folder().notes[0]
    with pytest.raises(AlcurioError, match=r"labels\.parquet is only a Git LFS pointer"):
        load(write("labels.parquet", POINTER))


@pytest.mark.parametrize("suffix", [".tsv", ".xlsx", ".parquet"])
def test_a_table_of_features_keeps_its_dialogues_in_any_format(
    folder, record, write, tmp_path, suffix
):
    record("calls/call.wav", "##..#...")
    turn = {"audio_filepath": "call.wav", "duration": 1, "text": "hello"}
    write("calls/turns.jsonl", lines(turn, turn | {"offset": 2}))
    out = tmp_path / f"features{suffix}"
    assert main(["features", str(tmp_path / "calls"), "--out", str(out)]) == 0
    data = load(out)
    assert (list(data.dialogues), times(data)) == (["call.wav"] * 2, [(0, 1), (2, 3)])

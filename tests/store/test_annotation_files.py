import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pympi
import pytest
import soundfile
from praatio import textgrid

from alcurio_gui import AlcurioError, Project
from alcurio_gui.cli import main
from alcurio_gui.data.dataset import Audio
from alcurio_gui.readers.assembly import as_dataset
from alcurio_gui.readers.folders import read_folder
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from tests.labelling import calls, rows, tone

# The second turn overlaps the first, and the fourth is the third on another channel.
TURNS = [(0.125, 1.5, 0), (0.25, 1.5, 0), (2.0, 3.0, 0), (2.0, 3.0, 1), (3.0, 3.75, 1)]
WORDS = ['she said "no"', "=1+1 <b> & é", "two\nlines", "", "да"]
ANSWERS = {0: "very angry", 2: "calm", 8: "very angry", 9: "calm"}


@pytest.fixture
def data(tmp_path):
    for name in ("a.wav", "week 2/b.wav"):
        tone(tmp_path / "calls" / name, 200, 4)
    files = np.repeat(np.array(["a.wav", "week 2/b.wav"], object), 5)
    audio = Audio(tmp_path / "calls", files, *map(np.array, zip(*TURNS * 2, strict=True)))
    about = {
        "transcripts": np.array(WORDS * 2, object),
        "speakers": np.array([*"xxxyyzzzww"], object),
    }
    ids = np.array([f"t{k}" for k in range(10)], object)
    return replace(calls(10).bare(), ids=ids, audio=audio, **about)


@pytest.fixture
def project(tmp_path, data):
    with Project.create(tmp_path / "p.alcurio", data, ["calm", "very angry"]) as project:
        for row, answer in ANSWERS.items():
            project.tell(f"t{row}", answer)
        yield project


def by_praatio(path):
    grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False, reportingMode="error")
    return {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers}


def by_pympi(path):
    document = pympi.Eaf(path)
    return {
        name: [
            (a / 1000, b / 1000, text) for a, b, text in document.get_annotation_data_for_tier(name)
        ]
        for name in document.get_tier_names()
    }


@pytest.mark.parametrize(
    ("format", "name", "read"), [("textgrid", "a.TextGrid", by_praatio), ("eaf", "a.eaf", by_pympi)]
)
def test_each_library_reads_answers_and_predictions_on_their_own_tiers(
    project, tmp_path, format, name, read
):
    project.export(tmp_path / "table.csv")
    project.export(tmp_path / "out", format=format)
    predicted = {row["id"]: row["predicted"] for row in rows(tmp_path / "table.csv")}
    tiers = read(tmp_path / "out" / name)
    assert tiers["label [channel 1]"] == [(0.125, 1.5, "very angry"), (2, 3, "calm")]
    assert tiers["label [channel 1] [2]"] == tiers["label [channel 2]"] == []
    assert tiers["predicted [channel 1] [2]"] == [(0.25, 1.5, predicted["t1"])]
    assert tiers["predicted [channel 2]"] == [(2, 3, predicted["t3"]), (3, 3.75, predicted["t4"])]
    said = [text for name in tiers if name.startswith("transcript") for *_, text in tiers[name]]
    assert sorted(said) == sorted(filter(None, WORDS))


def test_audformat_loads_the_database(project, tmp_path):
    audformat = pytest.importorskip("audformat")
    project.export(tmp_path / "out", format="audformat")
    database = audformat.Database.load(str(tmp_path / "out"))
    answers = database["answers"].get()["label"].dropna()
    found = [(f, a.total_seconds(), b.total_seconds(), text) for (f, a, b), text in answers.items()]
    assert found[:2] == [("a.wav", 0.125, 1.5, "very angry"), ("a.wav", 2, 3, "calm")]
    assert database["turns"].get()["transcript"].iloc[1] == WORDS[1]
    assert len(database["predictions"].get()) + len(database["predictions.2"].get()) == 10


@pytest.mark.parametrize("format", ["textgrid", "eaf", "audacity", "audformat"])
def test_an_export_reads_back_with_the_answers_and_no_prediction_as_a_label(
    project, data, tmp_path, format
):
    folder = tmp_path / "calls"
    project.export(folder, format=format)
    back = as_dataset(read_folder(Source(str(folder)), lambda *_: None), "calls", folder)
    clips = [back.audio.clip(row) for row in range(len(back))]
    order = [clips.index(data.audio.clip(row)) for row in range(10)]
    labels = back.labels["label"]
    assert (len(back), back.targets) == (10, ("label",))
    assert [[*labels.classes, ""][code] for code in labels.codes[order]] == [
        ANSWERS.get(row, "") for row in range(10)
    ]
    if format != "audacity":
        for column in ("ids", "speakers", "transcripts"):
            assert list(getattr(back, column)[order]) == list(getattr(data, column))


@pytest.mark.parametrize("format", ["textgrid", "audacity"])
def test_ratings_read_back_as_ratings(data, tmp_path, format):
    with Project.create(tmp_path / "r.alcurio", data, ["a", "b"]) as project:
        project.rate("arousal", scale=(1, 7))
        for row, value in enumerate((1, 7, 3)):
            project.tell(f"t{row}", value)
        project.export(tmp_path / "out", format=format)
    source = Source(str(tmp_path / "calls"), join=(str(tmp_path / "out"),))
    frame = read_folder(source, lambda *_: None).frame
    assert (len(frame), sorted(frame["rating:rating"].drop_nulls())) == (10, [1, 3, 7])


def test_the_command_writes_a_file_for_each_recording_and_can_be_run_again(project, tmp_path):
    out = tmp_path / "out"
    for _ in range(2):
        assert main(["export", str(project.file.path), "--format", "eaf", "--out", str(out)]) == 0
    assert sorted(p.relative_to(out).as_posix() for p in out.rglob("*.*")) == [
        "a.eaf",
        "week 2/b.eaf",
    ]
    (media,) = pympi.Eaf(out / "a.eaf").media_descriptors
    assert (out / media["RELATIVE_MEDIA_URL"]).samefile(tmp_path / "calls/a.wav")


def test_a_file_that_someone_changed_stops_the_whole_export(project, tmp_path):
    project.export(out := tmp_path / "out", format="audacity")
    (out / "week 2/b.txt").write_text("0\t1\tmine\n")
    before = (out / "a.txt").read_text()
    project.tell("t1", "calm")
    with pytest.raises(AlcurioError, match=r"b\.txt exists"):
        project.export(out, format="audacity")
    assert [(out / n).read_text() for n in ("a.txt", "week 2/b.txt")] == [before, "0\t1\tmine\n"]


def test_a_file_that_the_data_came_from_is_never_replaced(project, data, tmp_path):
    project.export(tmp_path / "calls", format="textgrid")
    read = replace(data, inputs=(tmp_path / "calls/a.TextGrid",))
    with (
        Project.create(tmp_path / "q.alcurio", read, ["a", "b"]) as second,
        pytest.raises(AlcurioError, match=r"was read from .*a\.TextGrid"),
    ):
        second.export(tmp_path / "calls", format="textgrid")


def test_a_move_that_fails_takes_the_earlier_ones_back(project, tmp_path, monkeypatch):
    project.export(out := tmp_path / "out", format="audacity")
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    project.tell("t1", "calm")
    move, drafts = Path.replace, []

    def fail_on_the_second(path, target):
        drafts.extend([path] if "new" in path.parts else [])
        if "new" in path.parts and len(drafts) == 2:
            raise PermissionError(13, "In use")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", fail_on_the_second)
    with pytest.raises(AlcurioError, match="In use"):
        project.export(out, format="audacity")
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before


def test_recordings_of_one_stem_or_from_elsewhere_stay_apart_and_inside(data, tmp_path):
    shutil.copy(tmp_path / "calls/a.wav", tmp_path / "c.wav")
    files = np.array(["a.wav", "a.flac", "../c.wav", str(tmp_path / "d.wav"), "a.wav"] * 2, object)
    moved = replace(data, audio=replace(data.audio, files=files))
    with Project.create(tmp_path / "q.alcurio", moved, ["a", "b"]) as project:
        project.export(tmp_path / "out", format="audacity")
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"a.wav.txt", "a.flac.txt", "c.txt", "d.txt"}


def test_what_annotation_files_cannot_hold_is_refused(project, tmp_path):
    with pytest.raises(AlcurioError, match="sums for each recording"):
        project.export(tmp_path / "out", per_recording=True, format="eaf")
    with (
        Project.create(tmp_path / "q.alcurio", calls()) as bare,
        pytest.raises(AlcurioError, match="names no recordings"),
    ):
        bare.export(tmp_path / "out", format="eaf")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("format", ["textgrid", "eaf", "audacity", "audformat"])
@pytest.mark.parametrize("names", [("-1", "calm"), ("xxx", "-999"), ("-1",)])
def test_a_class_named_like_a_mark_for_no_label_reads_back(data, tmp_path, format, names):
    with Project.create(tmp_path / "m.alcurio", data, [*names, "unused"]) as project:
        for row in range(4):
            project.tell(f"t{row}", names[row % len(names)])
        project.export(tmp_path / "calls", format=format)
    frame = read_folder(Source(str(tmp_path / "calls")), lambda *_: None).frame
    assert sorted(frame["label:label"].drop_nulls()) == sorted(names * (4 // len(names)))


def test_minus_one_in_another_program_s_file_still_means_unlabelled(data, tmp_path):
    (tmp_path / "calls/a.txt").write_text("0\t1\t-1\n1\t2\tcalm\n2\t3\tangry\n")
    frame = read_folder(Source(str(tmp_path / "calls")), lambda *_: None).frame
    assert sorted(frame["label:label"].drop_nulls()) == ["angry", "calm"]


@pytest.mark.parametrize("is_joint", [False, True])
def test_a_table_export_opens_with_its_speakers_and_dialogues(data, tmp_path, is_joint):
    for name in set(data.audio.files):  # Reading measures the turns, so both channels must exist.
        sound, rate = soundfile.read(tmp_path / "calls" / name)
        soundfile.write(tmp_path / "calls" / name, np.column_stack([sound, sound]), rate)
    data = replace(data, dialogues=np.array([*"ppppqqqrrr"], object))
    with Project.create(tmp_path / "s.alcurio", data, ["calm", "very angry"]) as project:
        for row, answer in ANSWERS.items():
            project.tell(f"t{row}", answer)
        project.export(path := tmp_path / "calls/out.csv", table="all" if is_joint else "")
    back = read_source(Source(str(path)))
    assert list(rows(path)[0])[-2:] == ["speaker", "dialogue"]
    assert (list(back.speakers), list(back.dialogues)) == ([*data.speakers], [*data.dialogues])


@pytest.mark.parametrize(
    ("format", "name"),
    [("textgrid", "a.TextGrid"), ("eaf", "a.eaf"), ("audformat", "db.answers.parquet")],
)
def test_an_imported_export_gives_back_every_answer_and_skip(data, tmp_path, format, name):
    classes = ["-999", "NA"]
    with Project.create(tmp_path / "m.alcurio", data, classes) as first:
        first.tell("t0", "-999")
        first.tell("t1", "NA")
        first.skip("t2")
        first.skip("t4", unusable=True)
        first.export(tmp_path / "calls", format=format)
        given = first.table()
    with Project.create(tmp_path / "n.alcurio", data, classes) as second:
        second.import_labels(tmp_path / "calls" / name)
        for column in ("label", "verdict"):
            assert list(second.table()[column]) == list(given[column])
    back = as_dataset(read_folder(Source(str(tmp_path / "calls")), lambda *_: None), "c", tmp_path)
    assert back.targets == ("label",)


def test_a_label_written_over_a_skip_in_an_export_is_imported(project, data, tmp_path):
    project.skip("t4")
    project.export(tmp_path / "out", format="eaf")
    document = pympi.Eaf(path := tmp_path / "out/a.eaf")
    document.add_annotation("label [channel 2]", 3000, 3750, "calm")
    document.to_file(path)
    with Project.create(tmp_path / "n.alcurio", data, ["calm", "very angry"]) as second:
        second.import_labels(path)
        assert second.labels["t4"] == "calm"

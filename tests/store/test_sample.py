"""A large folder is labelled from a sample, while the rest of it is measured."""

import shutil

import numpy as np
import pytest
import soundfile

from alcurio_gui import AlcurioError, Project, load, merge
from alcurio_gui.interrupts import Interrupted, unwatched
from alcurio_gui.project import upgrade
from alcurio_gui.project.upgrade import Upgrade
from alcurio_gui.readers.choices import NeedsChoice
from tests.labelling import recordings, rows, tone

pytestmark = pytest.mark.usefixtures("measured_here")


@pytest.fixture
def wav(tmp_path):
    """With a copy of each of the first recordings, one that is broken and one that is silent."""
    folder = recordings(tmp_path / "wav", 16, seconds=0.2)
    for file in sorted(folder.iterdir())[:4]:
        shutil.copy(file, file.with_stem(f"{file.stem} again"))
    (folder / "secret-x3 broken.wav").write_bytes(b"no sound")
    soundfile.write(folder / "secret-x7 silent.wav", np.zeros(3_000), 16_000)
    return folder


@pytest.fixture
def begun(wav):
    with Project.create(wav.with_name("p.alcurio"), load(wav, sample=4), ["x", "y"]) as project:
        for label in "xy":
            project.tell(project.ask().id, label)
        yield project


def grow(project):
    growing = Upgrade(project)
    assert growing.take_over(growing.prepare(unwatched))


def assert_whole(project, wav):
    ours, whole = project.dataset, load(wav)
    for name in ("name", "ids", "features", "speakers", "notes", "origin", "sample_of"):
        np.testing.assert_equal(getattr(ours, name), getattr(whole, name))
    np.testing.assert_equal(vars(ours.audio), vars(whole.audio))


def test_a_sample_has_every_speaker_and_is_part_of_each_larger_one(tmp_path):
    for number in range(24):
        tone(tmp_path / f"take {number // 4}" / f"{'abcd'[number % 4]}.wav", 200, seconds=0.2)
    small, large = (load(tmp_path, subfolders="speaker", sample=size) for size in (8, 11))
    assert (len(set(small.speakers)), small.sample_of) == (6, 24)
    assert {id[-5] for id in small.ids} == set("abcd")
    assert set(small.ids) < set(large.ids)
    assert len(load(tmp_path, subfolders="label", sample=8)) == 24


def test_the_finished_project_equals_one_of_the_whole_folder(begun, wav):
    growing = Upgrade(begun)
    ready = growing.prepare(unwatched)
    begun.tell(begun.ask().id, "x")
    before = begun.labels, begun.ask()
    assert (begun.dataset.name, growing.take_over(ready)) == ("wav (sample)", True)
    assert (begun.labels, begun.ask()) == before
    assert_whole(begun, wav)
    assert all(name in " ".join(ready.notes) for name in ("broken.wav", "silent.wav"))
    begun.close()
    with Project.open(begun.file.path, keep_sample=True) as project:
        assert_whole(project, wav)
        assert (project.labels, project.notices, project.items.unlisted()) == (before[0], [], [])


def test_samples_grow_in_steps(begun, wav, monkeypatch):
    monkeypatch.setattr(upgrade, "FIRST_SAMPLE", 4)
    monkeypatch.setattr(upgrade, "_GROWTH", 2)
    first = len(begun.dataset)
    grow(begun)
    assert first < len(begun.dataset) < begun.dataset.sample_of
    grow(begun)
    assert_whole(begun, wav)


@pytest.mark.parametrize("read_only", [False, True])
def test_the_rest_is_taken_up_on_reopening(begun, wav, read_only):
    def cancel(doing, *_):
        if doing == "Preparing the model":
            raise Interrupted

    with pytest.raises(Interrupted):
        Upgrade(begun).prepare(cancel)
    begun.close()
    with Project.open(begun.file.path, read_only=read_only) as project:
        assert_whole(project, wav)
        assert project.labels == begun.labels


def test_whatever_needs_every_item_measures_the_rest_first(wav, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("id,label\nsecret-y15.wav,y\n")
    more = load(recordings(tmp_path / "more", 1, seconds=0.2, first=40))
    for need in (
        lambda project: project.export(tmp_path / "out.csv"),
        lambda project: project.import_labels(labels),
        lambda project: project.hand_out(["Ana"], tmp_path / "team"),
        lambda project: project.add(more),
        lambda project: [project.skip(project.ask().id) for _ in range(8)],
    ):
        with Project.create(None, load(wav, sample=4), ["x", "y"]) as project:
            need(project)
            assert (project.dataset.sample_of, len(project.dataset) >= 20) == (0, True)
    assert len(rows(tmp_path / "out.csv")) == 20


def test_without_the_recordings_the_answers_are_exported_as_a_sample_s(begun, wav, tmp_path):
    wav.rename(tmp_path / "far")
    begun.export(tmp_path / "out.csv")
    assert "about a sample" in begun.notices[-1]
    assert sum(bool(row["label"]) for row in rows(tmp_path / "out.csv")) == 2
    with pytest.raises(AlcurioError, match="Locate"):
        begun.hand_out(["Ana"], tmp_path / "team")
    begun.relocate(tmp_path / "far")
    begun.measure_rest()
    assert (len(begun.dataset), len(begun.labels)) == (20, 2)


def test_answers_outlive_recordings_that_are_renamed_or_deleted_meanwhile(begun, wav):
    renamed, deleted = labels = begun.labels
    tone(wav / renamed, 777, seconds=0.2)  # It may have had a copy.
    begun.refresh()
    (wav / renamed).rename(wav / "zzz.wav")
    tone(wav / renamed, 999, seconds=0.2)
    (wav / deleted).unlink()
    grow(begun)
    data = begun.dataset
    assert (begun.labels, data.audio.files[data.rows[renamed]]) == (labels, "zzz.wav")
    assert data.audio.clip(data.rows[f"{renamed} (2)"]).path == wav / renamed
    assert np.isfinite(data.features).all()


def test_an_answer_that_a_draft_would_lose_keeps_it_from_taking_over(begun, wav):
    gone = next(id for id in begun.dataset.ids if id not in begun.labels)
    (wav / gone).write_bytes(b"no sound")
    growing = Upgrade(begun)
    ready = growing.prepare(unwatched)
    begun.tell(gone, "x")
    assert not growing.take_over(ready)
    grow(begun)
    assert gone in begun.labels


def test_a_long_recording_raises_its_question_at_once(wav):
    tone(wav / "secret-x5 long.wav", 200, seconds=31)
    with pytest.raises(NeedsChoice, match="long"):
        load(wav, sample=2)


def test_a_sample_merges_with_its_finished_copy(begun, wav, tmp_path):
    copy = shutil.copy(begun.file.path, tmp_path / "copy.alcurio")
    with Project.open(copy, keep_sample=True) as theirs:
        theirs.tell(theirs.ask().id, "y")
    assert "only a sample" in merge([copy, begun.file.path], tmp_path / "both.alcurio").notes[0]
    begun.measure_rest()
    with Project.open(merge([copy, begun.file.path], tmp_path / "all.alcurio").path) as project:
        assert_whole(project, wav)
        assert len(project.labels) == 3

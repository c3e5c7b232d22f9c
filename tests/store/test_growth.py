"""A project takes more items and other features, and knows its audio."""

import shutil

import numpy as np
import pytest
import soundfile

from alcurio_gui import AlcurioError, Project, load
from alcurio_gui.cli import main
from alcurio_gui.data.combining import concatenate, take
from alcurio_gui.data.dataset import Labels, Rating, Votes
from tests.labelling import answer, calls, recordings, rows, tone

X0, Y1 = "secret-x0.wav", "secret-y1.wav"


pytestmark = pytest.mark.usefixtures("measured_here")


@pytest.fixture
def wav(tmp_path):
    return recordings(tmp_path / "old" / "wav", 6)


@pytest.fixture
def path(wav):
    with Project.create(wav.parent / "p.alcurio", load(wav)) as project:
        project.tell(X0, "angry")
        project.tell(Y1, "other")
    return project.file.path


def test_parts_of_a_data_set_put_together_are_the_whole():
    votes = Votes(np.arange(90).repeat(2), np.array(["r1", "r2"] * 90, object), np.arange(180.0))
    whole = calls(90, ratings={"arousal": Rating(np.arange(90.0), votes=votes)})
    both = concatenate([take(whole, np.arange(40)), take(whole, np.arange(40, 90))])
    for part in (
        lambda data: (data.ids, data.features, data.labels["label"].codes),
        lambda data: vars(data.ratings["arousal"].votes),
    ):
        np.testing.assert_equal(part(both), part(whole))


def test_adding_rows_keeps_the_answers_and_adding_them_twice_adds_nothing(tmp_path):
    whole = calls(120)
    with Project.create(tmp_path / "p.alcurio", take(whole, np.arange(60))) as project:
        answer(project, 10)
        labels = project.labels
        assert [project.add(whole), project.add(whole)] == [60, 0]
    with Project.open(tmp_path / "p.alcurio") as project:
        assert project.labels == labels
        np.testing.assert_array_equal(project.dataset.features, whole.features)
        assert len(set(answer(project, 110))) == 110


def test_a_few_new_rows_keep_a_feature_that_looks_like_their_label(tmp_path):
    old = "".join(f"u{i},{'ab'[i % 2]},{i % 3},0.{i}1\n" for i in range(30))
    (tmp_path / "old.csv").write_text(f"id,label,pauses,f\n{old}")
    (tmp_path / "new.csv").write_text("id,label,pauses,f\nv,a,0,.1\nw,b,2,.2\nx,a,0,.3\ny,b,2,.4\n")
    new = load(tmp_path / "new.csv")
    assert new.feature_names == ("f",)
    with Project.create(tmp_path / "p.alcurio", load(tmp_path / "old.csv")) as project:
        project.tell("u0", "a")
        project.tell("u1", "b")
        assert len(project.table(new=new)) == project.add(new) == 4
        assert project.dataset.features[-1].tolist() == [2, 0.4]


def test_rows_without_ids_are_known_by_their_values(tmp_path, capsys):
    (a := tmp_path / "a.csv").write_text("x,y\n0.5,1.5\n0.5,1.5\n2.5,3.5\n")
    (b := tmp_path / "b.csv").write_text("y,x\n3.5,2.5\n7.5,8.5\n")
    Project.create(path := tmp_path / "p.alcurio", load(a)).close()
    assert [main(["add", str(path), str(each)]) for each in (b, b, a)] == [0, 0, 0]
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["1", "0", "0"]
    with Project.open(path) as project:
        assert project.dataset.ids.tolist() == ["0", "1", "2", "b/1"]
        assert project.dataset.features[-1].tolist() == [8.5, 7.5]


@pytest.mark.parametrize(
    ("data", "message"),
    [(calls(seed=1), "with other features"), (calls(300, features=2), "features")],
)
def test_rows_that_do_not_fit_are_refused_whole(tmp_path, data, message):
    with Project.create(tmp_path / "p.alcurio", calls()) as project:
        with pytest.raises(AlcurioError, match=message):
            project.add(data)
        assert len(project.dataset) == 200


def test_added_rows_bring_their_labels_and_classes(tmp_path):
    new = calls(
        3,
        ids=np.array([*"xyz"], object),
        labels={"label": Labels(("B", "c"), np.array([0, 1, -1]))},
    )
    with Project.create(tmp_path / "p.alcurio", calls(4)) as project:
        project.add(new)
        assert project.classes == ("a", "b", "c")
        assert (project.labels["x"], project.labels["y"], project.ask().id) == ("b", "c", "z")


def test_next_week_s_recordings_may_have_the_same_names(path, tmp_path):
    tone(tmp_path / "week-2" / X0, 333)
    shutil.copy(path.parent / "wav" / Y1, tmp_path / "week-2" / "a copy.wav")
    with Project.open(path) as project:
        assert [project.add(load(tmp_path / "week-2")) for _ in range(2)] == [1, 0]
    with Project.open(path) as project:
        assert project.dataset.ids[-1] == f"week-2/{X0}"
        assert project.dataset.audio.clip(6).path.samefile(tmp_path / "week-2" / X0)
        assert project.labels == {X0: "angry", Y1: "other"}


def test_what_is_new_in_the_folder_is_offered_until_it_is_added(path, wav):
    recordings(wav / "more", 2, first=20)
    with Project.open(path) as project:
        assert project.items.unlisted() == ["more/secret-x20.wav", "more/secret-y21.wav"]
    assert main(["add", str(path), str(wav), "--subfolders", "ignore"]) == 0
    with Project.open(path) as project:
        assert (project.items.unlisted(), len(project.dataset)) == ([], 8)


def test_a_retired_item_is_not_asked_or_exported_and_comes_back_with_its_answer(path, tmp_path):
    with Project.open(path) as project:
        project.retire(X0, waiting := project.ask().id)
        project.export(tmp_path / "out.csv")
        assert project.ask().id != waiting
        assert (project.labels, len(rows(tmp_path / "out.csv"))) == ({Y1: "other"}, 4)
        assert project.notices == ["Left out 2 retired items."]
        assert project.add(load(path.parent / "wav")) == 0
        project.restore()
        assert project.labels == {X0: "angry", Y1: "other"}


def test_features_change_with_no_answer_lost(path, tmp_path):
    table = "".join(f"C:\\wav\\secret-{'xy'[k % 2]}{k}.WAV,{k}.5\n" for k in reversed(range(5)))
    (tmp_path / "own.csv").write_text(f"file,energy\n{table}")
    assert main(["remeasure", str(path), str(tmp_path / "own.csv")]) == 0
    with Project.open(path) as project:
        np.testing.assert_array_equal(
            project.dataset.features[:, 0], [0.5, 2.5, 4.5, 1.5, 3.5, np.nan]
        )
        for _ in range(3):
            project.tell(project.ask().id, "other")
        assert project.ask() is None  # The last item has no features.
        project.use_features("builtin")
        assert (project.dataset.features.shape, len(project.labels)) == ((6, 201), 5)
        assert project.ask().id == "secret-y5.wav"


def test_changed_sound_is_measured_again_and_its_answer_marked_until_reviewed(path, wav, tmp_path):
    tone(wav / X0, 400)
    with Project.open(path) as project:
        assert "sound of 1 item has changed" in project.notices[0]
        np.testing.assert_allclose(project.dataset.features[0], load(wav).features[0])
    with Project.open(path) as project:
        assert (project.notices, project.to_review) == ([], [X0])
        project.export(tmp_path / "out.csv")
        assert [bool(row["review"]) for row in rows(tmp_path / "out.csv")] == [True] + [False] * 5
        project.tell(X0, "angry")
        assert project.to_review == []


def test_sound_that_changes_while_the_project_is_open_is_noticed_when_it_is_asked(path, wav):
    with Project.open(path) as project:
        tone(project.ask().clip.path, 400)
        project.ask()
        assert "has changed" in project.notices[0]


def test_new_tags_are_no_change_of_sound(path, wav):
    samples, rate = soundfile.read(wav / X0, dtype="int16")
    with soundfile.SoundFile(wav / X0, "w", rate, 1) as file:
        file.title = "A call"
        file.write(samples)
    with Project.open(path) as project:
        assert (project.notices, project.to_review) == ([], [])


def test_renamed_and_swapped_recordings_keep_their_answers(path, wav, tmp_path):
    (wav / "sorted").mkdir()
    (wav / X0).rename(wav / "sorted" / "one.wav")
    (wav / Y1).rename(wav / X0)
    with Project.open(path) as project:
        assert (project.to_review, project.items.unlisted()) == ([], [])
        assert project.add(load(wav, subfolders="ignore")) == 0
        project.export(tmp_path / "out.csv")
    found = [(row["file"], row["label"]) for row in rows(tmp_path / "out.csv") if row["label"]]
    assert found == [("sorted/one.wav", "angry"), (X0, "other")]


def test_moved_recordings_are_found_by_their_contents_and_not_by_their_names(path, tmp_path):
    path.parent.rename(new := tmp_path / "new")
    with Project.open(new / "p.alcurio") as project:
        assert project.ask().clip.path.is_file()
    (new / "wav").rename(tmp_path / "far")
    with Project.open(new / "p.alcurio") as project:
        project.tell(project.ask().id, "angry")
        with pytest.raises(AlcurioError, match="are not in"):
            project.relocate(recordings(tmp_path / "impostors", 6, seconds=0.5))
        project.relocate(tmp_path / "far")
    with Project.open(new / "p.alcurio") as project:
        assert project.ask().clip.path.is_file()

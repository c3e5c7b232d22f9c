import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from alcurio_gui import Project, load
from alcurio_gui.errors import AlcurioError
from alcurio_gui.project import measuring
from alcurio_gui.speech import sets
from tests.calls import RATE, call, folder_of_calls
from tests.labelling import rows

pytestmark = pytest.mark.usefixtures("measured_here")

FIRST, SECOND, THIRD = "a.wav@1#1", "a.wav@9#1", "a.wav@17#1"


@pytest.fixture
def calls(tmp_path):
    return folder_of_calls(tmp_path / "calls", a=[2])


@pytest.fixture
def project(calls, tmp_path):
    with Project.create(tmp_path / "p.alcurio", load(calls), ["angry", "calm"]) as project:
        project.tell(SECOND, "angry")
        yield project


def state(project):
    """Each turn's place, words and label, by id. Its features must be those of its sound."""
    data, found = project.dataset, {}
    for row, id in enumerate(data.ids):
        clip = data.audio.clip(row)
        np.testing.assert_allclose(data.features[row, :201], sets.features(clip, "builtin"))
        if id not in project.session.retired:
            found[id] = clip.start, clip.end, data.transcripts[row], project.labels.get(id)
    return found


def test_a_moved_turn_alone_is_measured_again_and_its_answer_awaits_review(project, monkeypatch):
    measured = []
    monkeypatch.setattr(
        measuring, "features", lambda *args: measured.append(args[0]) or sets.features(*args)
    )
    before = project.dataset
    project.turns.move(SECOND, end=10)
    assert [(clip.start, clip.end, clip.channel) for clip in measured] == [(9, 10, 0)]
    assert state(project)[SECOND][:2] == (9, 10)
    assert list(project.dataset.ids) == list(before.ids)
    np.testing.assert_array_equal(project.dataset.features[:, 201:], before.features[:, 201:])
    assert (project.labels, project.to_review) == ({SECOND: "angry"}, [SECOND])
    project.tell(SECOND, "angry")
    assert project.to_review == []


def test_every_mend_is_undone_and_redone_also_after_reopening(project):
    turns, states = project.turns, [state(project)]
    for mend in (
        lambda: turns.split(SECOND, 9.6),
        lambda: turns.move("a.wav@9.6#1", end=12.5),
        lambda: turns.join("a.wav@9.6#1", THIRD),
        lambda: turns.add("a.wav", 4, 6, channel=1),
        lambda: turns.delete(FIRST),
    ):
        mend()
        assert state(project) not in states
        states.append(state(project))
    project.close()
    with Project.open(project.file.path) as again:
        assert (state(again), again.notices) == (states[-1], [])
        for expected in states[-2::-1]:
            again.undo()
            assert state(again) == expected
        assert again.to_review == []
        for expected in states[1:]:
            again.redo()
            assert state(again) == expected


def test_a_join_keeps_the_answered_turn_and_both_transcripts(project, tmp_path):
    before = state(project)
    assert project.turns.join(FIRST, SECOND) == SECOND
    words = f"{before[FIRST][2]} {before[SECOND][2]}"
    assert state(project)[SECOND] == (1, before[SECOND][1], words, "angry")
    project.export(tmp_path / "out.csv")
    exported = {row["id"]: row for row in rows(tmp_path / "out.csv")}
    assert FIRST not in exported
    assert (float(exported[SECOND]["start"]), bool(exported[SECOND]["review"])) == (1, True)


def test_a_new_turn_never_takes_the_id_of_one_that_was_undone(project):
    first = project.turns.split(SECOND, 9.6)
    project.undo()
    assert project.turns.split(SECOND, 9.6) != first


def test_adding_the_folder_again_brings_back_no_mended_turn(project, calls):
    project.turns.move(FIRST, start=1.3)
    project.turns.split(SECOND, 9.6)
    project.turns.delete(THIRD)
    before = state(project)
    assert project.add(load(calls)) == 0
    table = calls / "turns.csv"
    table.write_text(table.read_text().replace(",A,1,", ",A,0.9,"))
    assert project.add(load(calls)) == 0
    assert "where you mended" in project.notices[-1]
    assert state(project) == before


def test_two_copies_of_a_project_are_merged_with_the_mends_of_both(project, tmp_path):
    shutil.copy(project.file.path, copy := tmp_path / "copy.alcurio")
    with Project.open(copy) as theirs:
        theirs.tell(new := theirs.turns.split(FIRST, 1.8), "calm")
    project.turns.move(SECOND, end=10)
    copy.replace(project.file.path)  # as a sync client would
    project.ask()
    merged = state(project)
    assert (merged[FIRST][1], merged[new][3], merged[SECOND][1]) == (1.8, "calm", 10)


def test_a_mend_that_comes_without_its_features_is_measured(project, tmp_path):
    shutil.copy(project.file.path, copy := tmp_path / "copy.alcurio")
    project.turns.split(FIRST, 1.8)
    with Project.open(copy) as theirs:
        theirs.file.save(actions=project.file.actions)
    with Project.open(copy) as theirs:
        assert state(theirs) == state(project)


def test_undo_after_the_recording_has_changed_gives_features_of_the_new_sound(project, calls):
    project.turns.move(SECOND, end=10)
    soundfile.write(calls / "a.wav", call()[0], RATE)
    project.refresh()
    project.undo()
    assert state(project)[SECOND][1] != 10
    assert project.to_review == [SECOND]


def test_undo_measures_a_turn_whose_earlier_place_the_present_features_lack(project):
    before = state(project)
    project.turns.move(SECOND, end=10)
    project.file.features.clear()
    project.use_features(project.dataset)  # They are of the turns as these are now.
    project.undo()
    assert state(project) == before


@pytest.mark.parametrize("scale", [1, 2])
def test_a_table_s_features_are_measured_again_only_if_they_are_unlike_ours(calls, tmp_path, scale):
    data = load(calls)
    data.features[:, :201] *= scale
    with Project.create(tmp_path / "p.alcurio", replace(data, origin={})) as project:
        project.turns.move(FIRST, start=1.2)
        assert state(project)[FIRST][0] == 1.2
        assert any("measured again" in notice for notice in project.notices) == (scale == 2)


def test_a_new_turn_does_not_reveal_the_data_s_own_labels(calls, tmp_path):
    header, *turns = (calls / "turns.csv").read_text().splitlines()
    labelled = [f"{line},{'angry' if k % 2 else 'calm'}" for k, line in enumerate(turns)]
    (calls / "turns.csv").write_text("\n".join([f"{header},label", *labelled]))
    with Project.create(tmp_path / "p.alcurio", load(calls)) as project:
        project.turns.split(FIRST, 1.8)
        assert project.labels == {}


@pytest.mark.parametrize(
    ("mend", "arguments", "cause"),
    [
        ("move", (FIRST, 5, 4), "at least 0.1 s"),
        ("move", (FIRST, float("nan")), "at least 0.1 s"),
        ("move", (FIRST, -1), "within its recording"),
        ("move", (THIRD, 17, 99), "within its recording"),
        ("move", ("b.wav", 1), "no turn"),
        ("split", (FIRST, 8), "cannot be split"),
        ("join", (FIRST, THIRD), "another turn between"),
        ("join", (FIRST, "a.wav@5#2"), "on one channel"),
        ("add", ("b.wav", 1, 2, 0), "no recording"),
        ("add", ("a.wav", 1, 2), "Say which"),
        ("add", ("a.wav", 1, 2, 2), "no channel 3"),
    ],
)
def test_a_mend_that_cannot_be_made_says_why_and_changes_nothing(project, mend, arguments, cause):
    before = project.dataset, len(project.file.actions)
    with pytest.raises(AlcurioError, match=cause):
        getattr(project.turns, mend)(*arguments)
    assert (project.dataset, len(project.file.actions)) == before

import subprocess
import sys

import numpy as np
import pytest

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.data.dataset import Labels
from alcurio_gui.labelling.answers import Answer, How, Topic, Verdict
from alcurio_gui.labelling.assessment import doubted
from alcurio_gui.presenters.step import step_at
from tests.labelling import answer, calls, recordings

ZONES = "curiosity:split_at=4"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "calls.alcurio"


def picture(project):
    run = project.labelling.trial.run
    known = run.known()
    questions = [batch.questions for batch in run.batches]
    return questions, known.answers.tolist(), [b.cuts for b in run.batches], project.ask()


def test_the_api_loads_no_qt(path):
    code = "import sys, alcurio_gui as a; a.Project; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("strategy", [ZONES, "progress", "uncertainty", "curiosity-plus", "random"])
def test_reopening_reads_back_the_questions_and_cuts(path, strategy, monkeypatch):
    with Project.create(path, calls(), strategy=strategy) as project:
        asked = answer(project, 50)
        before, labels = picture(project), project.labels
    assert list(labels) == asked
    kind = type(project.labelling.setup.policy.strategy)
    monkeypatch.setattr(kind, "choose", None)
    monkeypatch.setattr(kind, "cut", None, raising=False)
    with Project.open(path) as project:
        assert (picture(project), project.labels) == (before, labels)


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_changes_of_mind_reopens_as_it_was(path, seed):
    rng, data, expected, past = np.random.default_rng(seed), calls(80), {}, []
    with Project.create(path, data, strategy=ZONES) as project:
        for _ in range(110):
            luck, question = rng.random(), project.ask()
            assert not question or question.id not in expected
            id = question.id if question and luck < 0.6 else rng.choice(data.ids)
            if luck > 0.95:
                project.adjust(strategy=rng.choice([ZONES, ZONES, "uncertainty"]))
            elif luck > 0.8:
                project.undo()
                expected = past.pop() if past else {}
            else:
                label = str(rng.choice(["a", "b", "a", "b", ""]))
                project.tell(id, label) if label else project.skip(id)
                past.append(expected)
                expected = expected | {id: label}
            assert project.labels == {id: label for id, label in expected.items() if label}
        before, run = picture(project), project.labelling.trial.run
        assert [step_at(run, n).labels for n in range(run.labels)] == list(range(run.labels))
        taught = len(run.known().labelled) + len(project.labelling.audits)
        assert taught == len(project.labels)
    with Project.open(path) as project:
        assert picture(project) == before


def test_undo_asks_the_item_again_and_removes_no_row(path):
    with Project.create(path, calls()) as project:
        asked = answer(project, 3)
        project.undo()
        project.undo()
        assert answer(project, 2) == asked[1:]
        assert len(project.person.answers) == 7


def test_the_data_s_own_labels_never_steer_the_questions(tmp_path):
    data, runs = calls(), []
    shuffled = Labels(("a", "b"), np.random.default_rng(0).permutation(data.labels["label"].codes))
    for k, each in enumerate([data, calls(labels={"label": shuffled})]):
        with Project.create(tmp_path / f"{k}.alcurio", each, select=True, sigma="cv") as project:
            for _ in range(50):
                id = project.ask().id
                project.tell(id, "ab"[int(id[4:]) % 2])
            runs.append(list(project.labels))
    assert runs[0] == runs[1]


def test_a_renamed_class_keeps_its_answers_and_a_used_one_cannot_be_dropped(path):
    with Project.create(path, calls(), classes=["angry", "other"]) as project:
        project.tell("item0", "angry")
        project.rename_class("angry", "cross")
        project.add_class("angry")
        project.tell("item1", "angry")
        with pytest.raises(AlcurioError, match="can only be renamed"):
            project.labelling.name_classes([("other", "other"), ("angry", "angry")])
        with pytest.raises(AlcurioError, match="each differently"):
            project.add_class("Other")
    with Project.open(path) as project:
        assert project.labels == {"item0": "cross", "item1": "angry"}


def test_answers_belong_to_their_target_and_pairs_have_their_own_place(path):
    pair = Answer(Topic("arousal", "pairs"), 3, Verdict.SAME, How.ASKED, other=9)
    with Project.create(path, calls(), classes=["low", "high"]) as project:
        project.tell("item3", "high")
        project.person.turn_to("arousal", project.labelling.setup)
        project.person.answers.add([pair])
        assert (project.classes, project.labels) == (("low", "high"), {})
    with Project.open(path, target="label") as project:
        assert project.labels == {"item3": "high"}
        assert project.person.answers.get(pair.topic, 3, 9).verdict is Verdict.SAME


def test_finding_more_of_a_class_asks_for_that_class(path):
    with Project.create(path, calls(600, features=12), audit=0) as project:
        answer(project, 30)
        project.adjust(find="b")
        asked = answer(project, 20)
        assert [project.labels[id] for id in asked].count("b") >= 19


def test_a_slip_is_doubted_until_it_has_been_reviewed(path):
    with Project.create(path, calls(features=30), strategy="random") as project:
        answer(project, 40)
        project.tell(id := project.ask().id, "ab"[int(id[4:]) % 2 - 1])
        assert doubted(project.labelling)[0] == project.labelling.task.item(id)
        project.tell(id, project.labels[id])
        assert doubted(project.labelling) == []


def test_stopping_is_suggested_only_when_every_class_has_labels_and_predictions_settle(path):
    with Project.create(path, calls(600, features=30), strategy="random") as project:
        answer(project, 60)
        assert not project.progress().may_stop
        answer(project, 80)
        progress = project.progress()
        assert progress.may_stop
        assert progress.agreement == (140, 140)
        assert progress.audited > 15
        assert project.labelling.trial.run.labels == 140 - progress.audited
        project.add_class("c")
        assert "fewer than 20 labels of c" in project.progress().advice


def test_a_used_up_pool_asks_nothing(path):
    with Project.create(path, calls(45)) as project:
        assert len(set(answer(project, 45))) == 45
        assert project.ask() is None


def test_recordings_are_found_after_a_move_and_a_project_opens_without_them(tmp_path):
    data = alcurio.load(recordings(tmp_path / "old" / "wav"))
    Project.create(tmp_path / "old" / "p.alcurio", data).close()
    (tmp_path / "old").rename(new := tmp_path / "new")
    with Project.open(new / "p.alcurio") as project:
        assert project.ask().clip.path.is_file()
        np.testing.assert_array_equal(project.dataset.features, data.features)
    (new / "wav").rename(tmp_path / "far")
    with Project.open(new / "p.alcurio") as project:
        project.tell(project.ask().id, "angry")
        with pytest.raises(AlcurioError, match="are not in"):
            project.relocate(new)
        project.relocate(tmp_path / "far")
    with Project.open(new / "p.alcurio") as project:
        assert project.ask().clip.path.is_file()

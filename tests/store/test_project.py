import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from alcurio_gui import AlcurioError, Project
from alcurio_gui.data.dataset import Labels
from alcurio_gui.labelling.annotations import How
from alcurio_gui.presenters.step import step_at
from alcurio_gui.sampling import catalogue
from tests.labelling import answer, calls, history, learner, rows
from tests.problems import PLUGIN

ZONES = "curiosity:split_at=4"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "calls.alcurio"


def picture(project):
    run = history(project)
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
    kind = type(learner(project).setup.policy.strategy)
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
        before, run = picture(project), history(project)
        assert [step_at(run, n).labels for n in range(run.labels)] == list(range(run.labels))
        assert run.labels == learner(project).run.labels == len(project.labels)
    with Project.open(path) as project:
        assert picture(project) == before


def test_undo_asks_the_item_again_and_removes_no_row(path):
    with Project.create(path, calls()) as project:
        asked = answer(project, 3)
        project.undo()
        project.undo()
        assert answer(project, 2) == asked[1:]
        assert sum(len(action.annotations) for action in project.file.actions.values()) == 5


def test_the_data_s_own_labels_never_steer_the_questions(tmp_path):
    data, runs = calls(), []
    shuffled = Labels(("a", "b"), np.random.default_rng(0).permutation(data.labels["label"].codes))
    for k, each in enumerate([data, calls(labels={"label": shuffled})]):
        with Project.create(tmp_path / f"{k}.alcurio", each) as project:
            for _ in range(50):
                id = project.ask().id
                project.tell(id, "ab"[int(id[4:]) % 2])
            runs.append(list(project.labels))
    assert runs[0] == runs[1]


def test_classes_are_renamed_merged_and_deleted_with_their_answers_and_with_undo(path):
    with Project.create(path, calls(), classes=["angry", "sad", "unsure", "other"]) as project:
        for k, name in enumerate(project.classes):
            project.tell(f"item{k}", name)
        project.rename_class("angry", "cross")
        project.add_class("angry")
        project.tell("item4", "angry")
        before = project.labels
        assert list(before.values()) == ["cross", "sad", "unsure", "other", "angry"]
        project.merge_classes(["cross", "angry"], "hot")
        project.delete_class("sad")
        with pytest.raises(AlcurioError, match="already"):
            project.add_class("Other")
    with Project.open(path) as project:
        assert project.classes == ("hot", "unsure", "other")
        assert project.labels == {
            "item0": "hot",
            "item2": "unsure",
            "item3": "other",
            "item4": "hot",
        }
        project.undo()
        project.undo()
        assert project.labels == before


def test_answers_belong_to_their_target(path):
    with Project.create(path, calls(), classes=["low", "high"]) as project:
        project.tell("item3", "high")
        project.session.turn_to("classes", "arousal")
        assert (project.classes, project.labels) == (("low", "high"), {})
    with Project.open(path, target="label") as project:
        assert project.labels == {"item3": "high"}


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
        assert learner(project).doubts()[0].items == (id,)
        project.tell(id, project.labels[id])
        assert learner(project).doubts() == []


def test_stopping_is_suggested_only_when_every_class_has_labels_and_predictions_settle(path):
    with Project.create(path, calls(600, features=30), strategy="random", audit=0.2) as project:
        answer(project, 60)
        assert not project.progress().may_stop
        answer(project, 80)
        progress = project.progress()
        assert progress.may_stop
        assert progress.agreement == (140, 140)
        assert progress.audited > 15
        assert learner(project).run.labels == 140
        project.add_class("c")
        assert "“c” has fewer than 20 labels" in project.progress().advice


def test_a_used_up_pool_asks_nothing(path):
    with Project.create(path, calls(45)) as project:
        assert len(set(answer(project, 45))) == 45
        assert project.ask() is None


@pytest.mark.parametrize(
    "setting", [{"select": True}, {"sigma": "cv", "model": "parzen"}, {"noise": 0.1}, {"what": 1}]
)
def test_a_setting_that_a_person_s_run_cannot_follow_is_refused(path, setting):
    with pytest.raises(AlcurioError, match=r"simulation|no setting"):
        Project.create(path, calls(), **setting)
    assert not path.exists()


def test_a_budget_and_a_batch_size_are_followed(path):
    with Project.create(path, calls(), budget=8, batch=4, strategy="uncertainty") as project:
        answer(project, 5)
        assert len(project.session.log(project.session.question())) == 8
        answer(project, 3)
        assert project.ask() is None


def test_undo_goes_back_through_classes_and_pairs_in_order_and_redo_comes_forward(path):
    with Project.create(path, calls()) as project:
        project.tell("item0", "a")
        project.tell_pair("item1", "item2", "A")
        project.tell("item3", "b")
        assert [project.undo(), project.undo()] == ["Took back “b”.", "Took back “A”."]
        assert (project.labels, project.scores) == ({"item0": "a"}, {})
        assert project.redo() == "Restored “A”."
        assert project.scores
    with Project.open(path) as project:
        project.redo()
        assert project.labels == {"item0": "a", "item3": "b"}
        project.undo()
        project.tell("item4", "a")
        assert project.redo() == "There is nothing to redo."


def test_a_project_goes_on_and_exports_without_the_plugin_that_it_names(path, tmp_path):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN)
    catalogue.load_plugin(plugin)
    with Project.create(path, calls(), strategy="leftmost") as project:
        asked = answer(project, 6)
    catalogue.strategies.cache_clear()
    with Project.open(path) as project:
        project.export(tmp_path / "out.csv")
        assert list(project.labels) == asked
        assert history(project).labels == 6
        answer(project, 2)
        assert 'no strategy "leftmost"' in project.notices[0]
    catalogue.load_plugin(plugin)
    with Project.open(path) as project:
        assert learner(project).setup.policy.strategy.name == "leftmost"


@pytest.mark.parametrize("harm", ["DROP TABLE log", "UPDATE log SET json = '{\"query\": 1}'"])
def test_a_project_goes_on_and_exports_without_its_log(path, tmp_path, harm):
    with Project.create(path, calls(), strategy=ZONES) as project:
        asked = answer(project, 20)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(harm)
    with Project.open(path) as project:
        asked += answer(project, 5)
        project.export(tmp_path / "out.csv")
        assert history(project).labels == 25
    assert {row["id"] for row in rows(tmp_path / "out.csv") if row["label"]} == set(asked)


def test_an_unreadable_set_up_is_mentioned_and_kept(path):
    Project.create(path, calls()).close()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "UPDATE documents SET json = replace(json, 'curiosity', 'x') WHERE id = 'bookmark'"
        )
    for _ in range(2):
        with Project.open(path) as project:
            assert "set-up cannot be read" in project.notices[0]
            project.keep_bookmark(project.bookmark)


def test_ids_that_are_numbers_can_be_told_as_they_were_asked(path):
    with Project.create(path, calls(ids=np.arange(200))) as project:
        project.tell(id := project.ask().id, "a")
        project.tell(7, "b")
        assert project.labels == {id: "a", "7": "b"}


def test_the_labels_that_the_data_has_are_used_and_exported_unless_blind(tmp_path):
    codes = np.where(np.arange(200) < 190, np.arange(200) % 2, -1)
    data = calls(labels={"label": Labels(("a", "b"), codes)})
    with Project.create(tmp_path / "a.alcurio", data) as project:
        assert int(project.ask().id[4:]) >= 190
        project.tell("item0", "b")
        project.rename_class("a", "angry")
        project.export(tmp_path / "out.csv")
    found = [(row["label"], row["how"]) for row in rows(tmp_path / "out.csv")]
    assert found[:3] == [("b", How.REVIEWED), ("b", How.DATA), ("angry", How.DATA)]
    with Project.create(tmp_path / "b.alcurio", data, blind=True) as project:
        assert project.labels == {}


def test_an_explanation_adds_up_after_an_answer_has_been_corrected(path):
    with Project.create(path, calls(), strategy="curiosity-plus") as project:
        first = answer(project, 12)[0]
        project.tell(first, "ab"[project.labels[first] == "a"])
        run = history(project)
    standings = [each for n in range(12) for each in step_at(run, n).standings]
    assert [e.score for e in standings] == pytest.approx([sum(e.terms) for e in standings], 1e-3)

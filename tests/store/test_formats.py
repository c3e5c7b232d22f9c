"""The saved files here stand for those that users have. Never make them again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from alcurio_gui import Project
from alcurio_gui.labelling.guidelines import Guidelines
from tests.labelling import answer, history, learner, rows

HERE = Path(__file__).parent


def test_a_project_of_format_1_opens_whole(tmp_path):
    saved = shutil.copy(HERE / "format-1.alcurio", tmp_path)
    with Project.open(saved) as project:
        assert project.dataset.features.shape == (60, 3)
        assert project.dataset.features[0].tolist() == pytest.approx(
            [-0.0787923, -1.174965, 1.2535458]
        )
        assert project.labels == {
            "item32": "a",
            "item30": "a",
            "item7": "b",
            "item6": "a",
            "item13": "b",
            "item26": "a",
            "item31": "b",
            "item15": "b",
            "item28": "a",
        }
        assert project.ask().id == "item19"
        assert len(history(project).cuts) == 3
        comparing = learner(project, "pairs")
        assert comparing.question.name == "tension"
        assert [each.value for each in comparing.answers.final] == [
            "A",
            "B",
            "about the same",
            "unsure",
        ]
        assert tuple(side.id for side in project.ask_pair()) == ("item59", "item46")
        branch = project.bookmark.setup
        assert [(n, policy.strategy.spec) for n, policy in branch.changes] == [(10, "uncertainty")]
        assert (len(project.bookmark.others), project.bookmark.view.labels) == (1, 20)
        answer(project, 1)


def test_migration_keeps_every_answer_with_its_note_time_audit_and_history(tmp_path):
    """The table beside the project is what 0.2.0 exported from it."""
    saved = Path(shutil.copy(HERE / "format-1-audited.alcurio", tmp_path))
    with Project.open(saved) as project:
        project.adjust(audit=0.2)
    assert (tmp_path / "format-1-audited (format 1).alcurio").read_bytes() == (
        HERE / saved.name
    ).read_bytes()
    with Project.open(saved) as project:
        for table in ("labels", "pairs"):
            project.export(tmp_path / f"{table}.csv", table=table)
        kept = "id", "label", "verdict", "how", "who", "when", "note"
        ours, theirs = (
            [[row[c] for c in kept] for row in rows(path)]
            for path in (tmp_path / "labels.csv", HERE / "format-1-audited.csv")
        )
        assert ours == theirs
        pairs = [(row["answer"], row["note"]) for row in rows(tmp_path / "pairs.csv")]
        assert pairs == [("A", "loud"), ("B is unusable", ""), ("about the same", "")]
        assert project.ask().id == "item49"
        assert (len(history(project).cuts), project.progress().audited) == (8, 4)
        labels = len(project.labels)
        project.redo()
        assert len(project.labels) == labels + 1
        assert [project.undo() for _ in range(6)][-1] == "Took back 4 imported answers."


def test_reading_a_project_of_format_1_leaves_it_as_it_is(tmp_path):
    saved = Path(shutil.copy(HERE / "format-1.alcurio", tmp_path))
    with Project.open(saved, read_only=True) as project:
        project.export(tmp_path / "out.csv")
    assert saved.read_bytes() == (HERE / saved.name).read_bytes()


def test_in_format_1_the_latest_answer_stands_whoever_gave_the_earlier_ones(tmp_path):
    saved = shutil.copy(HERE / "format-1.alcurio", tmp_path)
    said = [(50, 0, "ana"), (50, 0, "ben"), (51, 0, "ana"), (51, None, "ben"), (50, 1, "cem")]
    with closing(sqlite3.connect(saved)) as db, db:
        db.executemany(
            "INSERT INTO answers (target, kind, item, verdict, how, label, note, who, time) "
            "VALUES ('label', 'classes', ?, ?, 'reviewed', ?, '', ?, '')",
            [
                (item, "unsure" if label is None else "class", label, who)
                for item, label, who in said
            ],
        )
    with Project.open(saved) as project:
        assert project.labels["item50"] == "b"
        assert "item51" not in project.labels
        project.undo()
        assert project.labels["item50"] == "a"


def test_a_project_of_format_2_opens_whole(tmp_path):
    with Project.open(
        shutil.copy(HERE / "format-2.alcurio", tmp_path), annotator="first"
    ) as project:
        assert project.notices == []
        assert project.dataset.features.shape == (70, 3)
        assert project.dataset.features[69] == pytest.approx([-0.71236171, -0.66731898, 1.9437688])
        assert project.classes == ("angry", "calm")
        angry = {id for id, label in project.labels.items() if label == "angry"}
        assert angry == {"item13", "item35", "item19", "item21", "item65"}
        assert len(project.labels) == 13
        assert project.votes("label")["item65"] == {"first": "angry", "second": "calm"}
        assert project.votes("arousal") == {f"item{k}": {"first": k + 2} for k in range(5)}
        assert project.votes("tension") == {
            ("item1", "item2"): {"first": "A"},
            ("item2", "item3"): {"first": "about the same"},
        }
        table = project.table("labels")
        said = {id: rest for id, *rest in table.select("id", "verdict", "note").rows()}
        assert (said["item50"][0], said["item51"][0]) == ("unsure", "unusable")
        assert said["item13"][1] == "loud"
        assert "item52" not in said
        guidelines = Guidelines.of(project.session.question("classes"), project.dataset)
        assert guidelines == ("Judge the voice.", {"item65": "angry"})
        assert project.undo() == "Took back “about the same”."
        assert project.ask().id not in project.votes("arousal")

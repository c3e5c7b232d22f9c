"""Turns of recordings, where they meet retiring, several questions and projects in memory."""

import numpy as np
import pytest

from alcurio_gui import Project, load
from alcurio_gui.data.dataset import MIXED, Audio
from tests.calls import folder_of_calls
from tests.labelling import calls


@pytest.mark.parametrize("table", ["labels", "ratings"])
def test_a_recording_counts_only_the_items_that_are_not_retired(table, tmp_path):
    files, starts = np.array([*"aaabbc"], object), np.arange(6.0)
    data = calls(6, audio=Audio(tmp_path, files, starts, starts + 1, np.full(6, MIXED)))
    project = Project.create(None, data)
    project.rate("tension")
    project.tell(data.ids[1], 3)
    project.retire(data.ids[0], data.ids[5])
    found = project.table(table, per_recording=True)
    assert found.select("file", "items").rows() == [("a", 2), ("b", 2)]


@pytest.fixture
def project(tmp_path, measured_here):
    data = load(folder_of_calls(tmp_path / "calls", a=[2]))
    return Project.create(None, data, ["angry", "calm"], target="emotion")


def test_annotation_files_have_the_classes_when_questions_share_a_listen(project, tmp_path):
    project.rate("arousal")
    project.together("arousal", "emotion")
    project.tell("a.wav@9#1", {"emotion": "angry", "arousal": 6})
    project.export(tmp_path / "out", format="audacity")
    assert "\tangry [channel 1]" in (tmp_path / "out" / "a.txt").read_text()
    assert "Export arousal to another folder" in project.notices[-1]


def test_a_project_in_memory_stays_there_when_a_turn_is_mended(project):
    project.turns.move("a.wav@9#1", end=10)
    project.turns.delete("a.wav@1#1")
    assert project.file.path is None

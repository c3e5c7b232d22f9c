"""A simulated person, and recordings for them to hear."""

import csv

import numpy as np
import soundfile

from alcurio_gui.presenters.annotator_run import AnnotatorRun
from tests.problems import blobs


def answer(project, times):
    """Answer as the data would. Returns the ids that were asked."""
    data, asked = project.dataset, []
    truth = data.labels["label"]
    for _ in range(times):
        asked.append(id := project.ask().id)
        project.tell(id, truth.classes[truth.codes[data.rows[id]]])
    return asked


def learner(project, kind="classes"):
    return project.session.learner(project.session.question(kind))


def history(project):
    """The run that Explore shows."""
    question = project.session.question("classes")
    return AnnotatorRun.of(learner(project), project.session.log(question), None).simulation.run


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def calls(items=200, **more):
    return blobs(items, is_test=None, **more)


def tone(path, hertz, seconds=0.4):
    path.parent.mkdir(parents=True, exist_ok=True)
    time = np.arange(int(16_000 * seconds)) / 16_000
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * hertz * time), 16_000)


def recordings(folder, count=12, seconds=0.4, first=0):
    """Tones whose files' names give their class away."""
    for k in range(first, first + count):
        tone(folder / f"secret-{'xy'[k % 2]}{k}.wav", 130 + 110 * (k % 2) + 3 * k, seconds)
    return folder

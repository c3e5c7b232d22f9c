"""Labelling jobs through `Project`, and what a person may do in the course of one."""

import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from alcurio_gui import Project
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import UNLABELLED, Labels


class Job:
    """A project, and a simulated person who answers with the labels of `data`."""

    def __init__(self, project, data):
        labels = data.labels["emotion"]
        self.project = project
        self.truth = dict(zip(data.ids, np.array(labels.classes)[labels.codes], strict=True))

    def answer(self, times):
        for _ in range(times):
            id = self.project.ask().id
            self.project.tell(id, self.truth[id])
        return self

    def import_labels(self, ids):
        path = self.project.file.path.with_suffix(".csv")
        path.write_text("\n".join(["id,label", *(f"{id},{self.truth[id]}" for id in ids)]))
        self.project.import_labels(path)
        return self

    @property
    def learner(self):
        return self.project.session.learner(self.project.session.question("classes"))

    def finding(self):
        """For the first class: the average precision on all items, and how many were heard."""
        name, columns = self.project.classes[0], self.learner.table("labels", None)
        is_member = [self.truth[id] == name for id in columns["id"]]
        precision = average_precision_score(is_member, columns[f"p_{name}"])
        return precision, columns["label"].count(name)

    def unanswered(self):
        """The ids, true classes and exported predictions of the items without an answer."""
        columns = self.learner.table("labels", None)
        rest = np.array(columns["label"]) == ""
        ids = np.array(columns["id"])[rest]
        return ids, np.array([self.truth[id] for id in ids]), columns["predicted"][rest].astype(str)


@contextmanager
def job(data, seed, start=None, **settings):
    """A job on `data`, or on `start`: some of its items, with any labels that come with them."""
    classes = data.labels["emotion"].classes
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(
            Path(folder) / "job.alcurio", start or data.bare(), classes, seed=seed, **settings
        ) as project,
    ):
        yield Job(project, data)


# Each situation yields a title and the job, at the moments when its intervals are to be checked.


def plain(data, seed, stops=(30, 100, 200), **settings):
    with job(data, seed, **settings) as each:
        for more, stop in zip(np.diff([0, *stops]), stops, strict=True):
            yield f"{stop} answers", each.answer(more)


def faint(data, seed, **settings):
    """Two classes that the features tell apart poorly (odd seeds), or not at all."""
    rng, codes = np.random.default_rng(seed), data.labels["emotion"].codes % 2
    codes = np.where(rng.random(len(data)) < 0.5 * (seed % 2), codes, rng.permutation(codes))
    with job(
        replace(data, labels={"emotion": Labels(("x", "y"), codes)}), seed, **settings
    ) as each:
        for more in (30, 30, 40):
            yield "Little or nothing to learn", each.answer(more)


def find(data, seed, **settings):
    """300 answers, and then 250 in search of the first class."""
    with job(data, seed, **settings) as each:
        for more in (30, 70, 200):
            yield "A rare class", each.answer(more)
        each.project.adjust(find=each.project.classes[0])
        yield "After Find", each.answer(100)
        yield "After Find", each.answer(150)


def imports(data, seed, **settings):
    """100 answers, an import of 80% of what is left of the first class, and 50 more answers."""
    with job(data, seed, **settings) as each:
        ids, truth, _ = each.answer(100).unanswered()
        members = np.random.default_rng(seed).permutation(ids[truth == each.project.classes[0]])
        yield "After an import", each.import_labels(members[len(members) // 5 :])
        yield "After an import", each.answer(50)


def own_labels(data, seed, **settings):
    """The data comes with labels for 70% of one class and 2% of the others."""
    labels = data.labels["emotion"]
    given = np.random.default_rng(seed).random(len(data)) < np.where(labels.codes == 0, 0.7, 0.02)
    partial = Labels(labels.classes, np.where(given, labels.codes, UNLABELLED))
    with job(data, seed, replace(data, labels={"emotion": partial}), **settings) as each:
        yield "The data's own labels", each.answer(30)
        yield "The data's own labels", each.answer(70)


def added(data, seed, other, **settings):
    """Half of the clips come later, as they are in `other`, and with less of the first class."""
    rng, codes = np.random.default_rng(seed), data.labels["emotion"].codes
    is_late = rng.random(len(data)) < np.where(codes == 0, 0.25, 0.5)
    names = "clip " + data.ids
    data, other = replace(data, ids=names), replace(other, ids=names)
    with job(data, seed, take(data, np.flatnonzero(~is_late)).bare(), **settings) as each:
        each.answer(100).project.add(take(other, np.flatnonzero(is_late)).bare())
        yield "Added recordings", each
        yield "Added recordings", each.answer(50)

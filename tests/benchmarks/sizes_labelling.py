"""The rows of the table by size that are about labelling: projects in a script, and Label."""

import time
from functools import partial

import numpy as np
import polars as pl
from PySide6.QtWidgets import QApplication

import alcurio_gui as alcurio
from alcurio_gui.labelling.annotations import Annotation, How
from tests.benchmarks.common import seconds
from tests.ui.driver import settle, wait_until

TEAM = "ana", "ben", "cy"


def median(work, times=9):
    return np.median([seconds(work) for _ in range(times)])


def true_classes(data):
    labels = data.labels["label"]
    return np.array(labels.classes)[labels.codes]


def vote(session, name, data, count):
    """Answer for the data's first items in one action, a fifth of them at random."""
    question, rng = session.question("classes"), np.random.default_rng(TEAM.index(name))
    truth = true_classes(data)
    said = np.where(rng.random(count) < 0.2, rng.choice(truth, count), truth[:count])
    votes = [
        Annotation(question.key, (id,), question.read(each), How.ASKED, name)
        for id, each in zip(data.ids[:count], said, strict=True)
    ]
    with session.lock:
        session.record("some answers", votes)


def api(table, size):
    """It leaves a project beside the table."""
    data, path = alcurio.load(table), table.with_suffix(".alcurio")
    yield "`Project.create`", seconds(lambda: alcurio.Project.create(path, data).close())
    with alcurio.Project.open(path) as project:
        for part in (_classes, _team, _ratings, _pairs):
            yield from part(project, size)
        project.session.turn_to("classes")


def _classes(project, size):
    truth, earlier = true_classes(project.dataset), project.file.path.with_name("earlier.csv")
    labels = pl.DataFrame({"id": project.dataset.ids.tolist(), "label": truth})
    labels.head(size.labels).write_csv(earlier)

    def answer():
        id = project.ask().id
        project.tell(id, truth[project.dataset.rows[id]])

    yield "`import_labels`", seconds(lambda: project.import_labels(earlier))
    yield "`ask`, the first time", seconds(project.ask)
    yield "`ask` and `tell`", median(answer, 31)  # enough for an estimate of the quality
    yield "`progress`, with the quality", seconds(project.progress)


def _team(project, size):
    folder = project.file.path.with_name("team")
    yield "`hand_out` to three", seconds(lambda: project.hand_out(TEAM, folder))
    paths, out = sorted(folder.glob("*.alcurio")), folder / "merged.alcurio"
    for path in paths:
        with alcurio.Project.open(path) as theirs:
            vote(theirs.session, theirs.annotator, project.dataset, size.labels)
    yield "`merge` of the three", seconds(lambda: alcurio.merge(paths, out))
    with alcurio.Project.open(out) as merged:
        yield "`agreement`", seconds(merged.agreement)


def _ratings(project, size):
    ratings, rows = project.dataset.ratings["arousal"].values.clip(1, 7), project.dataset.rows

    def answer():
        id = project.ask().id
        project.tell(id, ratings[rows[id]])

    yield "`rate` and `ask`", seconds(lambda: (project.rate("energy"), project.ask()))
    yield "`ask` and `tell`, ratings", median(answer)


def _pairs(project, size):
    ratings, rows = project.dataset.ratings["arousal"].values, project.dataset.rows

    def answer():
        a, b = (each.id for each in project.ask_pair())
        project.tell_pair(a, b, "A" if ratings[rows[a]] > ratings[rows[b]] else "B")

    first = seconds(lambda: (project.compare("arousal"), project.ask_pair()))
    yield "`compare` and `ask_pair`", first
    yield "`ask_pair` and `tell_pair`", median(answer)


class Stopwatch:
    """Times what is done in Label, and keeps the wait for the first sign of each result."""

    def __init__(self, label):
        self.label, self.first_signs = label, []

    def __call__(self, act, is_done=lambda page: True):
        """Seconds until a new page that `is_done` has been painted."""
        label, before, start = self.label, self.label.page, time.perf_counter()
        act()
        wait_until(lambda: label.page is not before or label.busy.isVisible())
        QApplication.processEvents()
        self.first_signs.append(time.perf_counter() - start)
        wait_until(lambda: label.page is not before and is_done(label.page))
        QApplication.processEvents()
        return time.perf_counter() - start

    def answers(self, times, choose):
        """The median wait for the next card. `choose` gives a button's number for a card."""
        bar = self.label.card.answers
        return np.median(
            [self(bar.buttons[choose(self.label.page.card)].click) for _ in range(times)]
        )

    def begin(self, kind):
        """Turn to another kind of question and start it."""
        label = self.label
        turning = self(partial(label.sidebar.question_picked.emit, kind, ""))
        return turning + self(label.start.start.click, lambda page: page.card)


def label_workspace(window, size):
    switching = seconds(lambda: (window.show_label(), QApplication.processEvents()))
    yield "Label: opening", switching + seconds(lambda: wait_until(lambda: window.workspace.page))
    label, data, rng = window.workspace, window.dataset, np.random.default_rng(0)
    timed, codes = Stopwatch(label), data.labels["label"].codes

    def true_class(card):
        return codes[data.rows[card.items[0]]]

    yield "Label: the first item", timed(label.start.start.click, lambda page: page.card)
    yield "Label: the next item", timed.answers(40, true_class)
    answer = label.card.answers.buttons[true_class(label.page.card)].click
    yield "Label: the quality figure", timed(answer, lambda page: _has_all_answers(page, 41))
    yield "Label: undo", timed(label.undo)
    find = partial(label.panels["classes"].adjusted.emit, {"find": "a"})
    yield "Label: Find", timed(find)
    label.worker.send(lambda: [vote(label.project.session, n, data, size.labels) for n in TEAM])
    settle(window)
    yield "Label: the team's panel", timed(label.refresh, _is_reported)
    yield "Label: the next item, in a team", timed.answers(5, true_class)
    timed(label.settle)
    yield "Label: settling a disagreement", timed.answers(5, true_class)
    yield "Label: the first pair", timed.begin("pairs")
    yield "Label: the next pair", timed.answers(20, lambda card: rng.integers(3))
    yield "Label: the first rating", timed.begin("ratings")
    yield "Label: the next rating", timed.answers(20, lambda card: rng.integers(5))
    yield "Label: the longest wait for a visible answer", max(switching, *timed.first_signs)


def _is_reported(page):
    return page.team and not page.has_idle_work


def _has_all_answers(page, answers):
    return page.report and len(page.report.history) == answers

import csv

import pytest
from sklearn import metrics

from alcurio_gui.cli import main
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.loading import read_source
from alcurio_gui.sampling.measures import MEASURES, how_often_right
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from alcurio_gui.sampling.strategies.random import Random
from alcurio_gui.studies.outcome import outcome
from tests.ui.driver import copied_command, pick, press

RARE = Setup.of(data="toy:shape=rare,pool=400,test=400", budget=40, strategy="curiosity:split_at=8")


@pytest.mark.parametrize("decision", ["balanced", "probable", "threshold"])
def test_explore_and_compare_agree_with_scikit_learn_on_every_measure(decision):
    setup, dataset = RARE.updated({"decision": decision}), read_source(RARE.source)
    frame = Controller(dataset, Bookmark(setup, view=View(labels=40))).frame()
    for lane, each in ((frame.lanes[0], setup), (frame.baseline, setup.with_strategy(Random()))):
        compared = outcome(Tasks(dataset), each)
        assert all((lane.curves[name] == compared.curve(name)).all() for name in MEASURES)
    task, learner = frame.scene.task, frame.step.known.learner
    decided = setup.policy.decisive(learner, learner.fitted(40)(task.test), 40).argmax(axis=0)
    scores = frame.lanes[0].scores_at(40)
    for name in ("accuracy", "balanced_accuracy", "f1"):
        expected = getattr(metrics, f"{name}_score")(task.test_truth, decided)
        assert scores[name] == pytest.approx(expected)
    assert scores["found"] == frame.step.answers.sum()


def test_a_branch_has_every_measure_from_its_first_label():
    dataset = read_source(RARE.source)
    controller = Controller(dataset, Bookmark(RARE, view=View(labels=20)))
    controller.frame()
    controller.branch()
    controller.seek(40)
    parent, branch = controller.frame().lanes
    assert all((parent.curves[name] == branch.curves[name]).all() for name in MEASURES)


def test_a_missed_rare_class_is_not_hidden_by_the_accuracy():
    assert how_often_right(0.92, 0.5) == ["92% right", "50% per class"]
    assert how_often_right(0.9, 0.89) == ["90% right"]


def test_the_curve_shows_the_picked_measure_and_a_snapshot_the_same(window, tmp_path):
    card, setup = window.explore.curve_card, window.explore.frame.setup
    pick(card.measure, "f1")
    lane = window.explore.frame.lanes[0]
    assert window.explore.frame.setup == setup
    assert card.plot.table()["value"][-1] == lane.curves["f1"][-1]
    assert card.right.text() == f"{lane.curves['accuracy'][-1]:.0%} right"
    press(window, "Ctrl+Shift+C")
    assert main([*copied_command(), "--plot", "curve", "--out", str(tmp_path / "f1.csv")]) == 0
    rows = csv.DictReader((tmp_path / "f1.csv").read_text(encoding="utf-8").splitlines())
    assert [float(row["value"]) for row in rows] == pytest.approx(card.plot.table()["value"])

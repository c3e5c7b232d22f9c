import gc
import itertools
import re
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alcurio_gui import simulate
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Interrupted, interruptible
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.searches import DROP
from alcurio_gui.presenters.step import Stage
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.project.setup_files import from_document, to_document
from alcurio_gui.sampling.setup import Setup
from tests.problems import asked, blobs

DATA = blobs(items=150)
SETUP = Setup.of(strategy="curiosity:split_at=6", target="arousal", budget=60)
CHANGES = [
    {"strategy": "curiosity:alpha=0.1,split_at=5"},
    {"strategy": "curiosity:alpha=0.9,split_at=8"},
    {"strategy": "progress:split_at=7"},
    {"strategy": "uncertainty"},
    {"strategy": "risk:candidates=3"},
    {"strategy": "random"},
    {"model": "logistic"},
    {"model": "parzen"},
    {"sigma": 0.2},
    {"batch": 4},
    {"batch": 1},
    {"margin": 0.2},
    {"plane": ("PC1", "PC2")},
]
commands = st.one_of(
    st.tuples(st.just("seek"), st.integers(0, 70)),
    st.tuples(st.sampled_from(["advance", "advance_stage"]), st.sampled_from([-1, 1])),
    st.tuples(st.just("adjust"), st.sampled_from(CHANGES)),
    st.tuples(st.just("branch")),
    st.tuples(st.sampled_from(["pick", "remove"]), st.integers(0, 3)),
    st.tuples(st.just("run_until"), st.sampled_from(["cut", "drop"])),
)


def controller_at(labels, setup=SETUP, **view):
    return Controller(DATA, Bookmark(setup, view=View(labels=labels, **view)))


def state(frame):
    step, lane = frame.step, frame.lanes[frame.current]
    zones = [(s.zone.id, s.zone.members.tolist(), s.terms, s.score) for s in step.standings]
    return (
        (step.labels, step.stage, step.stages, step.question, frame.sentence, frame.reason, zones),
        (step.labelled.tolist(), step.answers.tolist()),
        None if step.utility is None else step.utility.tobytes(),
        lane.aucs[lane.labels <= step.labels].tolist(),
    )


@given(st.lists(st.tuples(commands, st.integers(0, 40)), min_size=8, max_size=25))
def test_any_route_with_any_interruptions_ends_where_a_fresh_replay_does(route):
    controller = controller_at(20)
    for (name, *arguments), patience in route:
        if name != "branch" or len(controller.setups) < 4:
            getattr(controller, name)(*arguments)
        try:
            with interruptible((n > patience for n in itertools.count()).__next__):
                controller.frame()
        except Interrupted:
            pass
    frame = controller.frame()
    fresh = Controller(DATA, from_document(to_document(frame.bookmark)))
    again = fresh.frame()
    assert state(frame) == state(again)
    # One matrix product serves as many labels as the route brings, which moves the last bits.
    np.testing.assert_allclose(frame.scene.weights, again.scene.weights, rtol=1e-12)


@pytest.mark.parametrize("batch", [1, 4])
def test_the_numbers_in_an_explanation_are_those_that_the_sampler_used(batch):
    setup = SETUP.updated({"batch": batch, "alpha": 0.3})
    batches = simulate(DATA, setup).run.batches
    questions = [question for each in batches for question in each.questions]
    controller = controller_at(2, setup)
    for question in questions[2:]:
        frame = controller.frame()
        zone, score, exploit, mix, explore, density = map(
            float,
            re.findall(r"\d+\.?\d*", frame.reason)[:5]
            + re.findall(r"Density ([\d.]+)", frame.reason),
        )
        assert (zone, exploit, explore) == (question.zone, 0.7, 0.3)
        assert score == pytest.approx(max(question.scores), abs=5e-4)
        assert score == pytest.approx(exploit * mix + explore * (1 - density), abs=1e-3)
        ties = question.scores.count(max(question.scores))
        assert (f"one of {ties}, at random" in frame.reason) == (ties > 1)
        assert question.among == 1 or f"one of {question.among}, at random" in frame.sentence
        assert all(sum(s.terms) == s.score for s in frame.step.standings if s.score > -np.inf)
        controller.advance(1)


def test_stages_come_in_the_papers_order_and_the_button_names_the_next():
    controller, seen = controller_at(4), []
    for _ in range(11):
        frame = controller.frame()
        seen.append((frame.step.labels, frame.step.stage.value, frame.next_stage))
        controller.advance_stage(1)
    assert [stage for _, stage, _ in seen] == [
        "B",
        "C",
        "D",
        "A",
        "B",
        "C",
        "D",
        "i",
        "ii",
        "A",
        "B",
    ]
    assert [name for *_, name in seen[4:10]] == ["Ask", "Train", "Cut", "Copy", "Choose", "Draw"]
    controller.advance_stage(-1)
    for labels, stage, _ in reversed(seen):
        assert (controller.frame().step.labels, controller.frame().step.stage) == (labels, stage)
        controller.advance_stage(-1)


def test_a_slider_replays_from_the_start_but_on_a_branch_keeps_the_past():
    controller = controller_at(30)
    before = controller.frame().step.labelled.tolist()
    controller.branch()
    controller.adjust({"alpha": 1})
    controller.seek(60)
    frame = controller.frame()
    original = asked(simulate(DATA, SETUP))
    assert frame.step.labelled[:30].tolist() == before
    assert frame.step.labelled.tolist() != original
    assert [lane.title for lane in frame.lanes] == ["curiosity", "curiosity → α 1 from 30"]
    controller.pick(0)
    assert controller.frame().step.labelled.tolist() == original
    controller.adjust({"alpha": 1})
    assert controller.frame().step.labelled[:30].tolist() != before


def test_runs_side_by_side_step_together():
    controller = controller_at(10, side_by_side=True)
    controller.add(SETUP.updated({"strategy": "uncertainty"}))
    controller.advance(5)
    assert [scene.step.labels for scene in controller.frame().scenes.values()] == [15, 15]


def test_searches_stop_at_the_first_match():
    whole, controller = simulate(DATA, SETUP), controller_at(20)
    controller.run_until("cut")
    step = controller.frame().step
    assert step.stage is Stage.CUT
    assert (step.labels, step.zone) == next(cut for cut in whole.run.cuts if cut[0] > 20)

    zone = next(s.zone for s in step.standings if set(s.zone.members) & set(asked(whole)[45:]))
    controller.look(zone=zone.id)
    controller.run_until("zone")
    later = (n for n, item in enumerate(asked(whole)) if n > step.labels and item in zone.members)
    assert controller.frame().step.labels == next(later)

    controller.find(whole.task.id(asked(whole)[7]))
    controller.run_until("item")
    assert controller.frame().step.labels == 7

    controller.run_until("drop")
    falls = zip(whole.positions[1:], -np.diff(whole.aucs), strict=True)
    assert controller.frame().step.labels == next(n for n, f in falls if n > 7 and f >= DROP)


def test_a_search_that_finds_nothing_says_so_and_stays_put():
    controller = controller_at(10, SETUP.updated({"split_at": 99}))
    controller.run_until("cut")
    frame = controller.frame()
    assert (frame.step.labels, frame.notice) == (10, "No zone is cut before the run ends.")


def test_a_setting_that_cannot_run_is_taken_back():
    controller = controller_at(10)
    before = state(controller.frame())
    controller.adjust({"margin": 2})
    with pytest.raises(AlcurioError, match="Lower the margin"):
        controller.frame()
    assert state(controller.frame()) == before


def test_the_inspector_shows_a_past_cut_as_it_was_made():
    controller = controller_at(50, zone=1)
    controller.inspect(True)
    frame = controller.frame()
    shown, place = frame.inspection, frame.step.partition.cuts[1].place
    assert shown.was_made
    assert shown.best.argmin() == shown.feature == place.feature
    best = np.where(shown.allowed, shown.scores, np.inf).argmin()
    assert (shown.values[best], shown.scores[best]) == pytest.approx(shown.winner[1:])
    assert shown.winner[2] == place.variance


def test_a_full_zone_that_stays_whole_says_why():
    data = blobs()
    data.features[:] = 1
    controller = Controller(data, Bookmark(SETUP, view=View(labels=8, stage="i")))
    assert "stays whole: no cut leaves 25%" in controller.frame().sentence


@pytest.mark.parametrize("plane", [(), ("PC1", "PC2"), ("f2", "f0")])
def test_zones_are_rectangles_only_where_every_item_lies_in_its_own(plane):
    scene = controller_at(50, SETUP.but(plane=plane), layout="projection").frame().scene
    assert bool(scene.boxes) == bool(plane)
    for (x, y), zone in zip(scene.plane.pool.T, scene.zone_of, strict=True) if plane else ():
        left, right, bottom, top = scene.boxes[zone]
        assert left < x <= right
        assert bottom < y <= top


def test_a_cut_along_a_shown_feature_is_a_true_line_in_its_own_units():
    cut = controller_at(50).frame().step.partition.cuts[1]
    scene = controller_at(50, axes=("PC1", f"f{cut.place.feature}")).frame().scene
    axis, value = scene.cut_lines[1]
    left = np.isin(scene.zone_of, scene.step.partition.leaves(cut.left))
    assert axis == 1
    assert ((DATA.features[scene.task.rows, cut.place.feature] <= value) == left).all()


def test_a_dropped_run_is_freed_without_a_garbage_collection():
    gc.disable()
    try:
        controller = controller_at(20)
        learner = weakref.ref(controller.frame().step.known.learner)
        for alpha in range(30):
            controller.adjust({"alpha": alpha / 100})
            controller.frame()
        assert learner() is None
    finally:
        gc.enable()

import numpy as np
import pytest

from alcurio_gui import Project
from alcurio_gui.interrupts import interruptible
from alcurio_gui.presenters.items import Lister
from alcurio_gui.presenters.tints import Coding
from tests.sampling.test_controller import CHANGES, DATA, controller_at, state

KNOWN_ALREADY = [{"strategy": "random"}, {"model": "parzen"}, {"batch": 1}]
REPLAYED = [change for change in CHANGES if change not in KNOWN_ALREADY]


def drafts_and_frame(controller):
    """A draft at every pause of the work."""
    drafts = []

    def pause():
        with interruptible(lambda: True):
            drafts.append(controller.draft())

    with interruptible(pause):
        frame = controller.frame()
    return list(filter(None, drafts)), frame


def run_so_far(frame):
    step = frame.step
    zones = {each.zone.id: each.zone.members.tolist() for each in step.standings}
    return step.labelled.tolist(), step.answers.tolist(), step.question, zones, frame.sentence


@pytest.mark.parametrize("change", REPLAYED, ids=str)
def test_drafts_show_the_new_run_as_it_was_and_do_not_change_it(change):
    drafting, plain = controller_at(30), controller_at(30)
    drafting.frame()
    for controller in (drafting, plain):
        controller.adjust(change)
    drafts, frame = drafts_and_frame(drafting)
    assert state(frame) == state(plain.frame())
    assert len({draft.step.labels for draft in drafts}) > 3
    for draft in drafts[::5]:
        plain.seek(draft.step.labels)
        true = plain.frame()
        assert run_so_far(draft) == run_so_far(true)
        assert draft.scores_of(draft.lanes[0]) in ({}, pytest.approx(true.scores_of(true.lanes[0])))
        np.testing.assert_array_equal(draft.scene.points, true.scene.points)


def test_a_draft_never_has_the_colours_of_another_run():
    controller = controller_at(30, tint="model", layout="projection")
    assert controller.frame().scene.surface
    controller.adjust({"alpha": 0.9})
    drafts, frame = drafts_and_frame(controller)
    assert {(d.scene.dots.coding, d.scene.surface) for d in drafts} == {(Coding.PLAIN, None)}
    assert frame.scene.dots.coding is Coding.CLASSES


def test_the_colours_stay_while_a_step_is_drafted_but_no_count_does():
    controller = controller_at(30, tint="errors")
    before = controller.frame().scene
    controller.advance(1)
    drafts, _ = drafts_and_frame(controller)
    assert drafts[-1].step.labels == 31
    assert drafts[-1].scene.dots is before.dots
    assert not any(map(str.isdigit, drafts[-1].scene.key.title))


def test_a_new_margin_first_shows_the_items_that_it_leaves_out(monkeypatch):
    monkeypatch.setattr("alcurio_gui.presenters.drafts._SLOW_TO_PREPARE", 0)
    controller = controller_at(30)
    old = controller.frame().scene.task
    controller.adjust({"margin": 0.3})
    draft = controller.draft()
    assert controller.draft() is None
    new = controller.frame().scene.task
    assert set(old.rows[draft.leaving]) == set(old.rows) - set(new.rows) != set()
    assert (
        f"leaves out {len(new.left_out)} of {len(old.rows) + len(old.left_out)}" in draft.sentence
    )


def test_the_items_table_opens_before_the_model_has_predicted_every_item(monkeypatch):
    monkeypatch.setattr("alcurio_gui.presenters.scene_maker._LARGE_POOL", 0)
    frame, drafts = controller_at(30).frame(), []
    with Project.unsaved(DATA) as project:
        lister = Lister(project.session)
        lister.open(True)
        with interruptible(lambda: drafts.append(lister.draft())):
            whole = lister.add_listing(frame).listing
    [draft] = filter(None, drafts)
    assert whole.columns.keys() - draft.listing.columns.keys() == {"model", "probability"}
    np.testing.assert_array_equal(draft.listing.items, whole.items)

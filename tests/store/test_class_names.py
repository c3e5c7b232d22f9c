from dataclasses import replace

import numpy as np
import pytest

from alcurio_gui import Project
from alcurio_gui.data.dataset import Labels
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.presenters.class_edits import fate_of_answers, fate_of_labels
from tests.labelling import calls

EMOTIONS = ("anger", "boredom", "disgust", "fear", "happiness", "neutral", "sadness")
TYPED = ["angry", "sad", "neutral", "other", "", "", ""]
MEANT = ["angry", "other", "other", "other", "other", "neutral", "sad"]


def data_with(names):
    return replace(calls(70), labels={"label": Labels(tuple(names), np.arange(70) % len(names))})


def counted_as(question, data):
    names = [*question.classes.values(), None]
    return [names[code] for code in question.truth(data)[: len(data.labels["label"].classes)]]


@pytest.mark.parametrize("blind", [True, False])
@pytest.mark.parametrize("way", ["listed", "script"])
def test_classes_named_before_the_start_are_matched_by_name(blind, way, tmp_path):
    data, path = data_with(EMOTIONS), tmp_path / "p.alcurio"
    with Project.create(path, data, TYPED[:4] if way == "script" else (), blind=blind) as project:
        if way == "listed":
            project.session.define(project.session.question().listed(TYPED))
    with Project.open(path) as project:
        assert project.classes == tuple(TYPED[:4])
        assert counted_as(project.session.question(), data) == MEANT
        assert [project.labels.get(id) for id in data.ids[:7]] == ([None] * 7 if blind else MEANT)


@pytest.mark.parametrize(
    ("theirs", "typed", "meant"),
    [
        ("Angry frustrated calm", "anger neutral other", ["anger", "other", "other"]),
        ("joy fear other sad", "happy afraid other", ["happy", "afraid", "other", "other"]),
        ("a b c", "c a", ["a", None, "c"]),
        ("W T", "angry other", [None, None]),
        ("angry other", "cross other", [None, "other"]),
    ],
)
def test_only_forms_of_one_name_match_and_nothing_is_guessed(theirs, typed, meant):
    data = data_with(theirs.split())
    assert counted_as(Classes.suggested(data).listed(typed.split()), data) == meant


def test_a_started_question_s_classes_follow_their_names_to_other_lines():
    before = Classes.suggested(data := data_with(EMOTIONS))
    after = before.retyped(TYPED)
    assert counted_as(after, data) == MEANT
    assert [after.words(after.current(key)) for key in ("neutral", "sadness")] == ["neutral", "sad"]
    assert "boredom, disgust, happiness deleted" in fate_of_answers(before, after)
    assert "boredom, disgust, fear, happiness as “other”" in fate_of_labels(after, data)


def test_a_real_rename_keeps_the_answers_and_the_data_s_labels():
    data = data_with("WTN")
    with Project.create(None, data, blind=False) as project:
        project.tell(data.ids[1], "W")
        project.session.define(project.session.question().retyped(["angry", "T", "N"]))
        project.rename_class("N", "calm")
        assert [project.labels[id] for id in data.ids[:5]] == [
            "angry",
            "angry",
            "calm",
            "angry",
            "T",
        ]


def test_other_stands_for_the_rest_until_it_is_named_after_an_emotion():
    question = Classes.suggested(data := data_with(EMOTIONS)).listed(["angry", "other"])
    assert counted_as(question.retyped(["angry", "rest"]), data)[1] == "rest"
    assert counted_as(question.retyped(["angry", "sad"]), data) == ["angry", *[None] * 5, "sad"]


def test_added_items_bring_no_second_form_of_a_class():
    question = Classes.suggested(before := data_with(["angry", "sad"]))
    grown = question.with_new_classes(before, data_with(["anger", "sad", "fear"]))
    assert list(grown.classes.values()) == ["angry", "sad", "fear"]


def test_a_class_edit_can_be_undone_while_the_only_answered_item_is_retired():
    with Project.create(None, data := data_with("abc")) as project:
        project.tell(data.ids[0], "a")
        project.retire(data.ids[0])
        project.delete_class("a")
        project.undo()
        assert project.classes == ("a", "b", "c")

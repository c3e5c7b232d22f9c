import pytest
from PySide6.QtTest import QTest

from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.answering import keys_for
from alcurio_gui.ui.label.guidelines import GuidelinesDialog
from alcurio_gui.ui.sound import Player
from tests.labelling import recordings
from tests.ui.driver import click, copied_command, pick, press, settle, wait_until
from tests.ui.test_label import all_text, no_speakers, reopened, said, start  # noqa: F401


def start_scale(window, name="arousal", scale=(1, 7)):
    press(window, "Ctrl+2")
    label = window.workspace
    pick(label.sidebar.kind, "ratings")
    form = label.panels["ratings"].form
    form.name.setFocus()
    form.name.selectAll()
    QTest.keyClicks(form.name, name)
    for number, value in zip(form.numbers, scale, strict=True):
        number.setValue(value)
    press(window, "Return")
    return label


@pytest.fixture
def played(monkeypatch):
    played = []
    monkeypatch.setattr("alcurio_gui.ui.listener.TOO_SOON", 0)
    monkeypatch.setattr(Player, "why_not", staticmethod(lambda: ""))
    monkeypatch.setattr(Player, "play_samples", lambda _, samples, rate: played.append(samples))
    return played


def test_recordings_are_rated_blind_by_keyboard_and_resumed(open_window, tmp_path):
    window = open_window(recordings(tmp_path / "wav"))
    label = start_scale(window)
    for key in "17804":
        press(window, key)
        assert "secret" not in all_text(window)
    assert said(label) == ["1", "7", "unsure", "4"]
    assert [end.text() for end in label.card.answers.ends] == ["calm", "excited"]
    items = label.page.card.items
    assert reopened(window, open_window).workspace.page.card.items == items


def test_where_zero_is_a_rating_unsure_has_another_key_and_only_there(open_window, table):
    window = open_window(table)
    label = start_scale(window, "valence", (-3, 3))
    for key in "E03?":
        press(window, key)
    assert said(label) == ["−3", "0", "3", "unsure"]
    pick(label.sidebar.kind, "classes")
    assert said(start(window, "0")) == ["unsure"]


@pytest.mark.parametrize("scale", [(1, 9), (0, 10), (-5, 5), (1, 20), (-9, 10), (0, 100), (1, 100)])
def test_each_point_of_a_scale_has_a_key_of_its_own(scale):
    options = Ratings("x").with_scale(scale).options
    keys = keys_for(options)
    assert all(keys)
    assert len(set(keys)) == len(options)
    assert all(k == o.text for k, o in zip(keys, options, strict=True) if len(o.text) == 1)


def test_a_scale_that_has_answers_cannot_be_given_other_ends(open_window, table):
    window = open_window(table)
    label = start_scale(window)
    press(window, "5")
    label.presenter.turn_to("ratings", "valence")
    label.refresh()
    settle(window)
    form = label.panels["ratings"].form
    form.name.selectAll()
    QTest.keyClicks(form.name, "Arousal")
    form.numbers[1].setValue(5)
    click(label.start.start)
    assert "already rated from 1 to 7" in window.toast.text.text()


def test_a_clip_plays_once_for_all_its_questions(open_window, tmp_path, played):
    window = open_window(recordings(tmp_path / "wav"))
    label = start(window)
    assert not label.sidebar.together.isVisible()
    assert not label.together.isVisible()
    assert not label.guidelines.isVisible()
    start_scale(window)
    click(label.sidebar.together.boxes["classes:label"])
    asked, before = [], len(played)
    for key in "1526":
        asked.append((label.page.question.name, label.page.card.items))
        press(window, key)
    (_, first), _, (_, second), _ = asked
    assert asked == [("label", first), ("arousal", first), ("label", second), ("arousal", second)]
    assert len(played) == before + 2
    press(window, "Ctrl+Z")
    assert (label.page.question.name, label.page.card.items) == ("arousal", second)
    click(label.together.buttons["classes:label"])
    press(window, "1")
    assert label.page.together == {"classes:label": "angry", "ratings:arousal": ""}
    assert label.page.question.name == "arousal"


def test_guidelines_stand_beside_the_card_and_their_example_plays(open_window, tmp_path, played):
    window = open_window(recordings(tmp_path / "wav"))
    label = start_scale(window)
    example = label.page.card.sounds[0].samples
    height = label.card.sounds[0].height()
    click(label.sidebar.toggle)
    click(label.buttons["write_guidelines"])
    dialog = label.findChild(GuidelinesDialog)
    dialog.text.setPlainText("Judge the <b>voice</b>.")
    dialog.add.click()
    (line,) = dialog.captions.values()
    QTest.keyClicks(line, "7\r")
    window.activateWindow()
    wait_until(window.isActiveWindow)
    settle(window)
    press(window, "7")
    assert "Judge the <b>voice</b>." in all_text(window)
    assert "secret" not in all_text(window)
    assert label.card.sounds[0].height() == height
    assert (played[-1] != example).any()
    click(label.guidelines.buttons[0])
    wait_until(lambda: (played[-1] == example).all())


def test_own_ratings_open_in_rank_once_revealed_and_are_a_target_elsewhere(
    open_window, table, monkeypatch
):
    window = open_window(table)
    start_scale(window, "tension")
    for key in "172635":
        press(window, key)
    monkeypatch.setattr(dialogs, "choose", lambda *_: "")
    press(window, "Ctrl+4")
    assert window.workspace.title == "Label"
    monkeypatch.setattr(dialogs, "choose", lambda *_: "yes")
    for rated in (6, 7):
        press(window, "Ctrl+4")
        rank = window.workspace
        assert rank.labels.now.items == rated
        assert sum(len(end.parts) for end in rank.board.order.ends) == len(window.dataset)
        press(window, "Ctrl+2")
        press(window, "4")
    window.show_compare()
    assert "tension" in window.workspace.dataset.targets
    window.workspace.cancel()
    press(window, "Ctrl+1")
    click(window.explore.oracle.buttons[0])
    pick(window.explore.settings.target, "tension")
    assert window.explore.frame.scene.task.target == "tension"
    window.perform("copy_command")
    assert copied_command()[1] == str(window.filing.project.file.path)


@pytest.mark.parametrize("is_begun", [False, True])
def test_an_answer_goes_to_the_question_on_show_while_another_is_on_its_way(
    open_window, table, is_begun
):
    window = open_window(table)
    if is_begun:
        start_scale(window, "warmth")
        pick(window.workspace.sidebar.kind, "classes")
    label = start(window)
    id = label.page.card.items[0]
    label.sidebar.question_picked.emit("ratings", "warmth")
    press(window, "2")
    assert window.filing.project.labels == {id: "b"}
    assert sum(len(each.final) for each in window.filing.project.session.answers.values()) == 1

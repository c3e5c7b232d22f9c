from alcurio_gui.ui.sound import Player
from tests.labelling import recordings
from tests.ui.driver import click, pick, press, wait_until
from tests.ui.test_label import all_text, no_speakers, reopened, said  # noqa: F401


def start_pairs(window):
    press(window, "Ctrl+2")
    click(window.workspace.start.instead["pairs"])
    press(window, "Return")
    return window.workspace


def test_recordings_are_compared_blind_by_keyboard_and_resumed(open_window, tmp_path):
    window = open_window(recordings(tmp_path / "wav"))
    label = start_pairs(window)
    assert len(label.page.card.sounds) == 2
    for key in "12301":
        press(window, key)
        assert "secret" not in all_text(window)
    press(window, "Ctrl+Z")
    wait_until(lambda: len(said(label)) == 4)
    assert sorted(said(label)) == ["A", "B", "about the same", "unsure"]
    pair = label.project.ask_pair()
    label = reopened(window, open_window).workspace
    assert (label.title, label.page.question.kind) == ("Label", "pairs")
    assert label.project.ask_pair() == pair


def test_a_is_played_and_then_b_and_no_answer_counts_before_both(
    open_window, tmp_path, monkeypatch
):
    played = []
    monkeypatch.setattr(Player, "why_not", staticmethod(lambda: ""))
    monkeypatch.setattr(
        Player, "play_samples", lambda player, samples, _: played.append((player, samples))
    )
    window = open_window(recordings(tmp_path / "wav"))
    label = start_pairs(window)
    a, b = label.page.card.sounds
    wait_until(lambda: played)
    press(window, "1")
    assert not label.page.can_undo
    assert "Hear both first" in window.toast.text.text()
    played[0][0].ended.emit()
    wait_until(lambda: len(played) > 1)
    assert [
        samples is sound.samples for (_, samples), sound in zip(played, (a, b), strict=True)
    ] == [True, True]


def test_classes_and_pairs_share_a_project_and_explore_still_works(open_window, table):
    window = open_window(table)
    label = start_pairs(window)
    assert all(side.values for side in label.page.card.sides)
    press(window, "1")
    pick(label.sidebar.kind, "classes")
    press(window, "Return")
    press(window, "2")
    assert list(label.project.tables) == ["labels", "scores", "pairs"]
    pick(label.sidebar.kind, "pairs")
    press(window, "Ctrl+1")
    assert window.explore.frame.scene.blind

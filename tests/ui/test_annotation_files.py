from praatio import textgrid

from alcurio_gui.ui import dialogs
from alcurio_gui.ui.label.export_dialog import RuleDialog
from tests.labelling import tone
from tests.ui.driver import press, wait_until
from tests.ui.test_label import no_speakers, start  # noqa: F401


def choose_textgrid(dialog):
    dialog.format.setCurrentIndex(dialog.format.findData("textgrid"))
    return 1


def test_tiers_are_asked_about_and_answers_go_out_as_a_textgrid(
    open_window, tmp_path, monkeypatch, answer_file_dialogs
):
    tone(tmp_path / "calls/call.wav", 180, 6)
    grid = textgrid.Textgrid(0, 6)
    for name, texts in {"text": ["is that the bank?"] * 6, "tone": ["calm", "angry"] * 3}.items():
        grid.addTier(textgrid.IntervalTier(name, [(k, k + 0.9, texts[k]) for k in range(6)], 0, 6))
    grid.save(str(tmp_path / "calls/call.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    monkeypatch.setattr(dialogs, "choose", lambda *asked: next(iter(asked[-1])))
    window = open_window(tmp_path / "calls")
    assert window.filing.project.dataset.labels["tone"].counts() == {"angry": 3, "calm": 3}

    start(window, "1")
    out = answer_file_dialogs(tmp_path / "out")
    monkeypatch.setattr(RuleDialog, "exec", choose_textgrid)
    press(window, "Ctrl+L")
    wait_until((out / "call.TextGrid").exists)
    written = textgrid.openTextgrid(str(out / "call.TextGrid"), includeEmptyIntervals=False)
    assert [len(written.getTier(name).entries) for name in ("label", "transcript")] == [1, 6]

from tests.ui.driver import click, pick, press, type_in


def be_the_oracle(window):
    click(window.explore.oracle.buttons[1])
    return window.explore


def test_the_user_answers_by_key_or_button_from_no_labels(window):
    explore = be_the_oracle(window)
    assert explore.frame.step.labels == 0
    press(window, "2")
    click(explore.question.buttons[0])
    passed = explore.frame.step.question.item
    press(window, "0")
    assert explore.frame.step.answers.tolist() == [1, 0]
    assert explore.frame.step.question.item != passed


def test_nothing_gives_the_answer_away_until_it_is_revealed(open_window, table):
    window = open_window(table)
    explore = be_the_oracle(window)
    for key in "123":
        press(window, key)

    def texts():
        item, scene = explore.frame.step.question.item, explore.frame.scene
        shown = [explore.inspector.sentence.text(), explore.question.values.text()]
        return scene.task.id(item), " ".join([*shown, *scene.about(item)])

    id, shown = texts()
    assert id not in shown
    assert "P(" not in shown
    assert explore.frame.scene.surface is None
    click(explore.question.reveal)
    assert id in texts()[1]
    assert explore.frame.scene.surface


def test_no_reset_setting_or_simulation_loses_an_answer_or_asks_it_again(window):
    explore = be_the_oracle(window)
    for key in "121212":
        press(window, key)
    given, question = explore.frame.step.labelled.tolist(), explore.frame.step.question.item
    pick(explore.settings.strategy, "uncertainty")
    type_in(explore.settings.main.controls["sigma"].editor, "1")
    assert explore.frame.step.question.item == question
    press(window, "Home")
    press(window, "1")  # The past cannot be answered again.
    click(explore.oracle.buttons[0])
    assert explore.frame.step.labels == 120
    be_the_oracle(window)
    assert explore.frame.step.labelled.tolist() == given
    assert explore.frame.step.answers.tolist() == [0, 1] * 3
    assert explore.frame.step.question.item not in given


def test_data_without_labels_opens_ready_to_be_labelled(open_window, tmp_path):
    (path := tmp_path / "bare.csv").write_text("a,b\n1,2\n2,1\n3,5\n")
    window = open_window(path)
    for key in ("Return", "1", "2", "Ctrl+1", "1"):
        press(window, key)
    assert window.explore.question.prompt.text() == "Nothing left to label."

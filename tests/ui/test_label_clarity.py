"""What a newcomer meets in Label: naming the classes, Progress, and notices."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from alcurio_gui.labelling.assessment import Assessment, ClassProgress
from alcurio_gui.labelling.quality import Estimate, Forecast
from alcurio_gui.ui.widgets.basics import button
from alcurio_gui.ui.widgets.layouts import holding, row
from tests.ui.driver import click, press, settle, wait_until

EMOTIONS = ("anger", "boredom", "disgust", "neutral", "sadness")
WIDE, NARROW = Estimate(0.5, 0.2, 0.8), Estimate(0.5, 0.4, 0.6)
EARLY = Assessment(
    (ClassProgress("a", 8, WIDE, WIDE), ClassProgress("b", 22, WIDE, NARROW)),
    *(0, None, (14, 20), 500, WIDE, WIDE, Forecast(30, 0.001), 30),
)


@pytest.fixture
def emotions(tmp_path):
    rows = "".join(f"i{k},{EMOTIONS[k % 5]},{k % 5}.{k}\n" for k in range(50))
    (path := tmp_path / "emotions.csv").write_text(f"id,label,x\n{rows}")
    return path


def covered(window, notice):
    """The buttons that a notice lies over."""
    return [
        each.text()
        for each in window.centralWidget().findChildren(QAbstractButton)
        if each.isVisible()
        if QRect(each.mapTo(window, QPoint()), each.size()).intersects(notice.geometry())
    ]


def test_names_typed_over_the_data_s_classes_rename_none_of_its_labels(open_window, emotions):
    press(window := open_window(emotions), "Ctrl+2")
    form = window.workspace.panels["classes"].form
    for line, name in zip(form.lines, ["angry", "sad", "neutral", "other"], strict=False):
        line.setText(name)
    click(form.lines[4].parent().findChild(QAbstractButton))
    click(form.use)
    assert "boredom, disgust as “other”" in form.effect.text()
    click(window.workspace.start.start)
    labels = window.filing.project.labels
    assert [labels[f"i{k}"] for k in range(5)] == ["angry", "other", "other", "neutral", "sad"]


def test_the_forecast_never_goes_against_the_advice():
    assert EARLY.advice.startswith("Keep going")
    unclear = "It is not yet clear what more answers will add."
    assert EARLY.outlook == f"The model may be no better than chance. {unclear}"
    assert replace(EARLY, balanced_accuracy=Estimate(0.8, 0.6, 0.9)).outlook == unclear
    assert replace(EARLY, forecast=Forecast(30, 0.04)).outlook.endswith("about 4 points.")
    done = replace(EARLY, classes=EARLY.classes[1:] * 2, steadiness=1)
    assert (done.advice[:14], done.outlook[-18:]) == ("You could stop", "less than a point.")


def test_progress_says_why_figures_are_missing_and_leaves_no_gap(window):
    for key in ("Ctrl+2", "Return", "1", "2"):
        press(window, key)
    label = window.workspace
    wait_until(lambda: label.page.report.curves)
    page = label.panels["classes"].progress
    page.show_report(replace(label.page.report, progress=EARLY))
    settle(window)
    assert "too uncertain" in page.basis.text()
    assert page.basis.y() - page.qualities.geometry().bottom() < 12
    assert page.curves.isVisible()
    assert label.reports.rect().contains(
        page.curves.mapTo(label.reports, page.curves.rect().bottomLeft())
    )


def test_an_offer_covers_nothing_and_gives_its_room_back(window):
    for key in ("Ctrl+2", "Return"):
        press(window, key)
    height = window.centralWidget().height()
    window.offer.propose("You have labelled this data before.", "Go on there", print)
    settle(window)
    assert not window.centralWidget().geometry().intersects(window.offer.geometry())
    click(window.offer.take)
    assert window.centralWidget().height() == height


def test_a_notice_makes_way_for_words_at_the_top(window):
    window._corner.addWidget(line := holding(row(words := QLabel())))
    window.toast.say("This is a sample of its 150 clips.")
    QApplication.processEvents()
    assert window.toast.y() < line.mapTo(window, line.rect().bottomLeft()).y()
    words.setText("A sample so far: 40 of 150 clips")
    wait_until(lambda: window.toast.y() > window.height() / 2)


def test_a_notice_that_makes_way_covers_no_button(window):
    for key in ("Ctrl+2", "Return"):
        press(window, key)
    window._corner.addWidget(holding(row(None, button("Use it…", "A link.", style="link"))))
    settle(window)
    window.toast.say("There is no sound, because no speaker or headphones were found.")
    assert not covered(window, window.toast)

import base64
import gc
import gzip
import json
import re

import numpy as np
import polars as pl
import pytest
from PySide6.QtGui import QColor, QImage
from selenium.webdriver import Keys

from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.illustrations import mistakes
from alcurio_gui.presenters.lessons import Lesson, Picks, Slide
from alcurio_gui.presenters.web_page import WebPage, lesson_of, switches
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.loading import read_source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.ui.page import document, run_values
from alcurio_gui.ui.page.document import write_page
from alcurio_gui.ui.plots.curves import RunCurves
from alcurio_gui.ui.plots.zones import Ranking
from alcurio_gui.ui.theme import DARK, LIGHT
from tests.ui.browser import Browser
from tests.ui.driver import pixels

TOY = Setup.of(data="toy:pool=300,test=200", strategy="curiosity:split_at=6", sigma=0.3, budget=30)
HOSTILE = ["</script><img src=x onerror=alert(1)>", "<b>$data ${x} &amp; \\u2028 \"é'"]


@pytest.fixture(autouse=True)
def nothing_leaks(app):
    """In place of the usual check, as Chromium starts processes of its own until it is quit."""
    yield
    gc.collect()


@pytest.fixture(scope="module")
def chromium():
    yield (browser := Browser())
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


@pytest.fixture(scope="module")
def toy_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "toy.html"
    return written(path, TOY, View(labels=20), vary="alpha=0", with_ids=True)


def written(path, setup, view, **options):
    dataset, page = read_source(setup.source), WebPage(**options)
    lesson = lesson_of(Bookmark(setup, view=view), dataset, page)
    write_page(path, lesson, {setup.source: dataset}, page)
    return path


def unpacked(path):
    packed = re.search(r'type="text/plain">([^<]*)<', path.read_text())[1]
    return gzip.decompress(base64.b64decode(packed)).decode()


def contents(path):
    shared, rest = unpacked(path).split("\n")
    shared = json.loads(shared)
    return json.loads(rest, object_hook=lambda value: shared[value["$"]] if "$" in value else value)


def frame_at(setup, **view):
    return Controller(read_source(setup.source), Bookmark(setup, view=View(**view))).frame()


def table(path, classes=("calm", "angry")):
    rng, rows = np.random.default_rng(0), np.arange(120)
    columns = {"id": [f"secret-{row}" for row in rows], "label": np.take(classes, rows % 2)}
    columns |= {name: rng.normal(rows % 2) for name in ("loudness", "pitch", "<i>rate")}
    pl.DataFrame(columns).write_csv(path)
    return str(path)


def assert_same_as_window(browser, frame):
    ranking, curves = Ranking(), RunCurves()
    ranking.show_frame(frame)
    curves.show_frame(frame)
    zones, scores = ranking.table(), pl.DataFrame(curves.table(), strict=False)
    latest = scores.group_by("curve").last().select("curve", "value").rows()
    assert browser.text("#position") == f"{frame.step.labels} / 30 labels"
    assert browser.text("#sentence") == f"{frame.reason} {frame.sentence}".strip()
    assert browser.texts("#ranking .name") == [f"Zone {zone}" for zone in zones["zone"][:12]]
    assert browser.texts("#ranking .score") == [f"{score:.3f}" for score in zones["score"][:12]]
    assert set(browser.texts("#scores li")) == {f"{name} {value:.3f}" for name, value in latest}


def test_the_page_shows_the_windows_numbers_at_each_click(browser, toy_page):
    browser.open(toy_page)
    assert_same_as_window(browser, frame_at(TOY, labels=20))
    browser.find("#forward").click()
    assert_same_as_window(browser, frame_at(TOY, labels=21))
    browser.click("0")
    assert_same_as_window(browser, frame_at(TOY.updated({"alpha": 0}), labels=21))
    browser.find("#scrubber").click()
    assert_same_as_window(browser, frame_at(TOY.updated({"alpha": 0}), labels=15))
    assert browser.value("performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize("layout", ["projection", "unfolded"])
def test_a_label_is_drawn_and_clicked_where_the_window_has_it(browser, toy_page, layout):
    browser.open(toy_page)
    browser.click(layout.title())
    scene = frame_at(TOY, labels=20, layout=layout).scene
    item, answer = scene.step.labelled[-1], scene.step.answers[-1]
    across, up = scene.points[:, item]
    if layout == "projection":
        across, up = ((across, up) - scene.plane.low) / (scene.plane.high - scene.plane.low)
    area = browser.value("player.maps[0].area")
    x, y = area["left"] + across * area["width"], area["top"] + (1 - up) * area["height"]
    pixel = browser.value(f"[...player.maps[0].context.getImageData({x}, {y}, 1, 1).data]")
    assert QColor(*pixel).name() == LIGHT.of_class(answer)
    browser.click_at("#maps canvas", x, y)
    assert browser.text("#picked") == (
        f"Item {scene.task.id(item)} · zone {scene.zone_of[item]} · "
        f"label 20: {scene.task.classes[answer]}"
    )


def test_the_models_errors_are_crosses_as_in_the_window(browser, tmp_path):
    view = View(labels=10, tint="errors")
    browser.open(written(tmp_path / "page.html", TOY.but(budget=10), view, vary="none"))
    scene, area = frame_at(TOY, **view.settings()).scene, browser.value("player.maps[0].area")
    across, up = ((scene.points.T - scene.plane.low) / (scene.plane.high - scene.plane.low)).T
    x, y = area["left"] + across * area["width"], area["top"] + (1 - up) * area["height"]
    address = browser.value("player.maps[0].canvas.toDataURL()")
    drawn = pixels(QImage.fromData(base64.b64decode(address.partition(",")[2])))

    def is_crossed(item):
        ends = [drawn[int(y[item] + dy), int(x[item] + dx)] for dx in (-4, 4) for dy in (-4, 4)]
        colour = QColor(LIGHT.of_class(scene.task.truth[item])).getRgb()[:3]
        return abs(np.array(ends) - colour).max() < 60

    wrong = scene.standouts
    gaps = np.sort(np.hypot(x[wrong] - x[wrong, None], y[wrong] - y[wrong, None]))[:, 1]
    assert all(map(is_crossed, wrong[np.argsort(-gaps)[:3]]))  # those that no other overlaps
    assert scene.key.title in browser.texts("#legend li")


def words_drawn(browser):
    """The texts on the canvases, and how many labels are crossed out, in one repaint."""
    return browser.value("""(() => {
        const texts = [], [plainWrite, plainCross] = [write, crossOut];
        let crossed = 0;
        [write, crossOut] = [(_, text) => texts.push(text), () => crossed++];
        player.paint();
        [write, crossOut] = [plainWrite, plainCross];
        return [texts, crossed];
    })()""")


def test_the_next_zone_is_named_and_the_oracles_mistakes_are_crossed_out(browser, tmp_path):
    setup = TOY.but(noise=0.4, budget=20)
    browser.open(written(tmp_path / "page.html", setup, View(labels=12), vary="none"), 340, 640)
    frame, (texts, crossed) = frame_at(setup, labels=12), words_drawn(browser)
    assert {f"Next: zone {frame.step.zone}", f"Next: {frame.step.zone}"} & set(texts)
    assert crossed == len(mistakes(frame.scene)) > 0
    assert "oracle's mistake" in browser.texts("#legend li")


def test_the_keys_play_step_unfold_and_switch(browser, toy_page):
    browser.open(toy_page)
    browser.press(Keys.HOME, Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert browser.text("#position") == "1 / 30 labels"
    browser.press(Keys.END, Keys.LEFT, Keys.LEFT, " ")
    browser.wait_until(lambda: browser.text("#position") == "30 / 30 labels")
    assert browser.find("#play").accessible_name == "Play"
    browser.press("u", *[Keys.TAB] * 4, Keys.ENTER)
    assert browser.texts("[aria-pressed=true]") == ["Unfolded", "0"]
    browser.find("#back").click()
    browser.press(" ")
    browser.wait_until(lambda: browser.text("#position") == "30 / 30 labels")


def test_a_phone_gets_its_own_theme_and_no_sideways_scrolling(browser, toy_page):
    browser.open(toy_page, 340, 640, "dark")
    assert browser.value("document.documentElement.scrollWidth") == 340
    assert browser.value("byId('play').getBoundingClientRect().bottom") <= 640
    for theme in (DARK, LIGHT):
        colour = browser.value("getComputedStyle(document.body).backgroundColor")
        assert colour == f"rgb{QColor(theme.window).getRgb()[:3]}"
        browser.find("#theme").click()


def test_a_page_says_what_it_shows_and_what_its_switch_does(browser, toy_page):
    browser.open(toy_page, 1280, 720)
    assert browser.driver.title.startswith("Active learning on toy")
    assert browser.texts("#about-switches")[0].startswith("α: 0 only exploits")


def test_hostile_names_and_text_stay_text(browser, tmp_path):
    setup = TOY.updated({"data": table(tmp_path / "calls.csv", HOSTILE), "budget": 10})
    slide = Slide(Bookmark(setup, view=View(labels=10)), text=" ".join(HOSTILE))
    lesson = Lesson(f"</title>{HOSTILE[0]}", (slide,))
    write_page(
        path := tmp_path / "page.html", lesson, {setup.source: read_source(setup.source)}, WebPage()
    )
    browser.open(path, 340, 640)
    assert set(browser.texts("#legend li")[:2]) == set(HOSTILE)
    assert browser.texts("#text, h1") == [lesson.title, slide.text]
    assert browser.driver.title == lesson.title
    assert browser.texts("img, #legend b, #text *") == []
    assert browser.value("document.documentElement.scrollWidth") == 340


def test_a_lesson_turns_through_its_slides(browser, tmp_path):
    setup = TOY.but(budget=10)
    rival, beside = setup.updated({"strategy": "uncertainty"}), View(labels=9, side_by_side=True)
    cut = View(labels=frame_at(setup, labels=10).cuts[0][0], stage="i")
    slides = (
        Slide(Bookmark(setup, view=cut), text="A cut."),
        Slide(Bookmark(rival, (setup,), beside.but(tint="model")), text="Two runs."),
        Slide(Bookmark(setup.with_strategy(Picks()), (setup,), beside), text="Race.", race=True),
    )
    path = tmp_path / "lesson.html"
    write_page(path, Lesson("Zones", slides), {setup.source: read_source(setup.source)}, WebPage())
    browser.open(path)
    assert browser.text("#sentence") == frame_at(setup, **cut.settings()).sentence
    browser.click("Next")
    assert (browser.text("#text"), len(browser.texts("#maps canvas"))) == ("Two runs.", 2)
    assert browser.texts("#ranking .name")[:2] == ["The choice", "Runner-up 1"]
    browser.press(Keys.PAGE_DOWN)
    assert "open this lesson in Alcurio" in browser.text("#remark")


def test_audio_goes_in_only_when_asked_for_and_plays(browser, tmp_path, monkeypatch):
    monkeypatch.setattr("alcurio_gui.ui.page.contents._SOUND_BYTES", 60_000)
    setup, view = Setup.of(data="demo", strategy="random", budget=4), View(labels=3)
    assert contents(written(tmp_path / "mute.html", setup, view, vary="none"))["sounds"] == []
    browser.open(written(tmp_path / "heard.html", setup, view, vary="none", with_audio=True))
    browser.click("Listen to the next item")
    browser.wait_until(lambda: browser.value("player.sound.readyState"))
    frame = frame_at(setup, labels=3)
    asked = frame_at(setup, labels=3, item=frame.scene.task.id(frame.step.question.item))
    assert browser.value("player.sound.duration") == pytest.approx(asked.sound.seconds, abs=0.2)
    with pytest.raises(AlcurioError, match="no recordings"):
        written(tmp_path / "toy.html", TOY, view, with_audio=True)


@pytest.mark.parametrize("strategy", ["curiosity:split_at=4", "uncertainty", "random"])
def test_ids_go_in_only_when_asked_for(tmp_path, strategy):
    setup = Setup.of(data=table(tmp_path / "calls.csv"), strategy=strategy, budget=8)
    for with_ids in (False, True):
        view = View(item="secret-1")
        path = written(tmp_path / "page.html", setup, view, vary="none", with_ids=with_ids)
        assert ("secret" in path.read_text() + unpacked(path)) == with_ids


def test_a_large_pool_is_sampled_and_the_page_says_so(browser, tmp_path, monkeypatch):
    monkeypatch.setattr(run_values, "MOST_DOTS", 20)
    browser.open(written(tmp_path / "page.html", TOY, View(labels=29), vary="none", with_ids=True))
    assert re.search(r"of \d\d of the pool's 300 items, and 20 of the 30", browser.text("#notes"))
    assert_same_as_window(browser, frame_at(TOY, labels=29))


def test_a_page_keeps_fewer_positions_to_stay_under_its_limit(tmp_path, monkeypatch):
    path, view = tmp_path / "page.html", View(tint="model")
    limit = int(0.8 * written(path, TOY, view, vary="none").stat().st_size)
    monkeypatch.setattr(document, "MOST_BYTES", limit)
    (run,) = contents(written(path, TOY, view, vary="none"))["runs"]
    kept, before = [moment["labels"] for moment in run["moments"]], path.read_bytes()
    assert len(before) < limit
    assert (kept[0], kept[-1]) == (0, 30)
    monkeypatch.setattr(document, "MOST_BYTES", 1_000)
    with pytest.raises(AlcurioError, match="do not fit"):
        written(path, TOY, view, vary="none")
    assert path.read_bytes() == before


def test_the_values_on_offer_lie_around_the_runs_own():
    setup = Setup.of(strategy="random")
    slide = Slide(Bookmark(setup), controls=("sigma",))
    (choice,) = switches(slide, WebPage(), sigma=4.04)
    assert list(choice.setups) == ["1", "2", "4", "8", "16", "auto"]
    assert choice.setups["auto"] == setup
    with pytest.raises(AlcurioError, match='"alpha" cannot be swept'):
        switches(slide, WebPage(vary="alpha"), sigma=4.04)

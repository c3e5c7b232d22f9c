"""What the map looks like, and how it moves."""

import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest

from alcurio_gui.cli import main
from alcurio_gui.ui import app
from alcurio_gui.ui.plots import map_notes
from alcurio_gui.ui.plots.cloud import Cloud
from alcurio_gui.ui.plots.map_zones import ZoneShapes
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import DARK, LIGHT
from tests.problems import blobs_csv
from tests.ui.driver import click, pick, pixels, press, settle, share_changed, type_in, wait_until


def at_rest(window):
    view = window.explore.maps.current
    wait_until(lambda: not view.is_gliding)
    return view


def frozen(view, share):
    """The items' pixels, a share of the way through the glide in hand."""
    view.animation.start()
    view.animation.pause()
    view.animation.setCurrentTime(round(view.animation.duration() * share))
    return view.pixels(*view._points)


def legend_of(window):
    return [entry.text for entry in map_notes.key(window.explore.frame, LIGHT, True)]


@pytest.fixture
def slow_glides(monkeypatch):
    for name in ("_UNFOLD_MS", "_CUT_MS"):
        monkeypatch.setattr(f"alcurio_gui.ui.plots.map.{name}", 600_000)


@pytest.fixture
def unfolded(open_window, table):
    window = open_window(table)
    pick(window.explore.settings.cutting, "all")
    assert at_rest(window).scene_shown.is_unfolded
    return window


def test_items_glide_to_their_cells_and_the_run_stays_the_same(open_window, table, slow_glides):
    window = open_window(table)
    view, before = window.explore.maps.current, window.explore.frame
    start = view.pixels(*before.scene.points)
    press(window, "U")
    after = window.explore.frame
    assert (after.scene.layout, after.setup) == ("unfolded", before.setup)
    end = view.pixels(*after.scene.points)
    assert frozen(view, 0) == pytest.approx(start, abs=0.01)
    assert frozen(view, 0.5) == pytest.approx((start + end) / 2, abs=0.01)
    assert frozen(view, 1) == pytest.approx(end, abs=0.01)
    assert not view.is_gliding


def test_a_cut_splits_its_cell_while_the_rest_stays_put(unfolded, slow_glides):
    explore, view = unfolded.explore, unfolded.explore.maps.current
    labels, zone = explore.frame.cuts[1]
    type_in(explore.transport.position, str(labels - 1))
    start, outside = frozen(view, 1), explore.frame.scene.zone_of != zone
    press(unfolded, "Right")
    moved = np.abs(frozen(view, 0.5) - start).max(axis=1)
    assert moved[outside].max() < 0.01
    assert np.median(moved[~outside]) > 1


def test_a_click_in_a_cell_selects_its_zone_and_says_what_sets_it_apart(unfolded):
    explore, view = unfolded.explore, unfolded.explore.maps.current
    for zone in explore.frame.step.partition.zones:
        click(view, view.zone_shapes().rects[zone].topLeft() + QPointF(4, 4))
        assert explore.frame.view.zone == zone
        assert explore.inspector.zone.text().startswith(f"Zone {zone}: ")


def test_a_selected_zone_has_none_of_the_chosen_ones_accent(window):
    view, step = window.explore.maps.current, window.explore.frame.step
    rects = view.zone_shapes().rects
    other = max(set(step.partition.zones) - {step.zone}, key=lambda id: rects[id].width())
    click(view, rects[other].center())
    QTest.mouseMove(view.viewport(), QPointF(1, 1).toPoint())
    picture, tags = pixels(view), view.tags()
    assert tags[step.zone].text.startswith("Next")
    for zone, colour in ((step.zone, LIGHT.accent), (other, LIGHT.text)):
        x, y = (tags[zone].box.topLeft() + QPointF(3, 9)).toPoint().toTuple()
        assert tuple(picture[y, x]) == QColor(colour).getRgb()[:3]


def test_on_a_projection_the_hovered_zone_lights_up_and_the_rest_dims(unfolded):
    press(unfolded, "U")
    view, scene = at_rest(unfolded), unfolded.explore.frame.scene
    unlabelled = np.setdiff1d(np.arange(len(scene.zone_of)), scene.step.labelled)
    x, y = view.pixels(*scene.points[:, unlabelled]).astype(int).T
    seen = (y >= 0) & (y < view.height()) & (x >= 0) & (x < view.width())
    for zone in np.argsort(np.bincount(scene.zone_of[unlabelled]))[-2:].tolist():
        view.hover_zone(zone)
        ink = 255 - pixels(view)[y[seen], x[seen]].mean(axis=1)
        inside = scene.zone_of[unlabelled][seen] == zone
        assert np.median(ink[inside]) > 2 * np.median(ink[~inside])


@pytest.mark.parametrize("size", [(1280, 720), (1100, 1000)])
def test_equal_axes_keep_their_aspect(open_window, table, size):
    for window in (open_window(), open_window(table)):
        window.resize(*size)
        to = window.explore.maps.current.grab() and window.explore.maps.current.to_pixels
        assert to.m11() == pytest.approx(-to.m22(), rel=0.005)


def test_the_legend_covers_the_margins_left_out_items_and_the_selection(window):
    assert not {"left out by margin", "selected"} & set(legend_of(window))
    type_in(window.explore.settings.main.controls["margin"].editor, "0.2")
    view = at_rest(window)
    area = view.area
    click(view, view.pixel(*view.scene_shown.points[:, 5]))
    zones = f"{len(window.explore.frame.step.standings)} zones"
    wanted = {zones, "low", "high", "unlabelled", "next item", "model's boundary"}
    assert wanted | {"left out by margin", "selected"} <= set(legend_of(window))
    assert view.area == area


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_twenty_classes_each_have_a_colour_and_a_shape_of_their_own(theme):
    def shape(label):
        image = QImage(40, 40, QImage.Format.Format_RGB32)
        image.fill(QColor(theme.paper))
        with QPainter(image) as painter:
            marker(painter, QPointF(20, 20), label, theme, 24)
        return np.abs(pixels(image) - QColor(theme.paper).getRgb()[:3]).max(axis=2) > 20

    for one, other in itertools.combinations(map(shape, range(20)), 2):
        assert (one ^ other).sum() > 0.12 * (one | other).sum()
    colours = [*map(theme.of_class, range(20)), theme.accent, theme.muted]
    for one, other in itertools.combinations(colours, 2):
        assert np.linalg.norm(np.subtract(QColor(one).getRgb(), QColor(other).getRgb())) > 35


def test_all_of_twenty_classes_are_in_the_legend_of_a_figure(tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"feeling {k % 20},{','.join(map(str, rng.normal(size=3)))}" for k in range(400)]
    (path := tmp_path / "many.csv").write_text("\n".join(["label,a,b,c", *rows]))
    for layout in ("projection", "unfolded"):
        options = ["--labels", "40", "--layout", layout, "--out", str(tmp_path / "f.svg")]
        assert main(["snapshot", str(path), *options]) == 0
        assert all(f">feeling {k}<" in (tmp_path / "f.svg").read_text() for k in range(20))


def test_data_with_two_features_opens_in_its_own_plane(open_window, tmp_path):
    frame = open_window(blobs_csv(tmp_path / "two.csv", items=300, features=2)).explore.frame
    assert (frame.setup.plane, frame.scene.plane.names) == ((), ("f0", "f1"))
    assert frame.scene.boxes


@pytest.mark.parametrize(
    ("options", "plane"),
    [
        ("", ("PC1", "PC2")),
        ("--labels 50 --tint mix", ("PC1", "PC2")),
        ("--strategy curiosity:alpha=0.2", ()),
        ("--layout unfolded", ()),
        ("--plane f0 f1", ("f0", "f1")),
    ],
)
def test_a_command_that_describes_a_run_keeps_its_meaning(table, monkeypatch, options, plane):
    opened = []
    monkeypatch.setattr(app, "open_window", lambda bookmark, *_, **__: opened.append(bookmark))
    assert main([str(table), *options.split()]) == 0
    assert opened[0].setup.plane == plane


def test_a_selected_item_and_its_zone_both_have_their_sign_in_the_legend(window):
    scene = window.explore.frame.scene
    window.explore.maps.picked.emit(0, int(scene.zone_of[5]), 5)
    settle(window)
    entries = map_notes.key(window.explore.frame, window.theme, is_figure=False)
    marks = map_notes.Marks.of(window.theme)
    assert (entries[-1].ring, entries[-1].box) == (marks.selected_item, marks.selected_zone)


def test_the_legend_names_no_next_item_once_the_run_has_ended(window):
    before = at_rest(window).area
    assert "next item" in legend_of(window)
    press(window, "End")
    assert not [text for text in legend_of(window) if "next" in text or "chosen" in text]
    assert at_rest(window).area == before


@pytest.mark.parametrize("method", ["tags", "ticks"])  # of a layer, and of the axes
def test_a_fault_in_painting_is_reported_and_the_map_recovers(window, qtbot, monkeypatch, method):
    view = at_rest(window)
    whole = pixels(view)
    with monkeypatch.context() as patch, qtbot.captureExceptions() as faults:
        patch.setattr(view, method, lambda *_: 1 / 0)
        view.viewport().repaint()
        wait_until(lambda: faults)
        image = QImage(view.size(), QImage.Format.Format_RGB32)
        with QPainter(image) as painter, pytest.raises(ZeroDivisionError):
            view.paint_to(painter)  # A figure is not written half drawn.
    assert {kind for kind, *_ in faults} == {ZeroDivisionError}
    view.is_exporting = False
    view.refresh()
    np.testing.assert_array_equal(pixels(view), whole)


def test_errors_stand_out_more_than_labels(window):
    pick(window.explore.map_bar.tint, "errors")
    view = at_rest(window)
    scene, picture = view.scene_shown, pixels(view)

    def colourfulness(items):
        places = view.pixels(*scene.points[:, items]).round().astype(int)
        return np.median(
            [np.ptp(picture[y - 4 : y + 5, x - 4 : x + 5], axis=2).mean() for x, y in places]
        )

    right = np.setdiff1d(scene.step.labelled, scene.standouts)
    assert colourfulness(scene.standouts) > 1.5 * colourfulness(right)


def test_no_zone_name_hides_an_error(window, monkeypatch):
    def names_everywhere(shapes, painter, *_):
        painter.fillRect(view.area, QColor("white"))

    pick(window.explore.map_bar.tint, "errors")
    view = at_rest(window)
    monkeypatch.setattr(ZoneShapes, "draw_text", names_everywhere)
    view.refresh()
    scene, picture = view.scene_shown, pixels(view)
    places = view.pixels(*scene.points[:, scene.standouts]).round().astype(int)
    assert len(places)
    assert all(np.ptp(picture[y - 4 : y + 5, x - 4 : x + 5], axis=2).max() > 80 for x, y in places)


def test_maps_side_by_side_share_one_entry_for_errors(window):
    click(window.explore.what_if["add_run"])
    pick(window.explore.settings.strategy, "uncertainty")
    pick(window.explore.map_bar.tint, "errors")
    assert len({len(scene.standouts) for scene in window.explore.frame.scenes.values()}) == 2
    assert legend_of(window).count("wrong, by true class") == 1


def test_two_wide_maps_side_by_side_fill_their_height(open_window, tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 1)) + np.random.default_rng(1).normal(
        0, 0.9, (200, 3)
    )
    rows = [f"{a},{b},{c},{'yes' if a > 0 else 'no'}" for a, b, c in points]
    (path := tmp_path / "wide.csv").write_text("\n".join(["a,b,c,label", *rows]))
    window = open_window(path)
    assert at_rest(window).scene_shown.plane.aspect > 1.5
    click(window.explore.what_if["add_run"])
    view = at_rest(window)
    assert view.area.height() > 0.8 * view.height()


def test_a_zone_keeps_its_name_when_a_neighbours_tag_reaches_over_it(unfolded):
    shapes = at_rest(unfolded).zone_shapes()
    zone = max(shapes.names, key=lambda id: shapes.rects[id].height())
    name = shapes.names[zone][0]
    tag = name.box.adjusted(-40, -3, -10, 3)
    (row, moved), *_ = shapes.name_beside(zone, {zone + 1: tag})
    assert (row, moved.text) == (0, name.text)
    assert shapes.rects[zone].contains(moved.box)
    assert not moved.box.intersects(tag)


def test_zones_unfold_beside_a_current_run_that_has_none(window):
    explore = window.explore
    click(explore.what_if["add_run"])
    pick(explore.settings.strategy, "uncertainty")
    click(explore.map_bar.layouts.buttons[1])
    assert [scene.is_unfolded for scene in explore.frame.scenes.values()] == [True, False]
    press(window, "U")
    assert not explore.frame.is_unfolded


def test_a_map_looks_the_same_whatever_the_features_units(open_window, tmp_path):
    x, pictures = np.random.default_rng(0).normal(size=(60, 2)).tolist(), []
    for unit in 1e9, 1e30:
        rows = (f"{a * unit},{b * unit},{'ab'[k % 2]}\n" for k, (a, b) in enumerate(x))
        (path := tmp_path / f"{unit}.csv").write_text("f0,f1,label\n" + "".join(rows))
        view = at_rest(open_window(path))
        pictures.append(pixels(view.grab(view.area.toRect()).toImage()))
    assert share_changed(*pictures) < 0.01


@pytest.mark.parametrize(("origin", "unit"), [(1.7e9, 1), (0, 1e60)])
def test_items_are_drawn_and_glide_where_they_belong_at_any_magnitude(
    open_window, tmp_path, slow_glides, origin, unit
):
    x = (origin + unit * np.random.default_rng(0).normal(size=(60, 2))).tolist()
    rows = (f"{a},{b},{'ab'[k % 2]}\n" for k, (a, b) in enumerate(x))
    (path := tmp_path / "far.csv").write_text("f0,f1,label\n" + "".join(rows))
    view = at_rest(window := open_window(path))
    start = view.pixels(*view.scene_shown.points)
    cloud = Cloud(view.scene_shown.points, view.to_pixels, view.area, 1, 60)
    assert [cloud.item_near(QPointF(*at)) for at in start[:5]] == [0, 1, 2, 3, 4]
    press(window, "U")
    assert frozen(view, 0) == pytest.approx(start, abs=0.01)
    cells = frozen(view, 1)
    press(window, "U")
    assert frozen(view, 0.5) == pytest.approx((cells + start) / 2, abs=0.01)

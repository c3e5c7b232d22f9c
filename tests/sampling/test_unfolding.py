"""The unfolded partition, over runs on random data."""

import functools
import itertools

import numpy as np
import pytest

from alcurio_gui.data.dataset import Dataset, Labels
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.project.setup_files import from_document
from alcurio_gui.sampling.setup import Setup

SEEDS = range(6)


def random_data(seed):
    """Features in wild units, some with many ties, and a rare class that draws the cuts."""
    rng = np.random.default_rng(seed)
    count = (1, 2, 3, 8, 30, 5)[seed]
    values = rng.normal(size=(900, count))
    codes = (values.sum(axis=1) / count**0.5 + rng.normal(0, 0.4, 900) > seed / 4).astype(int)
    values[:, 1::3] = values[:, 1::3].round()
    return Dataset(
        name="random",
        ids=np.array(list(map(str, range(900))), dtype=object),
        features=values * 10.0 ** rng.integers(-3, 5, count) + rng.normal(0, 100, count),
        feature_names=tuple(f"f{k}" for k in range(count)),
        labels={"label": Labels(("a", "b"), codes)},
    )


def controller(seed, **view):
    setup = Setup.of(strategy=f"curiosity:split_at=5,alpha={seed / 6}", budget=160, seed=seed)
    made = Controller(random_data(seed), Bookmark(setup, view=View(**view)))
    made.has_curves = False
    return made


@functools.cache
def scenes(seed):
    """One at the start, and one after each cut."""
    run, found = controller(seed, layout="unfolded", labels=160), []
    for labels in [2, *(labels for labels, _ in run.frame().cuts)]:
        run.seek(labels)
        found.append(run.frame().scene)
    assert len(found) > 25
    return found


def neighbours(scene, among):
    """Each pair of cells that share a stretch of border, with the side on which they do."""
    found = set()
    for one, other in itertools.permutations(among, 2):
        a, b = scene.boxes[one], scene.boxes[other]
        if a[1] == b[0] and min(a[3], b[3]) > max(a[2], b[2]):
            found.add((one, "left of", other))
        if a[3] == b[2] and min(a[1], b[1]) > max(a[0], b[0]):
            found.add((one, "below", other))
    return found


def area(box):
    return (box[1] - box[0]) * (box[3] - box[2])


@pytest.mark.parametrize("seed", SEEDS)
def test_every_item_lies_in_its_own_zones_cell_and_in_no_other(seed):
    for scene in scenes(seed):
        (x, y), partition = scene.points, scene.step.partition
        assert sum(area(scene.boxes[id]) for id in partition.zones) == pytest.approx(1)
        for id, zone in partition.zones.items():
            left, right, bottom, top = scene.boxes[id]
            inside = (left < x) & (x < right) & (bottom < y) & (y < top)
            assert np.flatnonzero(inside).tolist() == sorted(zone.members)


@pytest.mark.parametrize("seed", SEEDS)
def test_cells_that_a_cut_does_not_touch_keep_their_neighbours(seed):
    for before, after in itertools.pairwise(scenes(seed)):
        kept = set(before.step.partition.zones)  # The one that was cut keeps its outline's too.
        assert neighbours(before, kept) == neighbours(after, kept)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cut_moves_nothing_else_unless_a_cell_would_be_too_small(seed):
    moves = 0
    for before, after in itertools.pairwise(scenes(seed)):
        (cut,) = after.cut_lines.keys() - before.cut_lines.keys()
        if all(after.boxes[id] == box for id, box in before.boxes.items()):
            others = before.zone_of != cut
            assert (before.points[:, others] == after.points[:, others]).all()
        else:
            moves += 1
            assert area(before.boxes[cut]) < 0.15
    assert moves < len(scenes(seed)) / 4


@pytest.mark.parametrize("seed", SEEDS)
def test_no_cell_shrinks_far_below_the_square_root_of_its_items(seed):
    scene = scenes(seed)[-1]
    roots = {id: len(zone.members) ** 0.5 for id, zone in scene.step.partition.zones.items()}
    assert min(area(scene.boxes[id]) * sum(roots.values()) / roots[id] for id in roots) > 0.2


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rule_in_the_features_own_units_parts_the_two_sides_of_its_line(seed):
    scene = scenes(seed)[-1]
    data = scene.task.dataset
    for id, (axis, at) in scene.cut_lines.items():
        name, value = scene.rule(id).split(" ≤ ")
        value = float(value.replace("−", "-").replace(",", ""))
        members = scene.step.partition.zone(id).members
        column = data.features[:, data.feature_names.index(name)]
        own, is_lower = column[scene.task.rows[members]], scene.points[axis, members] < at
        rounding = 0.05 * column.std()
        assert own[is_lower].max() - rounding <= value <= own[~is_lower].min() + rounding


def test_the_picture_does_not_depend_on_the_way_there():
    stepped = scenes(3)[-1]
    jumped = controller(3, layout="unfolded", labels=stepped.step.labels).frame().scene
    assert jumped.boxes == stepped.boxes
    assert (jumped.points == stepped.points).all()


@pytest.mark.parametrize(
    ("view", "layout"),
    [
        ({}, "unfolded"),
        ({"tint": "model"}, "projection"),
        ({"axes": ("f0", "f1")}, "projection"),
        ({"layout": "projection"}, "projection"),
    ],
)
def test_overlapping_zones_unfold_unless_something_else_is_asked_for(view, layout):
    assert controller(3, labels=20, **view).frame().scene.layout == layout
    assert controller(1, labels=20, **view).frame().scene.layout == "projection"


def test_a_set_up_saved_with_a_colour_for_each_zone_opens_unfolded():
    bookmark = from_document({"setup": {"data": "demo"}, "view": {"tint": "zones"}})
    assert (bookmark.view.layout, bookmark.view.tint) == ("unfolded", "auto")
    assert bookmark.setup.plane == ()

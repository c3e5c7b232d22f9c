"""Every claim that a lesson makes, over several seeds. A step names its check in `claim`."""

import functools
import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from alcurio_gui.learn.logspace import log_odds
from alcurio_gui.learn.metrics import Auc, roc_area
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.illustrations import Disc, Kernel, RatingAxis, mistakes
from alcurio_gui.presenters.lesson_files import built_in_lessons, read_lesson
from alcurio_gui.presenters.lessons import pick_in_race
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.readers.loading import read_source

SEEDS = range(8)
STEPS = [slide for path in built_in_lessons() for slide in read_lesson(path).slides]
SLIDES = {slide.claim: slide for slide in STEPS}
ISLANDS = np.array([(-1.1, 1.0), (1.2, 0.7), (0.1, -1.2)])


@functools.cache
def data(source):
    return read_source(source)


def controller(claim, seed, **changes):
    shown = SLIDES[claim].bookmark
    setup, *others = (s.but(seed=seed) for s in (shown.setup.updated(changes), *shown.others))
    return Controller(data(setup.source), Bookmark(setup, tuple(others), shown.view))


@functools.cache
def frames(claim, scored=False, **changes):
    """Most claims need no curves, which take most of the time."""
    controllers = [controller(claim, seed, **changes) for seed in SEEDS]
    for each in controllers:
        each.has_curves = scored
    return [each.frame() for each in controllers]


def over(claim, measure, **changes):
    return np.array([measure(frame) for frame in frames(claim, **changes)])


def auc(frame, lane=0):
    """The last point of a lane's curve."""
    step, task = frame.scenes[lane].step, frame.scene.task
    return Auc(task.test_truth)(step.known.learner.fitted(step.labels)(task.test))


def labelled(frame):
    return frame.scene.plane.pool[:, frame.step.labelled]


def is_near(x, y):
    return np.abs(y - np.sin(x**3)) < 0.5


def near(frame):
    return is_near(*labelled(frame)).mean()


def emptiest_square(frame):
    return np.histogram2d(*labelled(frame), bins=4, range=[(-2, 2)] * 2)[0].min()


def islands(frame):
    found = labelled(frame)[:, frame.step.answers == 1]
    return len(set(cdist(found.T, ISLANDS).argmin(axis=1)))


def agreement(frame):
    return int(re.search(r"(\d+)%", SLIDES["a_margin_raises_agreement"].remark(frame))[1])


def pool(frame):
    return len(frame.scene.task.pool)


def the_curve_parts_the_classes(claim):
    for frame in frames(claim):
        x, y = frame.scene.plane.pool
        assert (frame.scene.task.truth == (y > np.sin(x**3))).all()
        assert (len(x), frame.step.budget) == (2_000, 300)


def exploiting_crowds_the_boundary(claim):
    chance = is_near(*frames(claim)[0].scene.plane.pool).mean()
    assert (over(claim, near) > 1.7 * chance).all()


def exploring_spreads_evenly(claim):
    assert over(claim, near) == pytest.approx(0.25, abs=0.05)
    assert (over(claim, emptiest_square) >= 8).all()


def the_compromise_lies_between(claim):
    assert (over(claim, near) > over("exploring_spreads_evenly", near)).all()
    assert (over(claim, near) < over("exploiting_crowds_the_boundary", near)).all()
    assert (over(claim, emptiest_square) >= 4).all()
    others = "exploring_spreads_evenly", "exploiting_crowds_the_boundary"
    assert np.ptp([over(each, auc).mean() for each in (claim, *others)]) < 0.01


def one_zone_is_random_sampling(claim):
    for frame in frames(claim, scored=True):
        assert len(frame.step.standings) == 1
        assert (frame.lanes[0].aucs == frame.baseline.aucs).all()


def the_first_cut_runs_across(claim):
    for frame in frames(claim):
        assert [cut.place.feature for cut in frame.step.cuts] == [1]


def small_zones_gather_on_the_boundary(claim):
    for frame, sooner in zip(frames(claim), frames(claim, split_at=8), strict=True):
        zones = sorted(frame.step.partition.zones.values(), key=lambda zone: len(zone.members))
        gaps = cdist(frame.scene.plane.pool.T, np.vstack(frame.scene.truth)).min(axis=1)
        distances = [gaps[zone.members].mean() for zone in zones]
        assert np.mean(distances[: len(zones) // 2]) < np.mean(distances[len(zones) // 2 :]) / 2
        assert len(sooner.step.standings) > len(zones)


def mistakes_believed(frame):
    step, truth = frame.step, frame.scene.task.truth
    wrong = step.labelled[step.answers != truth[step.labelled]]
    return (frame.scene.weights[:, wrong].argmax(axis=0) != truth[wrong]).mean()


def a_tiny_sigma_believes_every_mistake(claim):
    assert (over(claim, mistakes_believed) == 1).all()
    wrong = over(claim, lambda frame: len(mistakes(frame.scene)) / frame.step.labels)
    assert wrong.mean() == pytest.approx(0.15, abs=0.02)


def a_huge_sigma_blurs_everything(claim):
    assert (over(claim, auc) < 0.72).all()


def a_middling_sigma_beats_both(claim):
    assert (over(claim, mistakes_believed) < 0.5).all()
    for extreme in ("a_tiny_sigma_believes_every_mistake", "a_huge_sigma_blurs_everything"):
        assert (over(claim, auc) > over(extreme, auc) + 0.02).all()


def one_island_is_known_at_the_start(claim):
    assert (over(claim, islands) == 1).all()
    scene = frames(claim)[0].scene
    gaps = cdist(scene.plane.pool.T[scene.task.truth == 1], ISLANDS)
    assert (len(set(gaps.argmin(axis=1))), gaps.min(axis=1).max() < 0.5) == (3, True)


def uncertainty_misses_islands(claim):
    assert (over(claim, islands) == 1).all()
    for scene in (frame.scene for frame in frames(claim)):
        found = scene.plane.pool.T[scene.step.labelled[scene.step.answers == 1]]
        missed = (scene.task.truth == 1) & (cdist(scene.plane.pool.T, found).min(axis=1) > 1)
        assert np.median(log_odds(scene.weights, 0)[missed]) > np.log(99)


def curiosity_finds_the_islands(claim):
    assert (over(claim, islands) == 3).mean() >= 0.75
    uncertainty = over(claim, lambda frame: auc(frame, lane=1))
    assert (over(claim, auc) > uncertainty + 0.1).all()
    assert (over(claim, auc, strategy="random") > uncertainty + 0.1).all()
    assert (over(claim, islands, alpha=0.1) == 3).mean() >= 0.75
    assert (over(claim, islands, alpha=0) < 3).mean() >= 0.5


def angry_turns_are_louder(claim):
    for scene in (frame.scene for frame in frames(claim)):
        loudness, angry = scene.plane.pool[0], scene.task.truth == scene.task.classes.index("angry")
        assert roc_area(loudness[angry], loudness[~angry]) > 0.75


def two_components_hold_under_half(claim):
    assert len(frames(claim)[0].scene.task.space.features) > 200
    for scene in (frame.scene for frame in frames(claim)):
        assert sum(scene.task.space.axis(name).share for name in scene.plane.names) < 0.5


def all_features_beat_the_map(claim):
    assert (over(claim, auc) > over(claim, auc, components=2)).mean() >= 0.75


def zones_overlap_on_a_projection(claim):
    """The box around the chosen zone's dots holds other zones' too."""
    for scene in (frame.scene for frame in frames(claim)):
        is_own = scene.zone_of == scene.step.zone
        own, others = scene.points[:, is_own].T, scene.points[:, ~is_own].T
        assert ((others > own.min(axis=0)) & (others < own.max(axis=0))).all(axis=1).any()
        assert not scene.boxes
        assert len(scene.task.space.features) > 200


def every_turn_lies_in_its_own_cell(claim):
    for scene in (frame.scene for frame in frames(claim)):
        left, right, bottom, top = np.transpose([scene.boxes[zone] for zone in scene.zone_of])
        x, y = scene.points
        assert ((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).all()
        assert scene.cut_lines.keys() == scene.step.partition.cuts.keys()


def a_cut_splits_one_zone(claim):
    for frame in frames(claim):
        assert (frame.step.labels, len(frame.step.cuts), len(frame.step.standings)) == (24, 1, 2)
    run = controller(claim, 0)
    for _ in range(3):
        before = run.frame().scene.zone_of
        run.run_until("cut")
        scene = run.frame().scene
        assert set(before[before != scene.zone_of]) == {scene.step.zone}


def anger_gain(frame):
    task = frame.scene.task
    angry = task.classes.index("angry")
    return np.mean(frame.step.answers == angry) / np.mean(task.truth == angry)


def curiosity_finds_the_angry_turns(claim):
    for scene in (frame.scene for frame in frames(claim)):
        is_angry = scene.task.truth == scene.task.classes.index("angry")
        angriest = max(set(scene.zone_of), key=lambda zone: is_angry[scene.zone_of == zone].mean())
        assert "louder" in scene.traits(angriest)
    assert (over(claim, anger_gain) > 2).mean() >= 0.75
    assert over(claim, anger_gain, alpha=1).mean() == pytest.approx(1, abs=0.2)


def raters_disagree_near_the_middle(claim):
    assert (over(claim, agreement) < 85).all()


def a_margin_raises_agreement(claim):
    assert (over(claim, agreement) > over("raters_disagree_near_the_middle", agreement) + 5).all()


def a_wide_margin_empties_the_pool(claim):
    assert (over(claim, agreement) > over("a_margin_raises_agreement", agreement)).all()
    assert (over(claim, pool) < over("raters_disagree_near_the_middle", pool) / 2).all()


def the_rival_has_forty_labels(claim):
    for frame in frames(claim):
        assert (frame.step.labels, frame.step.budget, frame.view.measure) == (40, 40, "auc")


def the_race_is_fair_and_can_be_won(claim):
    """A learner who sees only the map, and clicks near its boundary from left to right, wins."""
    wins = 0
    for seed in SEEDS:
        race = controller(claim, seed)
        for turn in range(38):
            frame = race.frame()
            own, rival = (scene.step for scene in frame.scenes.values())
            assert own.labels == rival.labels == 2 + turn
            assert (own.labelled[:2] == rival.labelled[:2]).all()
            in_reach = np.abs(frame.scene.plane.pool[0] - (turn * 0.618 % 1 * 4 - 2)) < 0.1
            sureness = np.abs(log_odds(frame.scene.weights, 1))
            pick_in_race(
                race, int(np.where(in_reach & own.known.is_open, sureness, np.inf).argmin())
            )
        wins += SLIDES[claim].remark(race.frame()).startswith("You win")
    assert wins >= 6


def test_every_step_has_a_check_of_its_own():
    assert len({slide.claim for slide in STEPS} - {""}) == len(STEPS)


def test_the_kernel_and_its_disc_are_the_models_own():
    scene = controller("a_middling_sigma_beats_both", 0).frame().scene
    step, pool, disc = scene.step, scene.task.pool, Disc.of(scene)
    distances = cdist(pool, pool[step.labelled])
    votes = Kernel.of(scene).votes(distances)
    sums = [votes[:, step.answers == label].sum(axis=1) for label in (0, 1)]
    assert np.log(sums[1] / sums[0]) == pytest.approx(log_odds(scene.weights, 1), abs=1e-3)
    offsets = (scene.points.T - scene.points[:, disc.item]) / disc.radii
    is_within = np.linalg.norm(pool - pool[disc.item], axis=1) < step.sigma
    assert ((np.linalg.norm(offsets, axis=1) < 1) == is_within).all()


@pytest.mark.parametrize("margin", [0, 0.3, 0.7])
def test_the_rating_axis_counts_what_the_map_shows(margin):
    scene = controller("a_margin_raises_agreement", 0, margin=margin).frame().scene
    task, axis = scene.task, RatingAxis.of(scene)
    assert axis.counts.sum(axis=1).tolist() == [*np.bincount(task.truth), len(task.left_out)]
    kept = task.dataset.ratings[task.target].values[task.rows]
    assert kept[task.truth == 0].max() < axis.band[0] <= axis.band[1] < kept[task.truth == 1].min()


@pytest.mark.parametrize("claim", SLIDES)
def test_a_lessons_claim_holds(claim):
    globals()[claim](claim)

"""The rows of the table by size that are about Explore, Compare and Rank."""

from functools import partial

import numpy as np

from alcurio_gui.ui.explore.inspector import CUT_TAB
from tests.benchmarks.common import seconds
from tests.benchmarks.window import first_answer, response
from tests.ui.driver import wait_until


def explore_workspace(window, size):
    explore, answers = window.explore, []
    items, turn = explore.browser.panel, np.linspace(0, 2 * np.pi, 100)

    def timed(act, *arguments):
        answers.append(first_answer(explore, partial(act, *arguments)))
        return answers[-1].final

    yield "Explore: to the last label", timed(explore.seek, size.labels)
    yield "Explore: one step", np.median([response(explore, explore.forward) for _ in range(40)])
    places = np.random.default_rng(0).integers(size.labels, size=9).tolist()
    yield "Explore: scrubbing", np.median([timed(explore.seek, place) for place in places])
    timed(explore.seek, size.labels)
    yield "Explore: α moved", timed(explore.settings.changed.emit, {"alpha": 0.3})
    yield "Explore: α moved, its first picture", answers[-1].picture
    yield "Explore: σ moved", timed(explore.settings.changed.emit, {"sigma": 2.0})
    yield "Explore: the Cut tab", timed(explore.inspector.show_tab, CUT_TAB)
    timed(explore.inspector.show_tab, 0)
    yield "Explore: folding or unfolding", timed(explore.unfold)
    yield "Explore: tinting the errors", timed(explore.map_bar.looked.emit, {"tint": "errors"})
    yield "Explore: the items table", timed(explore.side.show_items)
    yield "Explore: sorting it", timed(items.selected.emit, {"sort": "probability"})
    loop = 2 * np.array([np.cos(turn), np.sin(turn)])
    yield "Explore: a lasso", timed(explore.maps.lassoed.emit, explore.frame.scene, loop)
    timed(items.table.picked.emit, 7)
    yield "Explore: more like this", timed(explore.more_like_this)
    axes = {"axes": ("Model: a", "PC1" if size.features > 2 else "f0"), "layout": "projection"}
    yield "Explore: the model's axis", timed(explore.map_bar.looked.emit, axes)
    yield "Explore: the longest wait for a picture", max(each.picture for each in answers)
    yield "Explore: the longest wait for any sign", max(each.sign for each in answers)
    timed(explore.settings.changed.emit, {"sigma": "auto"})


def compare_workspace(window, size):
    def first_curve():
        window.show_compare()
        compare = window.workspace
        wait_until(lambda: compare.standings and compare.standings.results)

    yield "Compare: the first curve", seconds(first_curve)
    compare = window.workspace
    moved = first_answer(compare, partial(compare.settings.changed.emit, {"alpha": 0.8}))
    yield "Compare: α moved, any sign", moved.sign
    response(compare, compare.cancel)


def rank_workspace(window, size):
    def first_picture():
        window.show_rank()
        wait_until(lambda: window.workspace.labels)

    yield "Rank: the first picture", seconds(first_picture)
    rank = window.workspace
    yield "Rank: margin moved", response(rank, lambda: rank.adjust({"margin": 0.25}))

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alcurio_gui import AlcurioError, Project
from alcurio_gui.data.dataset import Audio, Labels
from alcurio_gui.labelling import bulk
from alcurio_gui.labelling.annotations import How
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.items import NEIGHBOURS, Lister
from alcurio_gui.presenters.lasso import enclosed
from alcurio_gui.presenters.likeness import typical_clips
from alcurio_gui.presenters.session_viewer import SessionViewer
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from tests.labelling import answer, calls
from tests.problems import asked, blobs, seeds

WORDS = np.array(["Good day", "", "NO (.*) way", "écoute", "good grief"] * 48, dtype=object)
DATA = blobs(240, classes=3, transcripts=WORDS)


def opened(project):
    lister = Lister(project.session)
    lister.open(True)
    return lister


def simulation(data=DATA, labels=50):
    setup = Setup.of(strategy="curiosity:split_at=10")
    return Controller(data, Bookmark(setup, view=View(labels=labels)))


def cells(listing):
    return [[each.text(item) for each in listing.columns.values()] for item in listing.items]


@pytest.fixture(scope="module")
def simulated():
    with Project.unsaved(DATA) as project:
        yield simulation(), opened(project)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.alcurio", calls(), strategy="random", model="parzen") as made:
        made.session.begin_answering()
        yield made


@given(
    search=st.sampled_from(["", "GOOD", "good  1", "(.*)", "ÉCOUTE", "item1", "b", "nothing"]),
    group=st.sampled_from(["all", "labelled", "unlabelled", "wrong"]),
    cell=st.none() | st.tuples(*[st.sampled_from("abc")] * 2),
    sort=st.sampled_from(["", "id", "label", "probability", "zone", "asked", "transcript"]),
    descending=st.booleans(),
    zone=st.integers(0, 4),
    has_lasso=st.booleans(),
)
def test_the_listing_is_what_a_plain_loop_finds(simulated, zone, has_lasso, **chosen):
    viewer, lister = simulated
    viewer.look(zone=zone)
    lasso = np.arange(0, len(DATA), 2) if has_lasso else None
    lister.select(lasso=lasso, **chosen)
    frame = lister.add_listing(viewer.frame())
    task, step, listing = frame.scene.task, frame.step, frame.listing
    weights = step.known.weights
    decided = step.policy.decisive(step.known.learner, weights, step.labels).argmax(axis=0)
    rows, counts = [], np.zeros((3, 3), int)
    for item, row in enumerate(task.rows):
        place = step.labelled.tolist().index(item) if item in step.labelled else None
        each = {
            "": item,
            "id": task.id(item),
            "label": None if place is None else "abc"[step.answers[place]],
            "probability": step.known.probabilities[item, decided[item]],
            "zone": step.partition.locate(item),
            "asked": place,
            "transcript": WORDS[row].lower() or None,
        }
        text = " ".join(each[key] or "" for key in ("id", "label", "transcript"))
        groups = {"all", "unlabelled" if place is None else "labelled"}
        groups |= {"wrong"} if decided[item] != task.truth[item] else set()
        if (
            all(word in text for word in chosen["search"].lower().split())
            and chosen["group"] in groups
            and (not zone or each["zone"] in step.partition.leaves(zone))
            and not (has_lasso and row % 2)
        ):
            counts[task.truth[item], decided[item]] += 1
            if chosen["cell"] in (None, ("abc"[task.truth[item]], "abc"[decided[item]])):
                rows.append((each[chosen["sort"]], item))
    is_downward = bool(chosen["descending"] and chosen["sort"])
    filled = sorted((r for r in rows if r[0] is not None), key=lambda r: r[0], reverse=is_downward)
    assert listing.items.tolist() == [i for _, i in filled] + [i for v, i in rows if v is None]
    assert (listing.confusion.counts == counts).all()
    assert listing.rows[listing.items].tolist() == list(range(len(rows)))


@given(seeds)
def test_a_lasso_catches_what_a_ray_crosses_an_odd_number_of_times(seed):
    rng = np.random.default_rng(seed)
    points, loop = rng.normal(size=(2, 60)).round(1), rng.normal(size=(2, rng.integers(1, 12)))
    edges = list(zip(loop.T, np.roll(loop, -1, axis=1).T, strict=True))

    def crossings(x, y):
        level = [(a, b) for a, b in edges if (a[1] > y) != (b[1] > y)]
        return sum(x > a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) for a, b in level)

    assert enclosed(points, loop).tolist() == [k for k in range(60) if crossings(*points[:, k]) % 2]


def test_ids_that_are_numbers_sort_as_numbers(simulated):
    data = blobs(ids=np.roll(np.array([str(k) for k in range(90)], dtype=object), -3))
    (lister := Lister(simulated[1].session)).open(True)
    lister.select(sort="id")
    listing = lister.add_listing(simulation(data).frame()).listing
    assert [row[0] for row in cells(listing)] == [str(k) for k in range(3, 63)]


def test_more_like_this_lists_the_nearest_of_the_group(project):
    lister, frame = opened(project), simulation().frame()
    task, first = frame.scene.task, int(frame.step.labelled[0])
    lister.select(group="unlabelled")
    lister.like(int(task.rows[first]))
    others = set(range(len(task.pool))) - set(frame.step.labelled.tolist())
    nearest = sorted(others, key=lambda item: np.linalg.norm(task.pool[item] - task.pool[first]))
    assert lister.add_listing(frame).listing.items.tolist() == [first, *nearest[:NEIGHBOURS]]


def test_typical_clips_are_central_have_sound_and_differ_in_speaker():
    features = np.zeros((90, 3))
    features[:, 0] = np.arange(90) // 2 * np.tile([1, -1], 45)  # ever further from the middle
    files = np.array([f"{k}.wav" if k else "" for k in range(90)], dtype=object)
    audio = Audio(Path(), files, np.zeros(90), np.full(90, np.nan), np.zeros(90, int))
    speakers = np.array(["ann"] * 4 + [f"s{k}" for k in range(86)], dtype=object)
    data = replace(blobs(), features=features, audio=audio, speakers=speakers)
    task = simulation(data, 2).frame().scene.task
    assert typical_clips(task, np.arange(60)) == [1, 4, 5]
    assert typical_clips(task, np.array([0, 2])) == [2]


def test_the_table_lists_no_test_item_and_changes_no_question(project):
    watched, plain, lister = simulation(labels=0), simulation(), opened(project)
    lister.select(sort="probability", group="wrong")
    for labels in range(0, 51, 5):
        watched.seek(labels)
        lister.add_listing(watched.frame())
    plain.frame()
    lister.clear()
    listed = {row[0] for row in cells(lister.add_listing(watched.frame()).listing)}
    assert listed == set(DATA.ids[~DATA.is_test])
    assert asked(watched.simulation) == asked(plain.simulation)


def blind_listing(path, data, **selection):
    with Project.create(path, data, strategy="random", model="parzen") as project:
        for row in range(6):
            project.tell(data.ids[row], "ab"[row % 2])
        project.compare("arousal")
        project.tell_pair(data.ids[0], data.ids[1], "A")
        viewer, lister = SessionViewer(project), opened(project)
        viewer.to_present()
        lister.add_listing(viewer.frame())
        lister.select(**selection)
        return lister.add_listing(viewer.frame()).listing


@pytest.mark.parametrize(
    "selection",
    [
        {},
        {"search": "item1"},
        {"search": "ann"},
        {"group": "wrong", "sort": "id"},
        {"cell": ("a", "b"), "sort": "truth"},
        {"sort": "probability"},
        {"sort": "pairs:arousal"},
        {"sort": "rating:arousal"},
        {"sort": "label", "descending": True},
    ],
)
def test_a_blind_listing_is_the_same_whatever_the_hidden_things_are(tmp_path, selection):
    one = calls(60, speakers=np.array(["ann", "bo"] * 30, dtype=object))
    other = replace(
        calls(60, seed=1, speakers=np.array(["cy"] * 60, dtype=object)),
        ids=np.array([f"x{99 - k}" for k in range(60)], dtype=object),
        labels={"label": Labels(("a", "b"), np.arange(60) // 30)},
    )
    ours = blind_listing(tmp_path / "1.alcurio", one, **selection)
    theirs = blind_listing(tmp_path / "2.alcurio", other, **selection)
    assert cells(ours) == cells(theirs)
    assert ours.confusion is None
    if "search" not in selection:  # The data's order would give its labels away too.
        assert abs(np.corrcoef(ours.items[6:], np.arange(54))[0, 1]) < 0.4


def test_hiding_again_drops_what_was_selected_while_revealed(project):
    answer(project, 10)
    viewer, lister = SessionViewer(project), opened(project)
    viewer.to_present()
    viewer.reveal(True)
    lister.select(lasso=np.arange(5), cell=("a", "a"))
    assert len(lister.add_listing(viewer.frame()).listing.items) < 5
    viewer.reveal(False)
    assert len(lister.add_listing(viewer.frame()).listing.items) == 200


def test_scores_from_pairs_and_passes_are_shown(project):
    project.skip("item7")
    project.compare("arousal")
    project.tell_pair("item0", "item1", "A")
    viewer = SessionViewer(project)
    viewer.reveal(True)
    columns = opened(project).add_listing(viewer.frame()).listing.columns
    assert columns["pairs:arousal"].values[3] == pytest.approx(project.scores["item3"][0])
    assert columns["label"].text(7) == "unsure"


def test_a_selection_is_labelled_as_one_action_that_spares_audits(project):
    answer(project, 70)
    project.skip("item199", unusable=True)
    session, question = project.session, project.session.question("classes")
    before, ids = dict(project.labels), project.dataset.ids.tolist()
    audits = [q.items[0] for q in session.log(question) if q.how is How.AUDITED]
    said = bulk.tell_all(session, question, ids, "B")
    spared = {id: before[id] for id in audits}
    assert len(spared) > 1
    assert project.labels == dict.fromkeys(ids[:199], "b") | spared
    assert f"Left out {len(spared) + 1} items" in said
    project.undo()
    assert project.labels == before


def test_too_many_to_label_at_once_are_refused(project):
    ids = ["item0"] * (bulk.MOST_AT_ONCE + 1)
    with pytest.raises(AlcurioError, match="At most"):
        bulk.tell_all(project.session, project.session.question("classes"), ids, "a")
    assert not project.labels

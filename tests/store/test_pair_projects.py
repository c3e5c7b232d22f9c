import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

from alcurio_gui import AlcurioError, Dataset, Project
from alcurio_gui.cli import main
from tests.labelling import answer, calls, learner


def put_in_order(project, times):
    """Answer by the first feature. Returns the pairs that were asked."""
    height, asked = dict(zip(project.dataset.ids, project.dataset.features[:, 0], strict=True)), []
    for _ in range(times):
        a, b = (side.id for side in project.ask_pair())
        gap = height[a] - height[b]
        project.tell_pair(a, b, "same" if abs(gap) < 0.2 else "A" if gap > 0 else "B")
        asked.append((a, b))
    return asked


@pytest.fixture
def path(tmp_path):
    with Project.create(tmp_path / "p.alcurio", calls()) as project:
        project.compare("tension")
    return tmp_path / "p.alcurio"


def test_pairs_put_all_the_items_in_order_and_none_is_asked_twice(path):
    with Project.open(path) as project:
        asked = put_in_order(project, 60)
        scores = [project.scores[id][0] for id in project.dataset.ids]
        assert spearmanr(scores, project.dataset.features[:, 0]).statistic > 0.9
        assert len(set(map(frozenset, asked))) == 60
        answers = [each.value for each in learner(project, "pairs").answers.final]
        assert min(answers.count("A"), answers.count("B")) > 10


def test_reopening_resumes_at_the_same_pair_and_undo_brings_the_last_one_back(path):
    with Project.open(path) as project:
        answer(project, 3)
        last = put_in_order(project, 5)[-1]
        waiting, scores = project.ask_pair(), project.scores
    with Project.open(path) as project:
        assert project.ask_pair() == waiting
        assert np.allclose(list(project.scores.values()), list(scores.values()), atol=1e-4)
        project.undo()
        assert tuple(side.id for side in project.ask_pair()) == last
        assert len(project.labels) == 3


def test_an_answer_given_with_the_sides_swapped_means_the_same(path):
    with Project.open(path) as project:
        a, b = (side.id for side in project.ask_pair())
        project.tell_pair(b, a, "A")
        assert project.scores[b][0] > project.scores[a][0]


def test_an_unusable_item_is_not_asked_again_and_gets_no_score(path):
    with Project.open(path) as project:
        a, b = (side.id for side in project.ask_pair())
        project.tell_pair(a, b, "B is unusable")
        assert b not in {id for pair in put_in_order(project, 30) for id in pair}
        assert b not in project.scores


def test_scores_and_answers_are_exported(path, tmp_path):
    with Project.open(path) as project:
        asked, best = put_in_order(project, 8), next(iter(project.scores))
    for table in ("scores", "pairs"):
        assert (
            main(["export", str(path), "--table", table, "--out", str(tmp_path / f"{table}.csv")])
            == 0
        )
    assert pl.read_csv(tmp_path / "scores.csv").filter(rank=1)["id"].to_list() == [best]
    assert pl.read_csv(tmp_path / "pairs.csv").select("a", "b").rows() == asked


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        (("item1", "item1", "A"), "two different"),
        (("item1", "x", "A"), "no item"),
        (("item1", "item2", "C"), "must be one of"),
    ],
)
def test_a_bad_answer_says_why_and_is_not_kept(path, pair, message):
    with Project.open(path) as project:
        with pytest.raises(AlcurioError, match=message):
            project.tell_pair(*pair)
        assert not learner(project, "pairs").answers.final


@pytest.mark.parametrize("items", [1, 2, 5])
def test_items_that_the_features_cannot_tell_apart_can_still_be_compared(items):
    ids = np.array([f"clip{n}" for n in range(items)], dtype=object)
    with Project.create(
        None, Dataset("same", ids, np.ones((items, 3)), ("a", "b", "c"))
    ) as project:
        project.compare("tension")
        asked = set()
        while pair := project.ask_pair():
            project.tell_pair(pair[0].id, pair[1].id, "A")
            asked.add(frozenset(side.id for side in pair))
        assert len(asked) == items * (items - 1) // 2

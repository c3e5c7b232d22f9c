import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from alcurio_gui import Project, load
from alcurio_gui.cli import main
from alcurio_gui.data.dataset import Rating, Votes
from alcurio_gui.project.answered import Answered
from alcurio_gui.ranking.margins import MarginStudy
from tests.calls import folder_of_calls
from tests.labelling import calls
from tests.store.test_rating_projects import arousal


def rated_by_three(path, items=60, **more):
    data, rng = replace(calls(80).bare(), **more), np.random.default_rng(0)
    with Project.create(path, data) as project:
        project.rate("arousal", (1, 7))
        for id, truth in zip(data.ids[:items], arousal(data), strict=False):
            for who in ("ana", "ben", "cy"):
                project.tell(id, np.clip(truth + rng.integers(-1, 2), 1, 7), who=who)
    return path


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return rated_by_three(tmp_path_factory.mktemp("team") / "team.alcurio")


def test_the_data_set_holds_what_people_said_and_no_prediction(path):
    with Project.open(path, read_only=True) as project:
        rating = Answered.of(project.session).dataset.ratings["arousal"]
    assert np.isfinite(rating.values).tolist() == [True] * 60 + [False] * 20
    assert (len(rating.votes.values), set(rating.votes.raters)) == (180, {"ana", "ben", "cy"})
    assert rating.scale == (1, 7)


def test_reliability_of_a_project_equals_that_of_a_table_of_its_votes(path, tmp_path):
    with Project.open(path, read_only=True) as project:
        votes = project.session.answers["ratings:arousal"].votes.values()
    rows = [(vote.items[0], who, vote.value) for each in votes for who, vote in each.items()]
    table = tmp_path / "votes.csv"
    pl.DataFrame(rows, ["id", "rater", "arousal"], orient="row").write_csv(table)
    results = []
    for data in ([path], [table, "--scale", "arousal=1:7"]):
        assert main(["reliability", *map(str, data), "--out", str(tmp_path / "out")]) == 0
        results.append(pl.read_csv(tmp_path / "out" / "reliability.csv").filter(kind="pairwise"))
    assert results[0].equals(results[1])


def test_commands_study_a_project_and_leave_it_as_it_was(path, tmp_path, capsys):
    before, out = path.read_bytes(), ["--out", str(tmp_path)]
    assert main(["info", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ratings"] == ["arousal"]
    few = ["--margin", "0.2", "--pairs", "100", "--rounds", "1", "--split-by", "item"]
    assert main(["rank", str(path), *few, *out]) == 0
    assert pl.read_csv(tmp_path / "ranking.csv")["rating"].count() == 60
    assert main(["compare", str(path), "--repeats", "1", "--budget", "9", "--jobs", "1", *out]) == 0
    assert main(["snapshot", str(path), "--labels", "9", "--out", str(tmp_path / "a.jsonl")]) == 0
    assert main(["info", str(path), "--set", "whisper"]) != 0
    assert "--set cannot apply" in capsys.readouterr().err
    assert path.read_bytes() == before


def test_ratings_that_were_kept_back_stay_beside_the_projects_own(tmp_path):
    theirs = Rating(np.linspace(1, 7, 80))
    with Project.open(rated_by_three(tmp_path / "p.alcurio", 2, ratings={"arousal": theirs})) as p:
        answered = Answered.of(p.session)
    assert list(answered.dataset.ratings) == ["arousal", "arousal (answers)"]
    assert answered.target("Arousal") == answered.target() == "arousal (answers)"


def test_the_datas_votes_stand_for_the_items_that_nobody_has_rated_since(tmp_path):
    votes = Votes(np.array([0, 0, 1, 1]), np.array(list("xyxy"), object), np.array([1.0, 2, 3, 4]))
    theirs = Rating(np.r_[1.5, 3.5, np.full(78, np.nan)], votes=votes)
    with Project.open(rated_by_three(tmp_path / "p.alcurio", 1, ratings={"arousal": theirs})) as p:
        (rating,) = Answered.of(p.session).dataset.ratings.values()
    assert rating.votes.raters[rating.votes.items == 1].tolist() == ["x", "y"]
    assert set(rating.votes.raters[rating.votes.items == 0]) == {"ana", "ben", "cy"}


def test_pairs_become_shares_of_wins_and_unusable_or_retired_items_have_no_value(tmp_path):
    with Project.create(tmp_path / "p.alcurio", calls(20).bare(), ["x", "y"]) as project:
        project.tell("item4", "x")
        project.tell("item5", "y")
        project.compare("tension")
        for a, b, said in ((1, 2, "A"), (1, 3, "same"), (3, 4, "B is unusable")):
            project.tell_pair(f"item{a}", f"item{b}", said)
        project.retire("item0")
        data = Answered.of(project.session).dataset
    assert data.ids[0] == "item1"
    assert np.array_equal(data.ratings["tension"].values[:4], [0.5, -1, 0, np.nan], equal_nan=True)
    assert data.labels["label"].counts() == {"y": 1}


def test_items_are_not_drawn_against_a_rating_that_they_lack():
    halves = np.where(np.eye(2, dtype=bool).repeat(40, axis=1), np.arange(80.0), np.nan)
    data = replace(calls(80), ratings={"arousal": Rating(halves[0]), "valence": Rating(halves[1])})
    assert np.isfinite(MarginStudy(data, "arousal").scatter.dots).all(axis=0).sum() == 40


def test_there_is_no_order_of_turns_that_have_since_been_mended(tmp_path):
    data = load(folder_of_calls(tmp_path / "calls", a=[], b=[2, 4]))
    with Project.create(None, data) as project:
        project.rate("arousal", (1, 7))
        for k, id in enumerate(data.ids[::2]):
            project.tell(id, 1 + k)
        project.turns.split(data.ids[1], (data.audio.starts[1] + data.audio.ends[1]) / 2)
        with_the_split = project.answered()
        assert len(with_the_split.order("arousal").mean) == len(data) + 1
        project.undo()
        assert with_the_split.order("arousal") is None

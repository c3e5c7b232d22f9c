import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from alcurio_gui.cli import main
from alcurio_gui.data.dataset import Rating
from tests.ranking.speakers import rated, saved


def run(command, data, folder, options=""):
    path = saved(data, folder / "voices.csv")
    return main([command, str(path), "--out", str(folder / "out"), *options.split()])


def test_rank_writes_every_method_in_every_cell_and_the_ranking(tmp_path, capsys):
    options = "--margin 0.1 --margin 0.3 --pairs 200 900 --rounds 2 --oracle 0.1 --comparisons 20"
    assert run("rank", rated(), tmp_path, f"--target Arousal --features 3 {options}") == 0
    precision, sweep, ranking, strategies = (
        pl.read_csv(tmp_path / "out" / f"{name}.csv")
        for name in ("precision", "sweep", "ranking", "strategies")
    )
    assert precision.columns[:5] == ["method", "margin", "pairs", "k", "precision"]
    assert len(precision) == precision.n_unique(precision.columns[:4]) == 3 * 2 * 2 * 10
    assert precision["precision"].is_between(0.8, 1).all()
    best = sweep.group_by("method").agg(pl.col("development").max())
    assert set(sweep.filter("chosen").select("method", "development").rows()) == set(best.rows())
    assert ranking["score"].is_sorted(descending=True)
    assert ranking.select(pl.corr("score", "rating")).item() > 0.9
    assert len(strategies) == 3 * 20
    settings = json.loads((tmp_path / "out" / "settings.json").read_text())
    assert sorted(settings["selected"]) == ["f0", "f1", "f2"]
    assert "Rank-SVM" in capsys.readouterr().out


def test_a_row_per_rating_and_a_column_per_rater_give_the_same_reliability(tmp_path):
    data, options = rated(), ["--margin", "0.2", "0.4"]
    assert run("reliability", data, tmp_path, " ".join(options)) == 0
    votes = data.ratings["arousal"].votes
    rows = {"id": data.ids[votes.items].tolist(), "rater": [*votes.raters], "arousal": votes.values}
    pl.DataFrame(rows).write_csv(tmp_path / "long.csv")
    assert main(["reliability", str(tmp_path / "long.csv"), "--out", str(tmp_path), *options]) == 0
    long, wide = (pl.read_csv(each / "reliability.csv") for each in (tmp_path, tmp_path / "out"))
    assert long.columns == ["kind", "margin", "agreement", "cases"]
    assert long["kind"].to_list() == ["binary", "pairwise"] * 2
    assert long.equals(wide)


def test_a_margin_too_wide_among_others_is_noted_and_left_out(tmp_path, capsys):
    assert run("rank", rated(), tmp_path, "--margin 0.2 2 --pairs 100 --rounds 1") == 0
    precision = pl.read_csv(tmp_path / "out" / "precision.csv")
    assert set(precision.filter(method="rank-svm")["margin"]) == {0.2}
    assert "note: A margin of 2 leaves no pair" in capsys.readouterr().err


def test_items_can_stand_in_for_missing_speakers_and_the_output_says_so(tmp_path, capsys):
    options = "--split-by item --margin 0.2 --pairs 100 --rounds 1"
    assert run("rank", replace(rated(), speakers=None), tmp_path, options) == 0
    assert "2 folds by item" in capsys.readouterr().out


CONSTANT = replace(rated(), ratings={"arousal": Rating(np.full(540, 3.0))})
FEATURELESS = replace(rated(), features=np.zeros((540, 0)), feature_names=())


@pytest.mark.parametrize(
    ("command", "data", "options", "message"),
    [
        ("rank", rated(), "--margin 2", "A margin of 2 leaves no pair"),
        ("reliability", rated(), "--margin 2", "A margin of 2 leaves no pair"),
        ("rank", CONSTANT, "", "All the ratings are the same"),
        ("reliability", CONSTANT, "", "All the ratings are the same"),
        ("reliability", rated(raters=1), "", "a single rater"),
        ("rank", rated(speakers=3), "", "ratings of 3 speakers, and needs 4"),
        ("rank", replace(rated(), speakers=None), "", "names no speakers"),
        ("rank", rated(speakers=4, each=1), "", "more rated items of each"),
        ("rank", FEATURELESS, "", "no features"),
        ("rank", replace(rated(), ratings={}), "", "no ratings"),
        ("rank", rated(), "--target valence", 'no class or rating "valence"'),
        ("rank", rated(), "--pairs 0", "pairs must be a whole number"),
        ("reliability", rated(), "--margin nan", "margin must be a number"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, capsys, command, data, options, message):
    assert run(command, data, tmp_path, options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line

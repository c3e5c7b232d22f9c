"""Several annotators: what each is asked and sees, what their votes come to, and the export."""

import shutil
from pathlib import Path

import fastexcel
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.cli import main
from alcurio_gui.labelling.annotations import Annotation, How, Skip
from alcurio_gui.labelling.answers import Answers
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.kinds.ratings import Ratings
from tests.labelling import answer, calls, rows
from tests.store.test_merging import sounds


@pytest.fixture
def path(tmp_path):
    Project.create(path := tmp_path / "calls.alcurio", calls(60), strategy="random").close()
    return path


def go_on(project, times, said="a"):
    asked = []
    while len(asked) < times and (item := project.ask()):
        project.tell(item.id, said)
        asked.append(item.id)
    return asked


def test_a_colleague_gets_some_of_the_same_items_and_sees_none_of_the_answers(path):
    with Project.open(path, annotator="ana") as project:
        hers = go_on(project, 10)
    with Project.open(path, annotator="ben") as project:
        session, question = project.session, project.session.question()
        assert project.undo() == "There is nothing to take back."
        assert not any(session.own_answer(question, (id,)) for id in hers)
        his = go_on(project, 10, "b")
        assert len(set(hers) & set(his)) == 2
        assert {each.value for each in session.visible_learner(question).answers.final} == {"b"}
    with Project.open(path, annotator=" ANA ") as project:
        assert project.session.own_answer(question, (his[0],)).value == "a"


def test_a_named_annotator_can_answer_for_every_item_and_one_without_a_name_carries_on(tmp_path):
    with Project.create(path := tmp_path / "p.alcurio", calls(8), annotator="ana") as project:
        go_on(project, 8)
    with Project.open(path) as project:
        assert project.ask() is None
    with Project.open(path, annotator="ben") as project:
        assert sorted(go_on(project, 20)) == sorted(project.dataset.ids)


@pytest.mark.parametrize("annotator", ["", "lead"])
def test_an_answer_entered_for_another_moves_on_and_a_later_one_stands(path, annotator):
    with Project.open(path, annotator=annotator) as project:
        project.tell(first := project.ask().id, "a", who="ana")
        assert project.ask().id != first
        project.tell(first, "b", who="ben")
        assert project.labels == {first: "b"}


def test_an_answer_of_format_1_is_corrected_under_any_login_name(tmp_path, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: "somebody else")
    old = shutil.copy(Path(__file__).with_name("format-1.alcurio"), tmp_path)
    with Project.open(old) as project:
        project.skip("item32")
        project.tell("item30", "b")
        assert (project.labels.get("item32"), project.labels["item30"]) == (None, "b")
        assert project.disagreements() == []


def test_a_repeat_is_asked_blind_and_leaves_the_first_answer_standing(path):
    with Project.open(path, annotator="ana") as project:
        project.share(repeats=0.1)
        asked = go_on(project, 9)
        again = project.ask().id
        assert again in asked
        assert project.session.own_answer(project.session.question(), (again,)) is None
        project.tell(again, "b")
        assert project.labels[again] == "a"
        assert project.agreement().people[0].with_self.items == 1
        project.undo()
        assert project.ask().id == again


def test_handed_out_files_overlap_as_chosen_and_hold_no_colleague_s_answer(path, capsys):
    with Project.open(path, annotator="ana") as project:
        project.tell("item0", "b", note="ana's secret")
    out = ["--out", str(path.parent / "work"), "--overlap", "0.25", "--answers", "8"]
    assert main(["handout", str(path), "ana", "Ben", "c/y", *out]) == 0
    files, asked = list(map(Path, capsys.readouterr().out.splitlines())), {}
    for file in files:
        assert (b"ana's secret" in file.read_bytes()) == (file == files[0])
        with Project.open(file) as project:
            assert (project.dataset.labels, project.notices) == ({}, [])
            asked[project.annotator] = set(go_on(project, 99))
    assert {name: len(ids) for name, ids in asked.items()} == {"ana": 8, "Ben": 8, "c/y": 8}
    assert len(set.intersection(*asked.values())) == 2
    assert len(set.union(*asked.values())) == 20
    with Project.open(alcurio.merge([*files, path], path.with_stem("all")).path) as project:
        assert (len(project.labels), project.agreement().items) == (21, 2)
        assert project.dataset.labels
        assert not project.session.closed
    assert main(["handout", str(path), "dee", "ana", *out]) == 1
    assert sorted((path.parent / "work").iterdir()) == sorted(files)


def test_whole_shares_cover_every_item(path):
    with Project.open(path) as project:
        files = project.hand_out(["ana", "ben"], path.parent, overlap=0.5)
        with pytest.raises(AlcurioError, match="ana is named twice"):
            project.hand_out(["ana", "Ana"], path.parent)
    asked = []
    for file in files:
        with Project.open(file) as project:
            asked.append(go_on(project, 99))
    assert len(set(asked[0][:10]) & set(asked[1][:10])) == 5
    asked = list(map(set, asked))
    assert (len(asked[0]), len(asked[0] & asked[1]), len(asked[0] | asked[1])) == (40, 20, 60)


def test_work_with_its_audio_plays_anywhere_and_merges_back_to_the_first_recordings(tmp_path):
    data = sounds(tmp_path / "wav", [f"{k}.wav" for k in range(6)], range(200, 800, 100))
    with Project.create(path := tmp_path / "p.alcurio", data) as project:
        file, _ = project.hand_out(["ana", "ben"], tmp_path / "out", audio=True, overlap=0)
    there = Path(shutil.move(file.parent, tmp_path / "elsewhere"))
    assert len(list(there.rglob("*.wav"))) == 3
    with Project.open(there / file.name) as project:
        item = project.ask()
        assert item.clip.path == there / "audio" / item.id
        project.tell(item.id, "angry")
    with Project.open(
        alcurio.merge([there / file.name, path], tmp_path / "all.alcurio").path
    ) as all:
        assert all.labels == {item.id: "angry"}
        assert all.dataset.audio.clip(all.dataset.rows[item.id]).path == tmp_path / "wav" / item.id


def combined(question, votes):
    """`votes` has each annotator's answers, item by item."""
    answers = Answers(question)
    answers.add(
        *(
            Annotation(question.key, (f"{k:03}",), value, How.ASKED, name, id=f"{name}-{k}")
            for name, values in votes.items()
            for k, value in enumerate(values)
            if value is not None
        )
    )
    return [each.value for each in sorted(answers.final, key=lambda each: each.items)]


@pytest.mark.parametrize("question", [Classes("emotion"), Ratings("arousal").with_scale((1, 7))])
def test_votes_and_decisions_come_to_the_same_one_by_one_as_all_at_once(question):
    rng, said, one_by_one = np.random.default_rng(0), [], Answers(question)
    values = [*[1.0, 3.0, 7.0] * 3, "unsure", "unusable"]
    for k in range(120):
        item, value, name = str(rng.integers(30)), values[rng.integers(11)], "xyz"[rng.integers(3)]
        how = How.SETTLED if rng.random() < 0.1 else How.ASKED
        said.append(Annotation(question.key, (item,), value, how, name, id=f"{k:03}"))
        one_by_one.add(said[-1])
        (at_once := Answers(question)).add(*said)
        assert (one_by_one.final, one_by_one.certainty) == (at_once.final, at_once.certainty)


def test_a_careless_annotator_loses_the_ties():
    rng = np.random.default_rng(0)
    truth, guesses = rng.choice(list("abc"), (2, 90)).tolist()
    votes = {"ana": truth, "ben": [*truth[:60], *[None] * 30], "zed": guesses}
    assert combined(Classes("label"), votes) == truth


def test_ratings_are_put_on_one_scale_even_where_one_person_gave_them():
    truth = np.random.default_rng(0).uniform(2, 6, 150)
    low, high = (truth - 1).tolist(), (truth + 1).tolist()
    votes = {"ana": [*low[:100], *[None] * 50], "ben": [*[None] * 50, *high[50:]]}
    assert combined(Ratings("x", {"scale": [1, 7]}), votes) == pytest.approx(truth, abs=0.2)
    assert combined(Ratings("x", {"scale": [1, 7]}), {"ana": low}) == low


@pytest.fixture
def team(path):
    with Project.open(path, annotator="ana") as project:
        project.share(repeats=0.1)
        answer(project, 12)
        votes = {"item50": "aab", "item51": "ab", "item52": "bb", "item53": [Skip.UNSURE, "b"]}
        for id, said in (votes | {"item54": [Skip.UNUSABLE, "a", Skip.UNUSABLE]}).items():
            for who, each in zip(("ben", "cy", "=dee"), said, strict=False):
                project.tell(id, each, note=f'{who}; "{id}"', who=who)
        yield project


def test_ties_come_first_and_settling_keeps_the_votes(team):
    assert [(d.id, d.is_tie) for d in team.disagreements()] == [
        ("item51", True), ("item50", False), ("item54", False)
    ]  # fmt: skip
    votes, before = team.votes(), team.agreement().alpha
    team.settle("item50", "b")
    assert (team.labels["item50"], team.votes(), team.agreement().alpha) == ("b", votes, before)
    assert "item50" not in [each.id for each in team.disagreements()]
    team.undo()
    assert team.labels["item50"] == "a"


def test_a_settled_item_still_counts_towards_the_estimate_of_quality(team):
    asked = team.progress().asked
    team.sign_in("lead")
    team.settle(next(iter(team.labels)), "a")
    assert team.progress().asked == asked


def test_a_pair_heard_the_other_way_round_is_no_disagreement(team):
    team.tell_pair("item1", "item2", "A", who="ben")
    team.tell_pair("item2", "item1", "B", who="cy")
    assert team.disagreements() == []


def test_the_final_column_says_where_each_value_came_from(team, tmp_path):
    team.export(out := tmp_path / "labels.csv")
    found = {row["id"]: row for row in rows(out)}
    assert ",".join(found["item0"]).startswith(
        "id,label,final,source,predicted,p_a,p_b,verdict,how,who,when,note,rule"
    )
    assert [found["item54"][name] for name in ("predicted", "final", "source")] == ["", "", ""]
    for id, row in found.items():
        expected = (team.labels[id], "person") if id in team.labels else (row["predicted"], "model")
        assert id == "item54" or (row["final"], row["source"]) == expected
        assert len(row["p_a"]) <= 8
    assert [found["item50"][f"vote:label:{name}"] for name in ("ana", "ben", "=dee")] == [
        "",
        "a",
        "b",
    ]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("table", ["labels", "ratings", "all"])
def test_an_export_has_its_record_and_imports_back_whole(team, tmp_path, suffix, table):
    team.settle("item50", "b", note="after hearing it twice")
    team.rate("tension", (-3, 3))
    for k, (who, rating) in enumerate([("ana", -3), ("ben", 2), ("ben", 1), ("cy", Skip.UNSURE)]):
        team.tell(f"item{k // 2}", rating, who=who)
    team.export(out := tmp_path / f"out{suffix}", table=table)
    about = {
        ".csv": lambda: (tmp_path / "out.csv.about.txt").read_text(),
        ".xlsx": lambda: str(fastexcel.read_excel(out).load_sheet("About").to_polars().rows()),
        ".parquet": lambda: pl.read_parquet_metadata(out)["alcurio"],
    }[suffix]()
    assert all(f"{name}" in about for name in ("Data: ", "Model: ", "Estimated quality", "α"))
    assert ("Question: tension" in about) == (table != "labels")
    with Project.create(tmp_path / "q.alcurio", team.dataset) as other:
        other.rate("tension", (-3, 3))
        other.import_labels(out)
        assert other.import_labels(out).added == 0
        found = []
        for k, each in enumerate((team, other)):
            each.export(tmp_path / f"{k}.csv", table=table)
            found.append(pl.read_csv(tmp_path / f"{k}.csv"))
        name = "tension" if table == "ratings" else "label"
        assert alcurio.agreement(out, name) == team.agreement(name)
    assert_frame_equal(
        *(f.drop(pl.selectors.matches("pred|p_|dev|final|source|rule")) for f in found)
    )
    assert alcurio.load(out).feature_names == ()


def test_a_vote_that_was_corrected_in_the_export_is_imported_as_corrected(team, tmp_path):
    team.export(out := tmp_path / "out.csv")
    ben = pl.col("vote:label:ben")
    pl.read_csv(out).with_columns(ben.replace("a", "b")).write_csv(out)
    with Project.create(tmp_path / "q.alcurio", team.dataset) as other:
        other.import_labels(out)
        assert other.votes()["item51"] == {"ben": "b", "cy": "b"}

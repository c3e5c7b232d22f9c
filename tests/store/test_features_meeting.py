"""Answers stay whole and hidden labels stay hidden where two features are used together."""

import numpy as np
import polars as pl
import pytest

from alcurio_gui import Project, load, merge
from alcurio_gui.errors import AlcurioError


def items(count=12, first=0, **columns):
    points = np.random.default_rng(first).normal(size=(2, count))
    ids = [f"i{k}" for k in range(first, first + count)]
    return load(pl.DataFrame({"id": ids, "f1": points[0], "f2": points[1], **columns}))


def answered_blind(path):
    data = items(emotion=["angry", "calm"] * 6, arousal=[1.0, 2.5, 4.0] * 4)
    project = Project.create(path, data, target="emotion")
    project.tell("i0", "calm")
    project.rate("arousal")
    project.tell("i1", 5)
    return project


def is_still_blind(project):
    rated = project.table("ratings").drop_nulls("label")["id"].to_list()
    return (project.labels, rated) == ({"i0": "calm"}, ["i1"])


def test_labels_that_were_kept_back_stay_so_when_unlabelled_items_are_added():
    project = answered_blind(None)
    assert project.add(items(3, first=50)) == 3
    assert is_still_blind(project)
    assert project.undo() == "Took back “5”."


def test_they_stay_so_when_a_colleague_has_added_the_items(tmp_path):
    with answered_blind(tmp_path / "p.alcurio") as project:
        (file,) = project.hand_out(["ana"], tmp_path / "work")
    with Project.open(file) as theirs:
        theirs.add(items(3, first=50))
    merge([tmp_path / "p.alcurio", file], tmp_path / "all.alcurio")
    with Project.open(tmp_path / "all.alcurio") as merged:
        assert len(merged.dataset) == 15
        assert is_still_blind(merged)


def test_ratings_on_another_scale_are_not_added():
    project = Project.create(None, items(arousal=[1.0, None, 4.5] * 4))
    project.rate("arousal", (1, 5))
    with pytest.raises(AlcurioError, match="i51 the arousal 40, but the project's scale runs"):
        project.add(items(3, first=50, arousal=[3.0, 40.0, 80.0]))
    assert project.add(items(3, first=50, arousal=[3.0, 4.0, None])) == 3


def test_an_item_is_handed_out_while_any_question_on_its_listen_lacks_an_answer(tmp_path):
    project = Project.create(None, items(), ["angry", "calm"], annotator="ana")
    for k in range(9):
        project.tell(f"i{k}", "calm")
    project.rate("arousal")
    project.together("label", "arousal")
    (file,) = project.hand_out(["ana"], tmp_path, overlap=0)
    with Project.open(file) as theirs:
        assert not theirs.session.closed


def test_a_models_scores_are_not_imported_as_ratings(tmp_path):
    project = Project.create(None, items())
    project.rate("arousal")
    project.tell("i0", 4)
    project.compare("arousal")
    project.tell_pair("i1", "i2", "A")
    project.export(tmp_path / "scores.csv", table="scores")
    with pytest.raises(AlcurioError, match="nobody's answers"):
        project.import_labels(tmp_path / "scores.csv")


@pytest.mark.parametrize("classes", [("NA", "null"), ("-1", "x"), ("1.0", "1"), ("unsure", "sure")])
@pytest.mark.parametrize("people", [["ana"], ["ana", "ben"]])
def test_a_class_comes_back_from_an_export_whatever_its_name(classes, people, tmp_path):
    project, other = (Project.create(None, items(), classes) for _ in "ab")
    for turn, who in enumerate(people):
        for k in range(4):
            project.tell(f"i{k}", classes[(k + turn) % 2], who=who)
    for id in project.labels if people[1:] else ():
        project.settle(id, classes[0])
    project.skip("i5")
    project.export(tmp_path / "labels.csv")
    other.import_labels(tmp_path / "labels.csv")
    assert (other.labels, other.votes()) == (project.labels, project.votes())


def test_an_export_of_all_questions_brings_its_classes_and_asks_for_its_scales(tmp_path):
    project = Project.create(None, items(), ["Angry", "calm", "sad"], target="emotion")
    project.rate("arousal")
    project.together("emotion", "arousal")
    project.tell("i0", {"emotion": "angry", "arousal": 6})
    project.tell("i1", {"emotion": "calm", "arousal": 2})
    project.export(tmp_path / "all.csv")
    other = Project.create(None, items())
    with pytest.raises(AlcurioError, match=r"rate\('arousal', scale="):
        other.import_labels(tmp_path / "all.csv")
    assert not other.session.question(name="emotion")
    other.rate("arousal")
    assert other.import_labels(tmp_path / "all.csv").added == 4
    assert other.votes("emotion") == project.votes("emotion")
    assert other.classes == project.classes


def test_an_export_read_as_data_has_the_answers_for_targets_and_nothing_else(tmp_path):
    project = Project.create(None, items(), ["xxx", "calm"], target="emotion")
    project.rate("valence", (-3, 3))
    project.together("emotion", "valence")
    for k, rating in enumerate([-1, 1, 2, 3]):
        project.tell(f"i{k}", {"emotion": project.classes[k % 2], "valence": rating})
    project.compare("valence")
    project.tell_pair("i5", "i6", "A")
    for table in ("all", "ratings"):
        project.export(tmp_path / f"{table}.csv", table=table)
    both, rated = load(tmp_path / "all.csv"), load(tmp_path / "ratings.csv")
    assert (set(both.targets), both.feature_names) == ({"emotion", "valence"}, ())
    assert set(both.labels["emotion"].classes) == {"xxx", "calm"}
    for rating in (both.ratings["valence"], rated.ratings["label"]):
        np.testing.assert_array_equal(rating.values, [-1, 1, 2, 3, *[np.nan] * 8])


def test_minus_one_is_imported_where_it_is_on_the_scale(tmp_path):
    project = Project.create(None, items())
    project.rate("valence", (-3, 3))
    (tmp_path / "t.csv").write_text("id,valence\ni0,-1\ni1,1\ni2,2\ni3,3\n")
    assert project.import_labels(tmp_path / "t.csv").added == 4


def test_the_datas_labels_in_an_export_become_ones_own_only_where_corrected(tmp_path):
    project = Project.create(None, items(label=["a", "b", None] * 4), annotator="ana")
    project.export(path := tmp_path / "labels.csv")
    path.write_text(path.read_text().replace("\ni0,a,", "\ni0,b,"))
    assert project.import_labels(path)[:2] == (1, 7)
    assert project.votes() == {"i0": {"ana": "b"}}

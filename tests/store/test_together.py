import numpy as np
import pytest
from scipy.stats import spearmanr

from alcurio_gui import AlcurioError, Project
from alcurio_gui.labelling.guidelines import Guidelines
from tests.labelling import calls
from tests.store.test_pair_projects import put_in_order
from tests.store.test_rating_projects import arousal, exported, rate

ANSWERS = {"emotion": "angry", "arousal": 6, "valence": -2}


@pytest.fixture
def path(tmp_path):
    data = calls().bare()
    with Project.create(
        tmp_path / "p.alcurio", data, ["angry", "calm"], target="emotion"
    ) as project:
        project.rate("arousal", (1, 7))
        project.rate("valence", (-3, 3))
        project.together(*ANSWERS)
    return tmp_path / "p.alcurio"


def test_an_item_is_asked_until_it_has_every_answer_even_after_reopening(path):
    with Project.open(path) as project:
        id = project.ask().id
        project.tell(id, "angry")
    with Project.open(path) as project:
        assert (project.ask().id, project.asking(id)) == (id, "arousal")
        project.tell(id, 6)
        project.skip(id)
        assert project.ask().id != id
        with pytest.raises(AlcurioError, match="Say which to change"):
            project.tell(id, 2)
        project.undo()
        assert (project.ask().id, project.asking(id)) == (id, "valence")


def test_every_item_is_asked_once_and_one_export_has_all_the_questions(path, tmp_path):
    with Project.open(path) as project:
        project.retire(*project.dataset.ids[8:])
        project.skip(unusable := project.ask().id, unusable=True)
        for _ in range(7):
            project.tell(project.ask().id, ANSWERS)
        assert project.ask() is None
        table = exported(project, tmp_path)
    assert table.select(*ANSWERS).drop_nulls().rows() == [("angry", 6, -2)] * 7
    assert table.filter(id=unusable)["valence_predicted"].to_list() == [None]
    assert set(table["arousal_how"].drop_nulls()) == {"asked"}


def test_one_bad_answer_among_several_keeps_none(path):
    with Project.open(path) as project:
        with pytest.raises(AlcurioError, match="from −3 to 3"):
            project.tell("item1", ANSWERS | {"valence": 4})
        with pytest.raises(AlcurioError, match='called "mood"'):
            project.tell("item1", ANSWERS | {"mood": 1})
        assert not project.tables


def test_a_script_that_names_one_question_answers_only_that(path):
    with Project.open(path, target="valence") as project:
        project.tell(id := project.ask().id, 2)
        assert project.asking(id) == "valence"
        project.rate("arousal")
        assert project.asking(id) == "arousal"


def test_guidelines_are_kept_replaced_and_refused_for_an_unknown_example(path):
    with Project.open(path) as project:
        project.guide("arousal", "Old.", {"item9": "x"})
        project.guide("arousal", "Energy.", {"item1": 7, "item2": 1})
        with pytest.raises(AlcurioError, match='no item "z"'):
            project.guide("arousal", "", {"z": 1})
    with Project.open(path) as project:
        text, examples = Guidelines.of(project.session.question(name="arousal"), project.dataset)
    assert (text, list(examples.items())) == ("Energy.", [("item2", "1"), ("item1", "7")])


def test_ratings_and_pairs_inform_one_score_in_both_exports(tmp_path):
    def quality():
        scores = [project.scores[id][0] for id in project.dataset.ids]
        return spearmanr(scores, project.dataset.features[:, 0]).statistic

    with Project.create(tmp_path / "p.alcurio", calls(features=12)) as project:
        project.rate("arousal", (1, 7))
        rate(project, 3)
        before = quality()
        project.compare("arousal")
        put_in_order(project, 60)
        assert quality() > max(before, 0.85)
        scores = exported(project, tmp_path, table="scores")["score"]
        assert scores.equals(exported(project, tmp_path, table="ratings")["predicted"])
        assert np.abs(scores.to_numpy() - arousal(project.dataset)).mean() < 1


def test_people_who_are_handed_a_listen_share_items_and_repeat_all_its_questions(path, tmp_path):
    with Project.open(path) as project:
        files = project.hand_out(
            ["ana", "ben"], tmp_path / "out", overlap=0.25, repeats=0.2, answers=16
        )
    heard = []
    for file in files:
        with Project.open(file) as project:
            heard.append(ids := [])
            while item := project.ask():
                session = project.session
                assert not any(
                    session.own_answer(q, (item.id,)) for q in session.questions.values()
                )
                ids.append(item.id)
                for said in ANSWERS.values():
                    project.tell(item.id, said)
            assert {len(each.repeats) for each in session.answers.values()} == {16 - len(set(ids))}
    assert len(heard[0]) == 16 > len(set(heard[0]))
    assert len(set(heard[0]) & set(heard[1])) == 4

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from alcurio_gui import AlcurioError, Project
from alcurio_gui.data.dataset import Rating
from alcurio_gui.labelling.scales import begin_scale
from alcurio_gui.learn.regression import Regression
from tests.labelling import calls, learner


def arousal(data):
    """From 1 to 7, by the first feature."""
    height = data.features[:, 0]
    return (4 + 1.5 * (height - height.mean()) / height.std()).round().clip(1, 7)


def rate(project, times):
    """Returns the ids that were asked."""
    truth, asked = arousal(project.dataset), []
    for _ in range(times):
        asked.append(id := project.ask().id)
        project.tell(id, truth[project.dataset.rows[id]])
    return asked


def exported(project, folder, **options):
    project.export(folder / "out.csv", **options)
    return pl.read_csv(folder / "out.csv")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "p.alcurio", calls()) as project:
        begin_scale(project.session, "arousal", (1, 7))
        yield project


def test_a_few_ratings_predict_the_rest(project, tmp_path):
    asked, table = rate(project, 25), exported(project, tmp_path)
    assert set(table.drop_nulls("label")["id"]) == set(asked)
    assert len(set(asked)) == 25
    assert np.corrcoef(table["predicted"], arousal(project.dataset))[0, 1] > 0.9
    assert table["predicted"].is_between(1, 7).all()
    assert (table["deviation"] > 0).all()


@pytest.mark.parametrize("said", [0, 7.5, "high", True, None, "nan", ""])
def test_an_answer_off_the_scale_is_refused(project, said):
    with pytest.raises(AlcurioError, match="from 1 to 7"):
        project.tell("item1", said)
    assert not project.tables


@pytest.mark.parametrize("scale", [(7, 1), (3, 3), (1, 5.5), (1, 2, 3), "17", 7, (1, np.inf)])
def test_a_scale_is_two_whole_numbers_in_order(project, scale):
    with pytest.raises(AlcurioError, match="two whole numbers"):
        begin_scale(project.session, "valence", scale)


def test_minus_zero_is_the_rating_zero(project, tmp_path):
    project.rate("valence", (-3, 3))
    project.tell(project.dataset.ids[0], -0.0)
    assert not np.signbit(exported(project, tmp_path)["label"][0])
    assert project.undo() == "Took back “0”."
    project.tell(project.dataset.ids[0], -0.001)
    assert project.undo() == "Took back “0”."


def test_all_questions_share_one_representation(project):
    project.compare("arousal")
    tasks = [learner(project, kind).task for kind in ("classes", "ratings", "pairs")]
    project.add_class("c")
    tasks.append(learner(project).task)
    assert len({id(task.space.representation) for task in tasks}) == 1


def test_a_second_scale_for_one_name_is_refused(project):
    with pytest.raises(AlcurioError, match="already rated from 1 to 7"):
        begin_scale(project.session, "Arousal", (1, 5))


def test_the_datas_own_ratings_are_used_unless_blind_or_on_another_scale(tmp_path):
    data = calls()
    values = np.where(np.arange(len(data)) < 40, arousal(data), np.nan)
    data = replace(data, ratings={"arousal": Rating(values)})
    with Project.create(tmp_path / "p.alcurio", data) as project:
        with pytest.raises(AlcurioError, match="do not fit a scale from 1 to 3"):
            begin_scale(project.session, "arousal", (1, 3))
        begin_scale(project.session, "arousal", (1, 7))
        assert exported(project, tmp_path)["label"].count() == 40
        begin_scale(project.session, "arousal", blind=True)
        assert exported(project, tmp_path, table="ratings")["label"].count() == 0


def test_an_item_with_more_votes_counts_more(tmp_path):
    def predicted(name, raters):
        with Project.create(tmp_path / f"{name}.alcurio", calls()) as project:
            project.rate("arousal", (1, 7))
            for id in project.dataset.ids[2:12]:
                project.tell(id, 2)
            for who in raters:
                project.tell("item1", 7, who=who)
            return project.scores["item1"][0]

    assert predicted("many", "abcde") > predicted("one", "a") + 0.1


def test_a_slip_is_doubted_and_the_model_says_how_far_off_it_is(project):
    asked, truth = rate(project, 40), arousal(project.dataset)
    slip = max(asked, key=lambda id: truth[project.dataset.rows[id]])
    progress = project.progress()
    assert progress.error < progress.plain_error / 2
    project.undo()
    project.session.undo(project.session.own_answer(project.session.question(), (slip,)))
    project.tell(slip, 1)
    assert learner(project, "ratings").doubts()[0].items == (slip,)


def test_held_out_predictions_are_close_to_those_of_refitting(project):
    rate(project, 30)
    task, model = (rated := learner(project, "ratings")).task, rated.fitted()
    items = np.array([project.dataset.rows[each.items[0]] for each in rated.answers.final])
    truth = arousal(project.dataset)
    refitted = [
        Regression(task.space.representation, task.pool, rest, truth[rest]).predict(task.pool)[0][
            item
        ]
        for item in items
        for rest in [items[items != item]]
    ]
    assert np.abs(model.held_out() - refitted).mean() < 0.1


def test_an_export_imports_into_another_project_with_its_passes(project, tmp_path):
    rate(project, 5)
    project.skip(project.ask().id)
    table = exported(project, tmp_path)
    (tmp_path / "out.csv").rename(tmp_path / "in.csv")
    with Project.create(tmp_path / "q.alcurio", calls()) as other:
        other.rate("arousal", (1, 7))
        assert other.import_labels(tmp_path / "in.csv").added == 6
        assert exported(other, tmp_path)["label", "verdict"].equals(table["label", "verdict"])

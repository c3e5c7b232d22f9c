from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from alcurio_gui import AlcurioError, Project
from alcurio_gui.data.dataset import Rating
from alcurio_gui.labelling.scales import begin_scale
from tests.labelling import calls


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

import pytest

from alcurio_gui import Project
from alcurio_gui.labelling import reasons
from alcurio_gui.sampling.picks import FromZone
from tests.labelling import answer, calls, history


@pytest.mark.parametrize("strategy", ["curiosity", "curiosity-plus"])
def test_a_few_logged_scores_explain_a_question_as_all_of_them_do(strategy, tmp_path, monkeypatch):
    def explained(most):
        monkeypatch.setattr(reasons, "_MOST_SCORES", most)
        path = tmp_path / f"{most}.alcurio"
        with Project.create(path, calls(150), strategy=strategy, split_at=4) as project:
            answer(project, 40)
        with Project.open(path) as project:
            picks = (batch.questions[0] for batch in history(project).batches)
            scores = [list(each.scores) for each in picks if isinstance(each, FromZone)]
            return scores, project.session.log(project.session.question())[-2].why["reason"][1]

    (in_full, _), (filled, logged) = explained(1_000), explained(2)
    assert logged["scores"]["zones"] > len(logged["scores"]["best"]) == 2
    assert len(filled) == len(in_full) > 30
    for got, expected in zip(filled, in_full, strict=True):
        assert got == pytest.approx(expected, rel=1e-3, abs=1e-6)

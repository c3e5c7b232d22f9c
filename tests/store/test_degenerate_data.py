"""Data that is legal but degenerate gives a sensible result, or an error that names the cause."""

import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Dataset, Project, Setup
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import Labels, Rating
from alcurio_gui.presenters.label_page import LabelPresenter
from alcurio_gui.presenters.session_viewer import SessionViewer
from alcurio_gui.ranking.protocol import Design
from alcurio_gui.studies.rank_methods import MethodStudy
from alcurio_gui.studies.rank_strategies import PairSimulation, StrategyStudy

ROWS = np.arange(36)
X = np.random.default_rng(0).normal(size=(36, 3)) + ROWS[:, None] % 2
IS_TEST = ROWS >= 24
KINDS = "classes", "ratings", "pairs"


def data(x=X, classes=ROWS % 2, ratings=1.0 + ROWS * 3 % 7, speakers=ROWS // 6, is_test=None):
    def texts(prefix, numbers):
        return np.array([f"{prefix}{number}" for number in numbers[: len(x)]], object)

    return Dataset(
        "odd",
        texts("item", ROWS),
        x,
        tuple(f"f{column}" for column in range(x.shape[1])),
        {"label": Labels(("a", "b"), classes[: len(x)])},
        {"arousal": Rating(ratings[: len(x)])},
        texts("speaker", speakers),
        is_test=is_test,
    )


def with_cells(values, *rows):
    x = X.copy()
    x[list(rows), 1] = values
    return x


ODD_FEATURES = {
    "one item": data(X[:1]),
    "two items": data(X[:2]),
    "three items": data(X[:3]),
    "identical rows": data(X[0 * ROWS]),
    "one feature": data(X[:, :1]),
    "constant in training": data(X * IS_TEST[:, None], is_test=IS_TEST),
    "tiny in training": data(X * np.where(IS_TEST, 1e10, 1e-300)[:, None], is_test=IS_TEST),
    "three distinct rows": data(X[ROWS % 3]),
    "a constant time in nanoseconds": data(0 * X[:, :2] + 1.7e18),
    "huge": data(X * 1e300),
    "tiny": data(X[:, :2] * 1e-320),
    "the largest floats": data(with_cells([1.797e308, -1.797e308], 5, 9)[:, :2]),
    "a wild test item": data(with_cells(1e100, 30), is_test=IS_TEST),
    "one measured item": data(np.where(ROWS[:, None] == 3, X, np.nan)),
}
DATA = ODD_FEATURES | {
    "one class": data(classes=0 * ROWS),
    "one speaker": data(speakers=0 * ROWS),
    "a speaker each": data(speakers=ROWS),
    "a constant rating": data(ratings=4.0 + 0 * ROWS),
}


def started(dataset, kind):
    project = Project.create(None, dataset, ["a", "b"], blind=True)
    if kind in ("ratings", "together"):
        project.rate("arousal", (1, 7), blind=True)
    if kind == "together":
        project.together("label", "arousal")
    if kind == "pairs":
        project.compare("arousal")
    return project


def answer(project, kind, times):
    """Returns how many answers were asked for."""
    for done in range(times):
        if not (asked := project.ask_pair() if kind == "pairs" else project.ask()):
            return done
        said = {"label": "ab"[done % 2], "arousal": 1 + done % 7}
        if kind == "pairs":
            project.tell_pair(asked[0].id, asked[1].id, "AB"[done % 2])
        else:
            project.tell(
                asked.id, {"classes": said["label"], "ratings": 1 + done % 7}.get(kind, said)
            )
    return times


def look_at_everything(project, new):
    presenter = LabelPresenter(project)
    presenter.page()
    presenter.use_idle_time(lambda: False)
    assert not presenter.page().problem
    progress = project.session.learner(project.session.question()).progress()
    assert not re.search(r"\b(nan|inf)\b", repr([project.scores, progress]))
    tables = [project.table(name) for name in project.tables]
    with suppress(AlcurioError):
        tables.append(project.table(new=new))
    cells = (cell for table in tables for row in table.rows() for cell in row)
    assert all(math.isfinite(cell) for cell in cells if isinstance(cell, float))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ODD_FEATURES)
def test_any_data_can_be_labelled(name, kind):
    dataset = DATA[name]
    items = np.count_nonzero(~dataset.is_unmeasured)
    new = replace(data(with_cells(1e200, 1)[:3]), ids=np.array(["x", "y", "z"], object))
    with started(dataset, kind) as project:
        assert answer(project, kind, 4) == min(math.comb(items, 2 if kind == "pairs" else 1), 4)
        look_at_everything(project, new)


@pytest.mark.parametrize("kind", [*KINDS, "together"])
@pytest.mark.parametrize("how", ["retired", "unusable"])
def test_a_project_whose_items_are_all_set_aside_says_so(kind, how, tmp_path):
    with started(DATA["three items"], kind) as project:
        answer(project, kind, 2)
        if how == "retired":
            project.retire(*project.dataset.ids)
            with pytest.raises(AlcurioError, match="has no items"):
                alcurio.simulate(project.answered().dataset, Setup())
        else:
            for id in project.dataset.ids:
                project.skip(id, unusable=True)
        assert answer(project, kind, 1) == 0
        look_at_everything(project, data())
        with pytest.raises(AlcurioError, match="0 items to ask about"):
            project.hand_out(["ana", "ben"], tmp_path)


@pytest.mark.parametrize(
    "name", ["one item", "a constant time in nanoseconds", "tiny", "the largest floats"]
)
def test_a_person_s_run_on_any_data_has_a_map(name):
    with started(DATA[name], "classes") as project:
        answer(project, "classes", 4)
        viewer = SessionViewer(project)
        viewer.begin(Setup())
        viewer.reveal(True)
        model = "Model: a", "Model: b"
        for axes, layout in ((), "projection"), ((), "unfolded"), (model, "projection"):
            viewer.look(axes=axes, layout=layout, tint="model")
            scene = viewer.frame().scene
            assert np.isfinite(scene.points).all()
            assert (scene.plane.low < scene.plane.high).all()


NOT_SIMULATED = {
    "one item": "Two are needed",
    "two items": "at least two items each",
    "three items": "at least two items each",
    "three distinct rows": "exactly the same features",
    "one class": "Two are needed",
}
NOT_RANKED = {
    "one item": "All the ratings are the same",
    "two items": "only one speaker",
    "three items": "only one speaker",
    "three distinct rows": "exactly the same features",
    "constant in training": "share exact copies count as one",
    "one speaker": "only one speaker",
    "a constant rating": "All the ratings are the same",
}


@pytest.mark.parametrize("name", DATA)
def test_a_simulation_is_scored_or_refused_with_the_cause(name):
    for strategy, model in ("curiosity", "parzen"), ("risk", "logistic"), ("curiosity-plus", "gp"):
        setup = Setup.of(strategy=strategy, model=model, budget=5)
        if name in NOT_SIMULATED:
            with pytest.raises(AlcurioError, match=NOT_SIMULATED[name]):
                alcurio.simulate(DATA[name], setup)
            continue
        aucs = alcurio.simulate(DATA[name], setup).aucs
        assert 0 <= aucs[-1] <= 1
        if name in ("identical rows", "constant in training"):
            assert set(aucs) == {0.5}


@pytest.mark.parametrize("name", DATA)
def test_a_ranking_study_is_scored_or_refused_with_the_cause(name):
    design = Design(features=2, rounds=1)
    methods = MethodStudy(DATA[name], design, [0.1], [20])
    strategies = StrategyStudy(DATA[name], design, 0.1, PairSimulation(2))
    if name in NOT_RANKED:
        for study in methods, strategies:
            with pytest.raises(AlcurioError, match=NOT_RANKED[name]):
                study.finish()
        return
    found = [each.precisions for each in methods.finish().winners]
    precisions = np.concatenate([*found, strategies.finish().precisions], axis=None)
    assert ((precisions >= 0) & (precisions <= 1)).all()
    if name == "identical rows":
        assert np.allclose(precisions, 0.5)


@pytest.mark.parametrize(("kind", "column"), [("classes", "predicted"), ("pairs", "rank")])
def test_features_that_never_differ_give_no_prediction_and_say_why(kind, column):
    with started(DATA["identical rows"], kind) as project:
        answer(project, kind, 6)
        assert project.table()[column].is_null().all()
        progress = project.session.learner(project.session.question(kind)).progress()
        assert "the same for every item" in progress.advice
        with pytest.raises(AlcurioError, match="the same for every item"):
            project.table(new=data())


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_row_without_any_value_gets_no_prediction(kind):
    with started(data(), kind) as project:
        answer(project, kind, 4)
        table = project.table(new=DATA["one measured item"])
    predicted = table["score" if kind == "pairs" else "predicted"]
    assert predicted.is_not_null().arg_true().to_list() == [3]


def test_a_table_of_tiny_values_is_read():
    assert len(alcurio.load(X * 1e-300, ROWS * 1e-300)) == len(X)


def test_data_without_items_or_values_is_refused_with_the_cause():
    with pytest.raises(AlcurioError, match="has no items"):
        Project.create(None, take(data(), ROWS[:0]))
    with pytest.raises(AlcurioError, match="has no features"):
        started(data(X * np.nan), "classes").ask()


@pytest.mark.parametrize("size", [1e300, 1e-300])
def test_numbered_rows_of_extreme_size_are_not_taken_for_each_other(size):
    old, new = (replace(data(x * size), ids=ROWS.astype(str).astype(object)) for x in (X, 2 * X))
    with Project.create(None, old) as project:
        assert (project.add(old), project.add(new)) == (0, len(new))


@pytest.mark.parametrize(("kind", "idle"), [("classes", "cy"), ("pairs", "ana, ben, cy")])
def test_nobody_is_handed_a_file_with_nothing_to_answer(kind, idle, tmp_path):
    with pytest.raises(AlcurioError, match=f"{idle} would get nothing"):
        started(DATA["two items"], kind).hand_out(["ana", "ben", "cy"], tmp_path, overlap=0)
    assert not list(tmp_path.iterdir())


def test_a_few_items_on_which_nobody_agrees_leave_alpha_in_doubt():
    with started(DATA["three items"], "classes") as project:
        for name, labels in ("ana", "aba"), ("ben", "bab"):
            project.sign_in(name)
            for id, label in zip(project.dataset.ids, labels, strict=True):
                project.tell(id, label)
        agreement = project.agreement()
    assert agreement.alpha < 0 < agreement.interval[1]

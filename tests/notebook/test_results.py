import io
import os
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from PIL import Image
from polars.testing import assert_frame_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project, Setup, UtilityStrategy
from alcurio_gui.cli import main
from alcurio_gui.paths import data_folder
from tests.problems import blobs, blobs_csv

ROOT = Path(__file__).parents[2]


class Leftmost(UtilityStrategy):
    def utility(self, known):
        return -known.features[:, 0]


def test_the_frames_are_the_commands_tables(tmp_path):
    blobs_csv(path := tmp_path / "blobs.csv")
    names = ["uncertainty", "curiosity"]
    options = "--strategy uncertainty --strategy curiosity --budget 12 --repeats 3 --jobs 1"
    assert main(["compare", str(path), *options.split(), "--out", str(tmp_path / "out")]) == 0
    setups = [Setup.of(strategy=name, budget=12) for name in names]
    results = alcurio.compare(pl.read_csv(path), setups, repeats=3, jobs=1)
    assert [len(outcomes) for outcomes in results] == [3, 3]
    for name in ("curves", "queries", "summary"):
        written = pl.read_csv(tmp_path / "out" / f"{name}.csv")
        assert_frame_equal(getattr(results, name)(), written, check_dtypes=False)


def test_curves_go_onto_the_users_axes_and_names_stay_text():
    setups = {"<b>$1 or $2": Setup.of(budget=10), "b": Setup.of(strategy="risk", budget=10)}
    results, ax = alcurio.compare(blobs(), setups, repeats=2, jobs=1), Figure().subplots()
    assert results.plot(ax, measure="f1") is ax
    expected = np.mean([outcome.curve("f1") for outcome in results[0]], axis=0)
    assert ax.lines[0].get_ydata() == pytest.approx(expected)
    assert ax.lines[0].get_linestyle() != ax.lines[1].get_linestyle()
    assert "&lt;b&gt;$1 or $2" in results._repr_html_()
    assert "Area against random" in repr(results)
    with pytest.raises(AlcurioError, match="measure"):
        results.summary("luck")


def test_a_classifier_as_an_object_is_the_same_as_by_name_and_is_never_cached():
    def aucs(model):
        return alcurio.compare(blobs(), [Setup.of(model=model, budget=9)], 1)[0][0].aucs.tolist()

    mine = LogisticRegression(C=0.01)
    assert aucs(mine) == aucs("LogisticRegression:C=0.01")
    assert not hasattr(mine, "coef_")
    pipeline = make_pipeline(StandardScaler(), mine)
    assert Setup.of(model=pipeline).policy.model.spec.startswith("StandardScaler + Logistic")
    assert aucs(pipeline) != aucs(mine)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Setup.of(model=LogisticRegression), "a classifier such as"),
        (lambda: Setup.of(strategy=len), "a kind of Strategy"),
        (lambda: alcurio.simulate(blobs(), Setup.of(model=StandardScaler())), "no probabilities"),
        (lambda: alcurio.simulate(blobs(), "random"), "Setup.of"),
        (lambda: alcurio.compare(blobs(), Setup()), "a list of set-ups"),
        (lambda: alcurio.compare(blobs(), [Setup()], repeats=0), "epeats"),
        (lambda: alcurio.show(blobs(), Setup.of(target="mood")), 'no class or rating "mood"'),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(AlcurioError, match=message):
        call()


def test_a_run_shows_itself_as_its_map():
    data = blobs()
    run = alcurio.simulate(data, Setup.of(strategy=Leftmost, budget=8, start="none"))
    assert run.queries()["id"].to_list() == data.ids[data.features[:60, 0].argsort()[:8]].tolist()
    assert run.scores()["auc"].to_list() == run.aucs
    assert repr(run).startswith(f"leftmost on blobs: AUC {run.aucs[-1]:.3f} after 8 labels")
    assert len(Image.open(io.BytesIO(run._repr_png_())).getcolors(1 << 20)) > 100


def test_the_window_opens_beside_the_script(tmp_path, monkeypatch):
    """A strategy of the user's runs in the window's process, which it shows by leaving a file."""
    mark = tmp_path / "asked"
    os.mkfifo(mark) if hasattr(os, "mkfifo") else pytest.skip("needs a named pipe")

    class Telling(UtilityStrategy):
        def utility(self, known):
            if known.labels == 3:
                mark.write_text(str(os.getpid()))
            return known.features[:, 0]

    setup = Setup.of(strategy=Telling, model=LogisticRegression())
    window = alcurio.show(blobs(), setup, labels=5)
    try:
        assert int(mark.read_text()) == window.pid
        assert window.poll() is None
    finally:
        window.kill()


def test_a_script_asks_and_tells_on_arrays_with_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=(80, 2))
    truth = np.where(x[:, 0] > 0, "right", "left")
    with Project.create(None, alcurio.load(x), ["left", "right"]) as project:
        for _ in range(20):
            row = int(project.ask().id)
            project.tell(row, truth[row])
        table = project.table()
        assert "label: 20 answers" in repr(project)
    assert (table["predicted"] == truth).mean() > 0.9
    assert table["label"].count() == 20
    assert [*tmp_path.iterdir(), *data_folder().rglob("*.alcurio")] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_the_example_notebooks_run_in_a_kernel(path, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(path, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=200)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if "Traceback" in output.get("text", "")]
    shown = {kind for output in outputs for kind in output.get("data", ())}
    assert shown >= ({"text/html", "image/png"} if "compar" in path.stem else {"text/html"})


def test_a_script_asks_and_tells_on_a_bare_array():
    project = alcurio.Project.create(None, blobs().features, ["low", "high"])
    project.tell(project.ask().id, "low")
    assert len(project.table()) == len(blobs())
    with pytest.raises(alcurio.AlcurioError, match="shape"):
        alcurio.Project.create(None, [1, 2, 3], ["low", "high"])


def test_a_classifier_without_probabilities_works_when_wrapped_as_the_message_says():
    with pytest.raises(alcurio.AlcurioError, match="CalibratedClassifierCV"):
        alcurio.simulate(blobs(), Setup.of(model=SVC()))
    setup = Setup.of(strategy="random", model=CalibratedClassifierCV(SVC()), budget=40, batch=20)
    assert alcurio.simulate(blobs(), setup).aucs[-1] > 0.6

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import polars as pl
import pytest

from alcurio_gui.cli import main
from tests.problems import PLUGIN, blobs_csv


@pytest.fixture
def table(tmp_path):
    return blobs_csv(tmp_path / "blobs.csv")


def test_the_version_is_the_installed_one(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"alcurio {metadata.version('alcurio-gui')}\n"


def test_info_describes_a_table(alcurio, table):
    facts = json.loads(alcurio("info", table, "--json")[1])
    assert (facts["items"], facts["features"]) == (90, ["f0", "f1", "f2"])
    assert (facts["classes"], facts["ratings"]) == ({"a": 45, "b": 45}, ["arousal"])
    assert "a (45), b (45)" in alcurio("info", table)[1]


def test_compare_writes_curves_after_every_batch_and_questions_in_order(alcurio, table):
    specs = ["Random", "curiosity:alpha=0.50, split_at=6"]
    options = ["--budget", "25", "--batch", "10", "--repeats", "3", "--jobs", "1", "--out", "out"]
    code, out, _ = alcurio(
        "compare", table, "--strategy", specs[0], "--strategy", specs[1], *options
    )
    curves, queries, summary = (
        pl.read_csv(f"out/{n}.csv") for n in ("curves", "queries", "summary")
    )
    assert code == 0
    assert "for this data set only.\nTest set: given this split" in out
    assert curves.columns[:4] == ["strategy", "repeat", "labels", "auc"]
    assert curves["labels"].to_list() == [2, 12, 22, 25] * 6
    assert queries.columns == ["strategy", "repeat", "order", "id"]
    assert queries.filter(pl.col("order") < 2).n_unique(["repeat", "order", "id"]) == 6
    assert summary["strategy"].to_list() == specs
    finals = curves.filter(strategy=specs[1], labels=25)["auc"]
    assert summary["final"][1] == pytest.approx(finals.mean())
    assert json.loads(Path("out/settings.json").read_text())["curves"][1]["setup"]["batch"] == 10


def test_a_budget_above_the_pool_uses_the_pool_up_and_says_so(alcurio, table):
    code, _, err = alcurio(
        "compare", table, *["--budget", "5000", "--repeats", "1", "--jobs", "1", "--out", "out"]
    )
    assert (code, pl.read_csv("out/curves.csv")["labels"].max()) == (0, 60)
    assert "pool is used up at 60" in err


def test_a_sweep_marks_its_optimum_as_exploratory(alcurio, table):
    words = (
        "--strategy random --strategy curiosity:split_at=5 --sweep alpha=0,1 --sweep sigma=0.2,1"
    )
    _, out, _ = alcurio(
        "compare", table, *words.split(), *["--repeats", "2", "--jobs", "1", "--out", "out"]
    )
    summary = pl.read_csv("out/summary.csv")
    assert summary["alpha"].to_list() == [None, None, 0, 1, 0, 1]
    assert summary["notes"].str.contains("exploratory").arg_true().to_list() == [
        summary["area"].arg_max()
    ]
    assert "exploratory" in out


def test_a_plugin_is_loaded_only_when_named(alcurio, table):
    Path("mine.py").write_text(PLUGIN)
    words = (
        "compare",
        table,
        *["--strategy", "leftmost", "--repeats", "1", "--jobs", "1", "--out", "out"],
    )
    assert alcurio(*words)[0] == 1
    assert alcurio(*words, "--plugin", "mine.py")[0] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing.csv", "missing.csv"),
        ("info", "Name the DATA"),
        ("compare missing.csv --out out", "missing.csv"),
        ("compare toy", "--out"),
        ("comapre toy --out out", "Did you mean compare?"),
        ("compare toy --strategy clever --out out", 'no strategy "clever"'),
        ("compare toy --strategy curiosity:alpha=2 --out out", "from 0 to 1"),
        ("compare toy --strategy curiosity:beta=1 --out out", 'no setting "beta"'),
        ("compare toy --strategy curiosity:0.5 --out out", "name=value"),
        ("compare toy --sigma 0 --out out", "sigma must be"),
        ("compare toy --sigma nan --out out", "sigma must be"),
        ("compare toy --budget 1.5 --out out", "whole number"),
        ("compare toy --repeats 0 --out out", "repeats must be"),
        ("compare toy --jobs 0 --out out", "jobs must be"),
        ("compare toy --margin 2 --out out", "Lower the margin"),
        ("compare toy --plane x --out out", "two different axes"),
        ("compare toy --sweep colour --out out", "cannot be swept"),
        ("compare blobs.csv --target mood --out out", 'no class or rating "mood"'),
        ("compare blobs.csv --out blobs.csv", "cannot hold the results"),
        ("compare one.csv --out out", 'only the class "a"'),
        ("compare --setup blobs.csv --out out", "not an Alcurio set-up file"),
        ("snapshot toy --out figure.bmp", "name a .png"),
        ("snapshot toy --labels 3 --axes x z --out f.png", 'no axis "z"'),
        ("snapshot toy --change soon alpha=1 --out f.png", "position must be"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_cause(alcurio, table, words, message):
    blobs_csv(Path("one.csv"), classes=1)
    code, out, err = alcurio(*words.split())
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_only_the_window_and_figures_load_qt(tmp_path):
    script = f"""
import sys, alcurio_gui
assert "numpy" not in sys.modules
from alcurio_gui.cli import main
words = "compare toy --budget 5 --repeats 1 --jobs 1 --figures none --out"
assert main(words.split() + [{str(tmp_path)!r}]) == 0
[getattr(alcurio_gui, name) for name in alcurio_gui.__all__]
assert "PySide6" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def in_a_process(*words, stdout, **environment):
    command = [sys.executable, "-m", "alcurio_gui", *map(str, words)]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment, timeout=60
    )


def test_output_is_utf_8_also_where_the_locale_lacks_its_characters(tmp_path):
    table = blobs_csv(tmp_path / "怒.csv")
    done = in_a_process("info", table, stdout=subprocess.PIPE, PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, b"")
    assert "怒" in done.stdout.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as EINVAL")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_a_command_quietly(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = in_a_process("info", "toy", stdout=pipe, PYTHONUNBUFFERED=unbuffered)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        done = in_a_process("info", "toy", stdout=full, PYTHONUNBUFFERED="")
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"No space left" in done.stderr


def test_an_empty_name_does_not_read_the_current_folder(alcurio):
    assert "name is empty" in alcurio("info", "")[2]


@pytest.mark.parametrize(("budget", "idle"), [(2, True), (3, False)])
def test_compare_owns_up_to_one_repeat_and_to_no_choice_made(alcurio, table, budget, idle):
    options = ["--budget", budget, "--repeats", 1, "--jobs", 1, "--out", "out"]
    _, out, err = alcurio("compare", table, *options)
    assert "One repeat, so no intervals" in out
    assert ("no strategy chose any" in err) == idle


@pytest.mark.parametrize(
    ("command", "name", "out"),
    [("compare", "summary.csv", "."), ("rank", "ranking.csv", "."), ("snapshot", "a.csv", "a.csv")],
)
def test_no_result_replaces_the_table_that_was_read(alcurio, tmp_path, command, name, out):
    before = blobs_csv(table := tmp_path / name).read_bytes()
    code, _, error = alcurio(command, name, "--out", out)
    assert (code, table.read_bytes()) == (1, before)
    assert "The data was read from" in error


def test_the_window_runs_a_plugin_once(alcurio, tmp_path, monkeypatch):
    monkeypatch.setattr("alcurio_gui.ui.app.open_window", lambda *_, **__: None)
    monkeypatch.setattr("gc.disable", lambda: None)
    (plugin := tmp_path / "loud.py").write_text("print('loaded')")
    assert alcurio("--plugin", str(plugin))[:2] == (0, "loaded\n")


@pytest.mark.parametrize(
    "words",
    [
        "export p.alcurio --out a.csv --sheet one",
        "agreement p.alcurio --sheet one",
        "remeasure p.alcurio --set builtin --sheet one",
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(alcurio, words):
    code, _, error = alcurio(*words.split())
    assert code == 1
    assert "so --sheet cannot apply" in error


def test_ctrl_c_while_a_command_is_being_imported_leaves_no_traceback(alcurio, monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr("importlib.import_module", interrupted)
    assert alcurio("info", "toy") == (130, "", "")


def test_info_on_a_table_loads_neither_projects_nor_scipy(tmp_path):
    script = f"""
import sys
from alcurio_gui.cli import main
assert main(["info", {str(blobs_csv(tmp_path / "a.csv"))!r}]) == main(["info", "demo"]) == 0
assert not {{"alcurio_gui.project.project", "scipy"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE).returncode == 0

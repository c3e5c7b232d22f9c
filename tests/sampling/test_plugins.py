import json
import sys

import pytest

from alcurio_gui import compare
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling import catalogue
from alcurio_gui.sampling.setup import Setup
from tests.problems import PLUGIN, blobs


@pytest.fixture
def plugin(tmp_path):
    (path := tmp_path / "mine.py").write_text(PLUGIN)
    return path


def test_a_users_strategy_runs_in_other_processes_with_its_settings(plugin):
    assert catalogue.load_plugin(plugin) == ["leftmost"]
    [outcomes] = compare(blobs(), [Setup.of(strategy="leftmost:feature=1", budget=9)], 2, jobs=2)
    for outcome in outcomes:
        order = [row for row in blobs().features[:60, 1].argsort() if row not in outcome.rows[:2]]
        assert outcome.rows[2:].tolist() == order[:7]


def test_its_exception_comes_with_the_traceback_and_the_run_survives(plugin):
    catalogue.load_plugin(plugin)
    setup = Setup.of(strategy="leftmost:breaks_at=12")
    controller = Controller(blobs(), Bookmark(setup, view=View(labels=30)))
    frame = controller.frame()
    assert frame.step.labels == 12
    assert "leftmost failed at label 13: ZeroDivisionError" in str(frame.problem)
    assert "mine.py" in frame.problem.details
    controller.branch()
    controller.adjust({"strategy": "random"})
    controller.seek(30)
    assert controller.frame().step.labelled[:12].tolist() == frame.step.labelled.tolist()
    with pytest.raises(catalogue.PluginError) as raised:
        compare(blobs(), [setup], 2, jobs=2)
    assert "mine.py" in raised.value.details


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def oops(:", "could not be loaded: SyntaxError"),
        (PLUGIN.replace("Leftmost", "Random"), "is a built-in strategy"),
        (PLUGIN.replace("def utility", "def score"), "must define utility"),
    ],
)
def test_a_faulty_file_says_what_is_wrong(plugin, code, message):
    plugin.write_text(code)
    with pytest.raises(AlcurioError, match=message):
        catalogue.load_plugin(plugin)


def test_an_installed_package_can_offer_a_strategy(plugin, monkeypatch):
    (info := plugin.parent / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[alcurio.strategies]\nleftmost = mine:Leftmost\n")
    monkeypatch.syspath_prepend(plugin.parent)
    catalogue.strategies.cache_clear()
    assert catalogue.parse_strategy("leftmost").spec == "leftmost"
    del sys.modules["mine"]


@pytest.mark.parametrize("key", ["strategy", "model", "plugin"])
def test_a_saved_set_up_never_loads_code(tmp_path, monkeypatch, key):
    (code := tmp_path / "trap.py").write_text("open(__file__ + '.ran', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    for value in (str(code), "trap", "trap:x=1", "trap.Thing"):
        (path := tmp_path / "set-up.json").write_text(json.dumps({"setup": {key: value}}))
        with pytest.raises(AlcurioError, match="There is no"):
            setup_files.load(path)
    assert not (tmp_path / "trap.py.ran").exists()

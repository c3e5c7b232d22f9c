"""The start script's dealings with the system, on a made-up one that runs nothing."""

import importlib.util
import io
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "packaging" / "start.py"
INSTALL = "apt-get install -y -qq --no-install-recommends libgl1"


@pytest.fixture
def start(tmp_path):
    spec = importlib.util.spec_from_file_location("start", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.PYTHON = tmp_path / "python"
    return module


@pytest.fixture
def install(start, monkeypatch):
    """Asks for one package, and gives the commands that were run. `typed` needs a terminal."""

    def run(user=1000, typed=None, programs=("apt-get", "sudo")):
        ran, keyboard = [], io.StringIO(f"{typed}\n")
        keyboard.isatty = lambda: typed is not None
        monkeypatch.setattr(sys, "stdin", keyboard)
        monkeypatch.setattr("os.geteuid", lambda: user, raising=False)
        monkeypatch.setattr("shutil.which", lambda name: name in programs)
        monkeypatch.setattr("subprocess.run", lambda words, **_: ran.append(" ".join(words)))
        start.install_system_packages(["libgl1"])
        return ran

    return run


def test_root_installs_without_asking(install):
    assert install(user=0) == ["apt-get update -qq", INSTALL]


def test_a_user_who_agrees_gets_the_very_command_that_was_shown(install, capsys):
    ran = install(typed="Yes")
    assert ran == ["sudo apt-get update -qq", f"sudo {INSTALL}"]
    assert " && ".join(ran) in capsys.readouterr().err


@pytest.mark.parametrize(
    "case", [{"typed": "n"}, {"typed": ""}, {}, {"typed": "y", "programs": ["apt-get"]}], ids=str
)
def test_otherwise_the_command_is_only_shown(install, capsys, case):
    assert install(**case) == []
    assert f"sudo {INSTALL}" in capsys.readouterr().err


def test_without_apt_the_packages_are_named(install, capsys):
    assert install(user=0, programs=[]) == []
    assert "libgl1" in capsys.readouterr().err


def test_only_what_is_missing_is_asked_for(start, monkeypatch):
    def load(library):
        if library == "libpulse.so.0":
            raise OSError(library)

    monkeypatch.setattr("ctypes.CDLL", load)
    monkeypatch.setattr("shutil.which", lambda name: name == "pulseaudio")
    start.PYTHON.touch()
    assert start.missing_packages(testing=False) == ["libpulse0", *start.FONTS]
    programs = ["pulseaudio-utils", "chromium-driver"]
    assert start.missing_packages(testing=True) == ["libpulse0", *start.FONTS, *programs]


def test_debians_python_gets_what_it_needs_to_make_an_environment(start, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    package = f"python3.{sys.version_info.minor}-venv"
    assert package in start.missing_packages(testing=False)
    start.PYTHON.touch()
    assert package not in start.missing_packages(testing=False)

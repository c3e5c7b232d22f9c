import pytest

from alcurio_gui.cli import main


@pytest.fixture
def alcurio(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and gives its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return main([str(word) for word in words]), *capsys.readouterr()

    return run

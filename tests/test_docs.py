"""The manual's commands and code run as they are written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import soundfile

from alcurio_gui import load
from alcurio_gui.cli import COMMANDS, main
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.project.tables import dataset_columns, write_table
from alcurio_gui.readers.source import Source
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.help import anchor

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:Save this as `(\S+)`:\s+)?^```(sh|python)\n(.*?)^```", re.M | re.S)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    """The files that the pages suppose a user to have."""
    monkeypatch.chdir(tmp_path)
    demo = load("demo")
    write_table("calls.csv", dataset_columns(demo))
    pl.read_csv("calls.csv").select(
        "id", "speaker", "label", "arousal", *demo.feature_names[:8]
    ).write_csv("calls.csv")
    votes = demo.ratings["arousal"].votes
    write_table(
        "ratings.csv", {"id": demo.ids[votes.items], "rater": votes.raters, "arousal": votes.values}
    )
    time = np.arange(48_000) / 16_000
    soundfile.write("call.wav", 0.3 * np.sin(900 * time) * (time % 2 < 1), 16_000)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if BLOCK.search(p.read_text(encoding="utf-8"))],
    ids=lambda page: page.stem,
)
def test_the_examples_run(page, users_files):
    names = {"z_scores": np.random.default_rng(0).normal(size=(50, 4))}
    for file, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, names)
        else:
            commands = (shlex.split(line, comments=True) for line in text.splitlines())
            for words in (each for each in commands if each[:1] == ["alcurio"]):
                assert words[1] not in COMMANDS or main(words[1:]) == 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, fragment in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if fragment:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.M)
            assert fragment in map(anchor, headings), file


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_menus_have_what_the_manual_names(page):
    text = " ".join(page.read_text(encoding="utf-8").split())
    named = re.findall(r"\b(File|Answer|View|Export|Learn|Help) ▸ ([^*….,]+)", text)
    offered = {(action.menu, action.title.rstrip("…")) for action in ACTIONS.values()}
    offered |= {("File", "Recent projects"), ("Learn", "Explore or exploit")}
    assert set(named) - offered == set()


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_debugging_walk_through_finds_what_it_says():
    page = " ".join((ROOT / "docs" / "debugging.md").read_text(encoding="utf-8").split())
    controller = Controller(load("demo"), opening(Source("demo")))
    step = controller.frame().step
    assert f"after {step.labels} labels" in page
    assert f"which is zone {step.zone}." in page
    controller.run_until("cut")
    frame = controller.frame()
    assert f"stops at {frame.step.labels} labels, where zone {frame.step.zone} has" in page
    assert f"all {len(frame.scene.task.pool)} items" in page
    controller.branch()
    controller.adjust({"alpha": 0.9})
    controller.seek(250)
    frame = controller.frame()
    first, branch, random = (curves.aucs[-1] for curves in (*frame.lanes, frame.baseline))
    assert first < branch < random

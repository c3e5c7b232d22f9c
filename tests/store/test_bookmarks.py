import argparse
import json

import pytest

from alcurio_gui import simulate
from alcurio_gui.cli import snapshot
from alcurio_gui.cli.setups import read_bookmark
from alcurio_gui.errors import AlcurioError
from alcurio_gui.presenters.commands import snapshot_command
from alcurio_gui.presenters.log_export import write_log
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.sampling.setup import Setup
from tests.problems import arguments_of, asked, blobs, blobs_csv

CHANGES = [{"labels": 9, "alpha": 0.5, "sigma": "auto"}, {"labels": 20, "strategy": "risk"}]
BUSY = Setup.of(
    data="it's $(here).csv",
    merge=["x=a,b", "-y=c"],
    strategy="curiosity:alpha=0.1,split_at=4",
    model="logistic:C=3",
    sigma=0.123456789,
    select=True,
    plane=["PC1", "f 2"],
    changes=CHANGES,
)
OTHER = Setup(source=BUSY.source).updated({"strategy": "progress", "changes": CHANGES[1:]})
BOOKMARK = Bookmark(
    BUSY, (OTHER,), View(labels=31, stage="i", tint="errors", item="-7", truth=True)
)


def test_a_saved_set_up_opens_as_it_was(tmp_path):
    setup_files.save(tmp_path / "s.json", BOOKMARK)
    assert setup_files.load(tmp_path / "s.json") == BOOKMARK


def test_the_copied_command_reads_back_as_the_same_view():
    snapshot.add_arguments(parser := argparse.ArgumentParser())
    words = arguments_of(snapshot_command(BOOKMARK, {}))
    assert read_bookmark(parser.parse_args(words[1:]), Bookmark()) == BOOKMARK


def test_a_set_up_moves_with_the_data_beside_it(tmp_path):
    (old := tmp_path / "old").mkdir()
    data, more = blobs_csv(old / "t.csv"), blobs_csv(old / "more.csv")
    setup_files.save(old / "s.json", Bookmark(Setup.of(data=str(data), join=[str(more)])))
    new = old.rename(tmp_path / "new")
    source = setup_files.load(new / "s.json").setup.source
    assert (source.data, source.join) == (str(new / "t.csv"), (str(new / "more.csv"),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 99, "setup": {}}', "newer Alcurio"),
        ("[1, 2]", "not an Alcurio set-up"),
        ('{"setup": {"budget": [3]}}', "budget must be"),
        ('{"setup": {"changes": 3}}', "not an Alcurio set-up"),
        ("", "not an Alcurio set-up"),
    ],
)
def test_a_bad_file_says_why(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(AlcurioError, match=message):
        setup_files.load(tmp_path / "s.json")


def test_the_log_has_every_question_and_cut_as_strict_json(tmp_path):
    setup = Setup.of(
        strategy="progress:split_at=5", budget=30, changes=[{"labels": 25, "strategy": "risk"}]
    )
    write_log(tmp_path / "run.jsonl", simulation := simulate(blobs(), setup))
    lines = (tmp_path / "run.jsonl").read_text().splitlines()
    events = [json.loads(line, parse_constant=pytest.fail) for line in lines]
    assert [e["id"] for e in events if e["event"] == "question"] == [
        f"item{k}" for k in asked(simulation)
    ]
    assert [(e["labels"], e["zone"]) for e in events if e["event"] == "cut"] == list(
        simulation.run.cuts
    )
    assert Setup.of(**{k: v for k, v in events[0].items() if k != "event"}) == setup

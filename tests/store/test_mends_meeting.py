"""Mended turns, where they meet a colleague's mends and the dialogue variables."""

import itertools
import shutil

import numpy as np
import polars as pl
import pytest

from alcurio_gui import Project, load, merge
from tests.calls import folder_of_calls

pytestmark = pytest.mark.usefixtures("measured_here")

FIRST, SECOND, THIRD = "a.wav@1#1", "a.wav@9#1", "a.wav@17#1"
MENDS = {
    "split early": lambda turns: turns.split(SECOND, 9.4),
    "split late": lambda turns: turns.split(turns.split(SECOND, 9.6), 9.9),
    "move": lambda turns: turns.move(SECOND, end=13),
    "join the first": lambda turns: turns.join(FIRST, SECOND),
    "join the third": lambda turns: turns.join(SECOND, THIRD),
    "add": lambda turns: turns.add("a.wav", 12.5, 14, channel=0),
}


@pytest.fixture
def calls(tmp_path):
    return folder_of_calls(tmp_path / "calls", a=[2], b=[])


@pytest.fixture
def copy(calls, tmp_path):
    """Gives a new copy of one project with each call."""
    Project.create(path := tmp_path / "p.alcurio", load(calls), ["angry", "calm"]).close()
    numbers = itertools.count()
    return lambda: shutil.copy(path, tmp_path / f"{next(numbers)}.alcurio")


def turns_in(project):
    data, retired = project.dataset, project.session.retired
    return {id: data.audio.clip(row) for row, id in enumerate(data.ids) if id not in retired}


def mend(path, change=lambda turns: None):
    with Project.open(path) as project:
        change(project.turns)
        return turns_in(project)


def merged(*paths):
    return merge(paths, paths[0].with_stem("+".join(path.stem for path in paths)))


@pytest.mark.parametrize(
    "names",
    [
        ("split early", "split late"),
        ("split late", "split early"),
        ("split early", "move"),
        ("join the first", "split late"),
        ("join the first", "join the third"),
        ("move", "add"),
        ("add", "join the third"),
    ],
)
def test_the_later_mend_of_a_stretch_holds_whole(copy, names):
    ana, ben = copy(), copy()
    *_, latest = (mend(path, MENDS[name]) for path, name in zip((ana, ben), names, strict=True))
    both = merged(ana, ben)
    assert "mended the same sound differently" in both.notes[0]
    assert mend(both.path) == latest == mend(merged(both.path, ana).path)


def test_mends_of_different_turns_are_all_kept_and_equal_ones_need_no_note(copy):
    ana, ben, one = copy(), copy(), copy()
    for path, name in ((ana, "split early"), (ben, "split early"), (ben, "add")):
        mend(path, MENDS[name])
    both = merged(ana, ben)
    mend(one, MENDS["split early"])
    assert (mend(both.path), both.notes) == (mend(one, MENDS["add"]), [])


def test_whoever_goes_on_mending_a_stretch_gets_it_back_with_their_answers(copy):
    ana, ben = copy(), copy()
    with Project.open(ana) as project:
        project.tell(part := MENDS["split early"](project.turns), "angry")
    mend(ben, MENDS["split late"])
    both = merged(ana, ben).path
    latest = mend(ana, lambda turns: turns.move(part, end=11))
    with Project.open(merged(both, ana).path) as project:
        assert (turns_in(project), project.labels) == (latest, {part: "angry"})


def test_dialogue_variables_are_those_of_a_table_of_the_mended_turns(copy, calls):
    with Project.open(copy()) as project:
        before = project.dataset.features
        project.turns.move(FIRST, start=0.5)
        project.turns.join(SECOND, THIRD)
        project.turns.split("a.wav@5#2", 5.5)
        project.turns.add("a.wav", 3.9, 4.6, channel=1)
        data, rows = project.dataset, [project.dataset.rows[id] for id in turns_in(project)]
        for _ in range(4):
            project.undo()
        np.testing.assert_array_equal(project.dataset.features, before)
    audio = data.audio
    table = {"id": data.ids, "file": audio.files, "start": audio.starts, "end": audio.ends}
    table |= {"channel": audio.channels + 1, "dialogue": data.dialogues}
    table |= {"transcript": data.transcripts}
    pl.DataFrame({k: v[rows].tolist() for k, v in table.items()}).write_csv(calls / "turns.csv")
    fresh = load(calls)
    assert len(fresh.feature_names[201:]) == 6
    np.testing.assert_allclose(
        data.features[[data.rows[id] for id in fresh.ids], 201:], fresh.features[:, 201:]
    )

"""Whatever goes wrong, no confirmed answer is lost."""

import multiprocessing
import os
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from alcurio_gui import AlcurioError, Project
from tests.labelling import answer, answer_for_ever, calls

KILLS = 200


@pytest.fixture
def path(tmp_path):
    with Project.create(tmp_path / "calls.alcurio", calls(2_000)) as project:
        answer(project, 5)
        return project.file.path


def test_two_hundred_kills_lose_no_confirmed_answer(tmp_path):
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context, rng = multiprocessing.get_context(method), random.Random(0)
    if method == "forkserver":
        context.set_forkserver_preload(["alcurio_gui.project.project", "tests.labelling", "pytest"])
    for kill in range(KILLS):
        if not kill % 20:
            path, confirmed = tmp_path / f"{kill}.alcurio", set()
            Project.create(path, calls(2_000), strategy="curiosity:split_at=8").close()
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=answer_for_ever, args=(path, theirs))
        process.start()
        theirs.close()
        confirmed.add(ours.recv())
        time.sleep(rng.uniform(0, 0.01))
        process.kill()
        process.join()
        with ours, pytest.raises(EOFError):  # noqa: PT012
            while True:
                confirmed.add(ours.recv())
        with Project.open(path) as project:
            assert confirmed <= project.labels.keys()
            assert project.ask().id not in project.labels


def test_a_full_disk_refuses_the_answer_and_labelling_goes_on_once_there_is_room(path):
    with Project.open(path) as project:
        labels, question = project.labels, project.ask()
        project.file._db.execute("PRAGMA max_page_count = 1")  # SQLite then reports a full disk.
        with pytest.raises(AlcurioError, match="disk is full"):
            project.tell(question.id, "a", note="x" * 50_000)
        assert (project.labels, project.ask()) == (labels, question)
        project.file._db.execute("PRAGMA max_page_count = 1000000")
        project.tell(question.id, "a")
    with Project.open(path) as project:
        assert project.labels == labels | {question.id: "a"}


@pytest.mark.skipif(os.name != "posix", reason="folders have no read-only mode here")
def test_a_read_only_folder_is_refused_for_labelling_but_can_be_read(path):
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(path.read_bytes())
        copy.chmod(0o666)
        copy.parent.chmod(0o555)
        os.seteuid(user or 65_534)  # Nothing is read-only for root.
        try:
            with pytest.raises(AlcurioError, match="read-only"):
                Project.open(copy)
            with Project.open(copy, read_only=True) as project:
                assert len(project.labels) == 5
                with pytest.raises(AlcurioError, match="could not be written"):
                    project.save_as(copy.with_stem("new"))
        finally:
            os.seteuid(user)


def test_a_project_cannot_be_opened_twice(path):
    with Project.open(path) as project:
        with pytest.raises(AlcurioError, match="open in another window"):
            Project.open(path)
        answer(project, 1)
    with Project.open(path) as project:
        assert len(project.labels) == 6


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"id,label\n" * 200,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4_096] + bytes(8_192) + data[12_288:],
        lambda data: data.replace(b"\x93NUMPY", b"\x93NUMPZ"),
        lambda data: data.replace(b'{"question"', b'{"quastion"'),
    ],
)
def test_a_damaged_file_gives_a_message_and_is_left_as_it_is(path, damage):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(AlcurioError, match="damaged"):
        Project.open(path)
    assert path.read_bytes() == damaged


def test_a_file_from_a_newer_version_is_left_as_it_is(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    with pytest.raises(AlcurioError, match="newer Alcurio"):
        Project.open(path)
    assert path.read_bytes() == before


def test_nothing_overwrites_a_project(path):
    (disguised := path.with_suffix(".csv")).write_bytes(before := path.read_bytes())
    with pytest.raises(AlcurioError, match="exists already"):
        Project.create(path, calls())
    with Project.create(path.with_stem("other"), calls()) as other:
        for write, onto in ((other.export, path), (other.export, disguised), (other.save_as, path)):
            with pytest.raises(AlcurioError):
                write(onto)
    assert path.read_bytes() == disguised.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="an open file cannot be deleted here")
def test_a_file_deleted_while_open_can_be_saved_again(path):
    with Project.open(path) as project:
        path.unlink()
        with pytest.raises(AlcurioError, match="moved or deleted"):
            project.tell("item0", "a")
        project.save_as(path.with_stem("rescued"))
    with Project.open(path.with_stem("rescued")) as project:
        assert len(project.labels) == 5

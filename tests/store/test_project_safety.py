"""Whatever goes wrong, no confirmed answer is lost."""

import multiprocessing
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from alcurio_gui import AlcurioError, Project
from tests.labelling import answer, calls, rows
from tests.store.endless import work_for_ever

KILLS = 200
FORMAT_1 = Path(__file__).with_name("format-1.alcurio")


@pytest.fixture
def path(tmp_path):
    with Project.create(tmp_path / "calls.alcurio", calls(2_000)) as project:
        answer(project, 5)
        return project.file.path


def test_two_hundred_kills_while_answering_adding_and_migrating_lose_nothing(tmp_path):
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context, rng = multiprocessing.get_context(method), random.Random(0)
    if method == "forkserver":
        context.set_forkserver_preload(["tests.store.endless", "pytest"])
    for kill in range(KILLS):
        if not kill % 4:
            path = Path(shutil.copy(FORMAT_1, tmp_path / f"{kill}.alcurio"))
            with Project.open(path, read_only=True) as project:
                answered, added = set(project.labels), set(project.dataset.ids)
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=work_for_ever, args=(path, theirs))
        process.start()
        theirs.close()
        ours.recv()  # A project of format 1 is migrated from here on.
        time.sleep(rng.uniform(0, 0.04 if kill % 4 else 0.01))
        process.kill()
        process.join()
        with ours, pytest.raises(EOFError):  # noqa: PT012
            while True:
                is_answer, id = ours.recv()
                (answered if is_answer else added).add(id)
        with Project.open(path) as project:
            assert answered <= project.labels.keys()
            assert added <= project.dataset.rows.keys()
            assert np.isfinite(project.dataset.features).all()


def test_a_full_disk_refuses_the_answer_and_labelling_goes_on_once_there_is_room(path, monkeypatch):
    connect = sqlite3.connect

    def on_a_full_disk(*args, **options):
        db = connect(*args, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    with Project.open(path) as project:
        labels, question = project.labels, project.ask()
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", on_a_full_disk)
            with pytest.raises(AlcurioError, match="disk is full"):
                project.tell(question.id, "a", note="x" * 50_000)
        assert (project.labels, project.ask()) == (labels, question)
        project.tell(question.id, "a")
    with Project.open(path) as project:
        assert project.labels == labels | {question.id: "a"}


def replace(path, content):
    (draft := path.with_name("draft")).write_bytes(content)
    draft.replace(path)


@pytest.mark.parametrize("more", [0, 3])
@pytest.mark.parametrize(
    "disturb",
    [
        replace,
        Path.write_bytes,
        lambda path, old: path.write_bytes(old[: len(old) // 2]),
        lambda path, old: path.unlink(),
    ],
)
def test_no_answer_is_lost_when_another_program_disturbs_the_open_file(path, disturb, more):
    with Project.open(path) as project:
        old = path.read_bytes()
        answer(project, 5)
        disturb(path, old)
        answer(project, more)
        labels = project.labels
        assert len(project.notices) == min(more, 1)
    assert "saved again, with all your answers" in project.notices[0]
    with Project.open(shutil.copy(path, path.with_stem("copy"))) as project:
        assert project.labels == labels
        assert len(labels) == 10 + more


def test_answers_that_a_sync_client_brings_from_another_computer_are_kept_too(path):
    with Project.open(elsewhere := shutil.copy(path, path.with_stem("other"))) as other:
        other.tell("item1000", "a")
    with Project.open(path) as project:
        project.tell("item1001", "b")
        replace(path, Path(elsewhere).read_bytes())
        project.tell("item1002", "a")
        assert project.labels.keys() > {"item1000", "item1001", "item1002"}


def test_a_stranger_s_file_that_lands_on_the_project_is_kept_beside_it(path):
    with Project.open(path) as project:
        replace(path, b"something else")
        answer(project, 1)
    assert path.with_stem("calls (replaced)").read_bytes() == b"something else"


def test_answers_survive_a_crash_that_follows_a_replacement(path):
    old = path.read_bytes()
    code = f"import os, alcurio_gui as a; a.Project.open({str(path)!r}).tell('item9', 'b');"
    subprocess.run([sys.executable, "-c", f"{code} os._exit(0)"], check=True)
    replace(path, old)
    Project.open(path).close()
    with Project.open(shutil.copy(path, path.with_stem("copy"))) as project:
        assert project.labels["item9"] == "b"


def test_copying_an_open_project_does_not_let_a_second_writer_in(path):
    code = f"import alcurio_gui as a; a.Project.open({str(path)!r})"
    with Project.open(path):
        shutil.copy(path, path.with_stem("backup"))
        second = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "open in another window" in second.stderr


def test_a_project_opened_read_only_writes_nothing_even_beside_a_writer(path):
    with Project.open(path), Project.open(path, read_only=True) as project:
        before = path.read_bytes()
        with pytest.raises(AlcurioError, match="read-only"):
            project.tell(project.ask().id, "a")
        project.compare("tension")
        assert project.ask_pair()
    assert path.read_bytes() == before


def test_damaged_features_lose_no_answer_and_can_be_replaced(path, tmp_path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE arrays SET crc = 0 WHERE owner IN (SELECT id FROM features)")
    with Project.open(path) as project:
        assert "features are damaged" in project.notices[0]
        project.export(tmp_path / "out.csv")
        assert sum(bool(row["label"]) for row in rows(tmp_path / "out.csv")) == 5
        project.use_features(calls(2_000))
        answer(project, 1)


def test_writes_reach_the_disk_itself_and_no_path_is_turned_into_an_address(path, monkeypatch):
    """macOS needs fullfsync for the first, and Windows' network drives the second."""
    connect, said = sqlite3.connect, []

    def watched(name, **options):
        said.append(name)
        (db := connect(name, **options)).set_trace_callback(said.append)
        return db

    monkeypatch.setattr(sqlite3, "connect", watched)
    with Project.open(path) as project:
        answer(project, 1)
    assert said[0] == path
    assert any("fullfsync = ON" in str(each) for each in said)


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
        lambda data: data.replace(b'{"Dataset"', b'{"Datasat"'),
    ],
)
def test_a_damaged_file_gives_a_message_and_is_left_as_it_is(path, damage):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(AlcurioError, match="damaged"):
        Project.open(path)
    assert path.read_bytes() == damaged


def test_a_file_from_a_newer_version_is_left_as_it_is(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 3")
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

"""Merging loses nothing, in any order and any number of times, or else refuses with the cause."""

import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.cli import main
from alcurio_gui.data.combining import take
from alcurio_gui.data.dataset import Audio, Dataset
from tests.calls import folder_of_calls
from tests.labelling import calls, tone

PEOPLE = ("ana", "ben", "cy")
_numbers = itertools.count()


def merged(*paths):
    return alcurio.merge(paths, Path(paths[0]).with_name(f"all{next(_numbers)}.alcurio")).path


def votes(project):
    """Every vote, with its item known by its features, since its id may have changed.

    Dialogue variables are left out: a colleague's mend of another turn changes them.
    """
    data = project.dataset
    return {
        (data.features[data.rows[id], :201].tobytes(), name, said)
        for id, theirs in project.votes().items()
        for name, said in theirs.items()
    }


def state(path):
    with Project.open(path, read_only=True) as project:
        data = project.dataset
        items = data.ids.tolist(), data.features.tobytes()
        return items, project.classes, project.labels, project.votes(), project.file.actions


def copy_of(path, name):
    return Project.open(shutil.copy(path, path.with_stem(name)), annotator=name)


def rows_named(ids, seed):
    return replace(calls(len(ids), seed=seed).bare(), ids=np.array(ids, object))


def work(project, rng):
    """Some answers, undos, new classes and new items. Ids and items recur between people."""
    for step in rng.integers(0, 10, 9):
        if step == 0:
            project.undo()
        elif step == 1 and (name := f"class {rng.integers(2)}") not in project.classes:
            project.add_class(name)
        elif step in (2, 3) and (id := f"new{rng.integers(2)}") not in project.dataset.rows:
            new = replace(
                take(calls(9, seed=int(rng.integers(1, 3))), np.array([int(id[-1])])).bare(),
                ids=np.array([id], object),
            )
            project.add(new)
            project.tell(id, "a")
        else:
            project.tell(rng.choice(project.dataset.ids), rng.choice(project.classes))


@pytest.mark.parametrize("seed", range(6))
def test_merging_loses_nothing_in_any_order_and_any_number_of_times(tmp_path, seed):
    rng, paths, given, items = np.random.default_rng(seed), [], set(), set()
    Project.create(base := tmp_path / "base.alcurio", calls(6)).close()
    for name in PEOPLE:
        is_separate = rng.random() < 0.3
        made = tmp_path / f"{name}.alcurio"
        with (
            Project.create(made, calls(6), annotator=name)
            if is_separate
            else copy_of(base, name) as project
        ):
            work(project, rng)
            given |= votes(project)
            items |= {row.tobytes() for row in project.dataset.features}
        paths.append(made)
    a, b, c = paths
    before = [path.read_bytes() for path in paths]
    expected = state(whole := merged(a, b, c))
    for other in (merged(c, a, b), merged(merged(c, b), a), merged(b, whole, merged(a, c))):
        assert state(other) == expected
    with Project.open(whole) as project:
        assert votes(project) == given
        assert sorted(row.tobytes() for row in project.dataset.features) == sorted(items)
    assert [path.read_bytes() for path in paths] == before


@pytest.fixture
def base(tmp_path):
    Project.create(path := tmp_path / "base.alcurio", calls(12), "abc").close()
    return path


def test_a_file_that_has_gone_on_since_it_was_merged_can_be_merged_again(base):
    for name, seed in (("ana", 1), ("ben", 2)):
        with copy_of(base, name) as project:
            project.add(rows_named(["x", "y", "z"], seed))
            project.tell("x", "a")
    first = merged(base.with_stem("ana"), ben := base.with_stem("ben"))
    with Project.open(ben, annotator="ben") as project:
        project.undo()
        project.tell("y", "b")
        project.guide("label", "", {"x": "b"})
        project.retire("z")
    with Project.open(merged(first, ben)) as project:
        assert project.votes() == {"x": {"ana": "a"}, "y (2)": {"ben": "b"}}
        assert (len(project.dataset), project.session.retired) == (18, {"z (2)"})
        assert project.session.question().parts["example:x (2)"] == "b"


def sounds(folder, names, hertz):
    """A data set whose features say nothing of which sound an item has."""
    for name, each in zip(names, hertz, strict=True):
        tone(folder / name, each, 0.05)
    ids, size = np.array(names, object), len(names)
    audio = Audio(folder, ids, np.zeros(size), np.full(size, np.nan), np.full(size, -1))
    return Dataset(
        "wav",
        ids,
        np.random.default_rng(next(_numbers)).random((size, 2)),
        ("f0", "f1"),
        audio=audio,
    )


def test_added_recordings_are_known_by_their_sound_and_not_by_their_name(tmp_path):
    paths = []
    for name, added, hertz in (
        ("ana", ["1.wav", "2.wav"], [300, 400]),
        ("ben", ["1.wav", "b.wav"], [500, 400]),
    ):
        folder = tmp_path / name / "wav"
        paths.append(tmp_path / name / "p.alcurio")
        with Project.create(paths[-1], sounds(folder, ["0.wav"], [200]), annotator=name) as project:
            project.add(sounds(folder, added, hertz))
            for id in added:
                project.tell(id, "angry")
    with Project.open(merged(*paths)) as project:
        assert {id: list(v) for id, v in project.votes().items()} == {
            "1.wav": ["ana"],
            "2.wav": ["ana", "ben"],
            "1.wav (2)": ["ben"],
        }
        heard = [project.dataset.audio.clip(row).path.resolve() for row in (1, 3)]
        assert heard == [tmp_path / name / "wav" / "1.wav" for name in ("ana", "ben")]
        assert (project.to_review, project.notices) == ([], [])
    shutil.rmtree(tmp_path / "ben" / "wav")  # Ben's recordings stay on his computer.
    with Project.open(merged(*paths)) as project:
        assert not project.dataset.audio.clip(3).path.exists()
        assert project.to_review == []


def test_copies_of_a_project_of_format_1_merge(tmp_path):
    old = Path(shutil.copy(Path(__file__).with_name("format-1.alcurio"), tmp_path))
    with copy_of(old, "ana") as project:
        labels = project.labels
        project.tell("item19", "b")
    with Project.open(merged(old, old.with_stem("ana"))) as project:
        assert project.labels == labels | {"item19": "b"}


def test_a_class_that_one_deleted_while_another_gave_it_is_kept(base):
    with copy_of(base, "ana") as project:
        project.tell("item0", "a")
        project.delete_class("c")
        project.rename_class("b", "cross")
    with copy_of(base, "ben") as project:
        project.add_class("Cross")
        project.tell("item1", "c")
        project.tell("item2", "cross")
    with Project.open(merged(base.with_stem("ana"), base.with_stem("ben"))) as project:
        assert project.classes == ("a", "cross", "c")
        assert project.labels == {"item0": "a", "item1": "c", "item2": "cross"}


def test_labels_that_only_one_project_s_table_had_are_kept(tmp_path):
    data, paths = calls(12), [tmp_path / "a.alcurio", tmp_path / "b.alcurio"]
    truth = data.labels["label"]
    for half, path in enumerate(paths):
        codes = np.where(np.arange(12) % 3 == half, truth.codes, -1)
        Project.create(path, replace(data, labels={"label": replace(truth, codes=codes)})).close()
    with Project.open(merged(*paths)) as project:
        assert project.labels == {f"item{k}": "ab"[truth.codes[k]] for k in range(12) if k % 3 < 2}


def test_two_people_under_one_name_are_pointed_out_and_can_be_told_apart(base):
    paths = [Path(shutil.copy(base, base.with_stem(name))) for name in ("one", "two")]
    for path, said in zip(paths, "ab", strict=True):
        with Project.open(path, annotator="user") as project:
            project.tell("item0", said)
    assert "user answered for 1 item" in alcurio.merge(paths, base.with_stem("x")).notes[0]
    with Project.open(paths[0]) as project:
        project.sign_in("ana", claim="user")
    with Project.open(merged(*paths)) as project:
        assert project.votes() == {"item0": {"ana": "a", "user": "b"}}


def unrelated(base):
    Project.create(base.with_stem("ben"), calls(12, seed=5)).close()


def clashing(base):
    for name, top in (("ana", 7), ("ben", 5)):
        with copy_of(base, name) as project:
            project.rate("arousal", (1, top))


def renamed(base):
    for name in ("ana", "ben"):
        with copy_of(base, name) as project:
            project.rename_class("a", f"{name}'s")


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (unrelated, "no item in common: items of the same id have other sounds or features"),
        (clashing, "scales of arousal clash: it runs from 1 to 5 in ben.alcurio, and from 1 to 7"),
        (renamed, "The class a was renamed"),
        (lambda base: base.with_stem("ben").write_text("id,label"), "is not an Alcurio project"),
        (lambda base: None, "no such file"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(base, capsys, prepare, cause):
    shutil.copy(base, base.with_stem("ana"))
    prepare(base)
    before = sorted(base.parent.iterdir())
    ana, ben, out = (str(base.with_stem(name)) for name in ("ana", "ben", "all"))
    assert main(["merge", ana, ben, "--out", out]) == 1
    assert cause in capsys.readouterr().err
    assert sorted(base.parent.iterdir()) == before


def test_a_merge_never_replaces_a_file(base):
    with pytest.raises(AlcurioError, match="exists already"):
        alcurio.merge([base], base)


@pytest.mark.usefixtures("measured_here")
def test_turns_that_were_mended_in_two_copies_keep_their_features_and_answers(tmp_path):
    data = alcurio.load(folder_of_calls(tmp_path / "calls", a=[2]))
    Project.create(base := tmp_path / "base.alcurio", data).close()
    given = set()
    for name, row in (("ana", 0), ("ben", 1)):
        with copy_of(base, name) as project:
            middle = (data.audio.starts[row] + data.audio.ends[row]) / 2
            project.tell(project.turns.split(data.ids[row], middle), "angry")
            given |= votes(project)
    with Project.open(merged(base.with_stem("ana"), base.with_stem("ben"))) as project:
        assert (votes(project), len(project.dataset)) == (given, len(data) + 2)

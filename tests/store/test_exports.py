import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import alcurio_gui as alcurio
from alcurio_gui import AlcurioError, Project
from alcurio_gui.cli import main
from alcurio_gui.data.dataset import Audio
from tests.labelling import answer, calls, recordings, rows
from tests.problems import blobs_csv


@pytest.fixture
def out(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def project(tmp_path):
    """Fifty calls of four turns each."""
    turns = np.arange(200)
    files = np.array([f"call{k // 4}.wav" for k in turns], dtype=object)
    audio = Audio(tmp_path, files, turns % 4 * 2.0, turns % 4 * 2.0 + 1, np.full(200, -1))
    with Project.create(tmp_path / "p.alcurio", calls(features=50, audio=audio)) as project:
        yield project


def test_predictions_agree_with_their_probabilities_and_the_stated_rule(project, out):
    answer(project, 20)
    for rule, threshold in (({}, 0.5), ({"flag": "b", "threshold": 0.3}, 0.3)):
        project.export(out, **rule)
        for row in rows(out):
            assert row["predicted"] == "ab"[float(row["p_b"]) >= threshold]
            assert float(row["p_a"]) + float(row["p_b"]) == pytest.approx(1)
            assert row["label"] == project.labels.get(row["id"], "")
            assert bool(row["who"]) == bool(row["when"]) == bool(row["label"])
            assert str(threshold) in row["rule"]
    project.export(out, flag="b", top=7)
    ranked = sorted(rows(out), key=lambda row: -float(row["p_b"]))
    assert [row["predicted"] for row in ranked] == ["b"] * 7 + ["a"] * 193


def test_the_rule_gives_a_rare_class_s_threshold_in_plain_words(tmp_path, out):
    data = calls(300)
    is_rare = data.features[:, 0] > np.quantile(data.features[:, 0], 0.85)
    with Project.create(None, data.bare(), ["common", "rare"]) as project:
        for row in range(100):
            project.tell(data.ids[row], "rare" if is_rare[row] else "common")
        project.export(out)
    found = rows(out)
    assert list(found[0])[:4] == ["id", "label", "final", "source"]
    threshold = float(found[0]["rule"].removeprefix("rare where p_rare >= ").partition(":")[0])
    assert threshold < 0.4
    for row in found:
        if abs(float(row["p_rare"]) - threshold) > 1e-3:
            assert (row["predicted"] == "rare") == (float(row["p_rare"]) >= threshold)


def test_a_recording_counts_labels_before_predictions_and_no_unusable_item(project, out):
    answer(project, 20)
    for k in range(3):
        project.tell(f"item{k}", "b")
    project.skip("item3", unusable=True)
    project.export(out, per_recording=True)
    first = rows(out)[0]
    assert [first[c] for c in ("file", "items", "n_a", "n_b")] == ["call0.wav", "4", "0", "3"]
    assert len(rows(out)) == 50


def test_the_model_says_the_same_of_its_own_items_as_new_data(project, out):
    answer(project, 20)
    project.export(out)
    own, data = rows(out), project.dataset
    shifted = {"features": data.features[:9, ::-1], "feature_names": data.feature_names[::-1]}
    project.export(out, replace(data, ids=data.ids[:9], audio=None, **shifted))
    to_the_last_digit = pytest.approx([float(r["p_a"]) for r in own[:9]], abs=1.1e-6)
    assert [float(r["p_a"]) for r in rows(out)] == to_the_last_digit
    with pytest.raises(AlcurioError, match="lacks features"):
        project.export(out, calls(features=3))


def test_names_and_notes_stay_text_and_an_export_imports_back(project, out, tmp_path):
    project.rename_class("a", "=cmd()")
    project.tell("item5", "=cmd()", note="@SUM(1)")
    project.export(out)
    assert (rows(out)[5]["label"], rows(out)[5]["note"]) == ("'=cmd()", "'@SUM(1)")
    with Project.create(tmp_path / "q.alcurio", project.dataset, project.classes) as other:
        other.import_labels(out)
        assert other.labels == project.labels


def test_an_import_keeps_the_person_s_answers_and_is_undone_as_one(project, out):
    project.tell("item0", "a")
    out.write_text("ID;Label\nitem0;b\nitem1;B\nitem2;a\nitem3;\nnobody;a\n")
    assert project.import_labels(out) == (2, 0, 1, ("nobody",))
    assert project.labels == {"item0": "a", "item1": "b", "item2": "a"}
    project.undo()
    assert project.labels == {"item0": "a"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\nitem1,a\nitem2,typo\n", "not among the classes: typo"),
        ("label\na\nb\n", "needs a column named id or file"),
        ("id,x\nitem1,2\n", "no labels in a column named label"),
        ("id,label\nnobody,a\n", "matches an item"),
        ("file,label\ncall0.wav,a\n", "add the column start"),
    ],
)
def test_a_bad_table_imports_nothing(project, out, text, message):
    out.write_text(text)
    with pytest.raises(AlcurioError, match=message):
        project.import_labels(out)
    assert project.labels == {}


def test_the_command_writes_original_file_names_with_start_and_end(tmp_path, out):
    path = tmp_path / "p.alcurio"
    with Project.create(path, alcurio.load(recordings(tmp_path / "wav"))) as project:
        (table := tmp_path / "some.csv").write_text("file,label\nsecret-x0,angry\nsecret-y1,other")
        project.import_labels(table)
    assert main(["export", str(path), "--out", str(out)]) == 0
    first = rows(out)[0]
    assert list(first)[:10] == [
        "id",
        "label",
        "final",
        "source",
        "predicted",
        "p_angry",
        "p_other",
        "file",
        "start",
        "end",
    ]
    assert (first["file"], first["label"], first["end"]) == ("secret-x0.wav", "angry", "0.4")
    new = recordings(tmp_path / "new", count=3)
    assert main(["export", str(path), "--out", str(out), "--apply", str(new)]) == 0
    assert len(rows(out)) == 3


def test_an_export_never_replaces_the_data(tmp_path, capsys):
    table, path = blobs_csv(tmp_path / "calls.csv"), tmp_path / "p.alcurio"
    Project.create(path, alcurio.load(table)).close()
    assert main(["export", str(path), "--out", str(table)]) == 1
    assert "The data was read from" in capsys.readouterr().err


def test_an_export_never_replaces_a_table_that_answers_were_imported_from(project, out):
    out.write_text(text := "id,label,remark\nitem1,a,mine\n")
    project.import_labels(out)
    with pytest.raises(AlcurioError, match="was read from"):
        project.export(out)
    assert out.read_text() == text


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_an_export_imported_again_gives_back_everything(project, tmp_path, suffix):
    answer(project, 5)
    project.skip("item100", note='two; "voices"')
    project.skip("item101", unusable=True)
    project.tell("item102", "b", note="=1+1", who="ben")
    project.tell_pair("item1", "item2", "same", note="close")
    project.tell_pair("item4", "item3", "B is unusable")
    with Project.create(tmp_path / "q.alcurio", project.dataset) as other:
        for table in ("labels", "pairs"):
            project.export(path := tmp_path / f"{table}{suffix}", table=table)
            other.import_labels(path)
            assert other.import_labels(path).added == 0
        for table in ("labels", "pairs"):
            found = []
            for k, each in enumerate((project, other)):
                each.export(tmp_path / f"{k}.csv", table=table)
                found.append(pl.read_csv(tmp_path / f"{k}.csv"))
            assert_frame_equal(*found, abs_tol=1e-4)


def test_tied_votes_are_imported_each_with_its_annotator(project, out):
    out.write_text("id,annotator,label\nitem1,ana,a\nitem1,ben,b\nitem2,ana,b\n")
    assert project.import_labels(out).added == 3
    votes = project.session.answers["classes:label"].votes["item1",]
    assert {who: vote.value for who, vote in votes.items()} == {"ana": "a", "ben": "b"}


def test_the_top_places_go_to_usable_items_and_unusable_ones_get_no_prediction(project, out):
    answer(project, 20)
    project.export(out, flag="b", top=3)
    best = [row["id"] for row in rows(out) if row["predicted"] == "b"]
    project.skip(best[0], unusable=True)
    project.export(out, flag="b", top=3)
    found = {row["id"]: row for row in rows(out)}
    assert (found[best[0]]["predicted"], found[best[0]]["p_b"]) == ("", "")
    assert [row["predicted"] for row in found.values()].count("b") == 3


def test_applying_says_what_was_left_out_and_when_the_data_is_unlike(project, out):
    answer(project, 20)
    project.export(out, calls(features=50, notes=("left out x.wav",)))
    assert project.notices == ["left out x.wav"]
    shifted = calls(features=50)
    shifted.features[:, :5] += 8
    project.export(out, shifted)
    assert "5 of 50 features lie far from where they did" in project.notices[-1]


def test_the_command_names_the_recordings_that_it_could_not_apply_the_model_to(tmp_path, out):
    path, new = tmp_path / "p.alcurio", recordings(tmp_path / "new", count=3)
    with Project.create(path, alcurio.load(recordings(tmp_path / "wav"))) as project:
        project.tell("secret-x0.wav", "angry")
        project.tell("secret-y1.wav", "other")
    (new / "broken.wav").write_bytes(b"RIFF")
    command = [sys.executable, "-m", "alcurio_gui", "export", path, "--out", out, "--apply", new]
    assert "broken.wav" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_model_that_cannot_be_fitted_exports_no_probabilities_and_says_why(project, out):
    project.adjust(model="QuadraticDiscriminantAnalysis", strategy="random")
    answer(project, 20)
    project.export(out)
    assert {row["p_a"] for row in rows(out)} == {""}
    assert "QuadraticDiscriminantAnalysis" in rows(out)[0]["rule"]

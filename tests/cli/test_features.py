import csv

import numpy as np
import pytest
import soundfile

from alcurio_gui.cli import main
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source


@pytest.fixture
def calls(tmp_path):
    time = np.arange(8_000) / 8_000
    for name, level, pitch in [
        ("a/=1.wav", 0.3, 120),
        ("b/2.flac", 0.2, 220),
        ("b/hush.wav", 0, 1),
    ]:
        (path := tmp_path / "calls" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, level * np.sin(2 * np.pi * pitch * time), 8_000)
    return tmp_path / "calls"


def test_the_table_reads_back_as_the_folder_also_when_it_is_kept_there(calls, capsys):
    (calls / "labels.csv").write_text("file,speaker,label\n=1,01,=angry\n2,02,calm\n")
    assert main(["features", str(calls), "--jobs", "1", "--out", str(calls / "all.csv")]) == 0
    assert "silent: b/hush.wav" in capsys.readouterr().err
    with (calls / "all.csv").open() as file:
        header, first, _ = csv.reader(file)
    assert (header[:3], first[:3]) == (["file", "speaker", "label"], ["a/=1.wav", "01", "'=angry"])
    folder, table = (
        read_source(Source(str(calls)), jobs=1),
        read_source(Source(str(calls / "all.csv"))),
    )
    assert tuple(header[3:]) == table.feature_names == folder.feature_names
    for part in (lambda d: [d.ids, d.features, d.speakers], lambda d: vars(d.audio)):
        np.testing.assert_equal(part(table), part(folder))
    np.testing.assert_equal(vars(table.labels["label"]), vars(folder.labels["label"]))

    assert main(["features", str(calls), "--jobs", "1", "--out", str(calls / "labels.csv")]) == 1
    assert (calls / "labels.csv").read_text().endswith("2,02,calm\n")


def test_subfolders_are_no_classes_unless_asked_for(calls, tmp_path, capsys):
    assert main(["features", str(calls), "--jobs", "1", "--out", str(tmp_path / "a.csv")]) == 0
    assert "--subfolders label" in capsys.readouterr().err
    assert read_source(Source(str(tmp_path / "a.csv"))).targets == ()


def test_a_question_names_the_option_to_add(calls, tmp_path, capsys):
    soundfile.write(calls / "long.wav", np.zeros(31 * 8_000), 8_000)
    assert main(["features", str(calls), "--out", str(tmp_path / "a.csv")]) == 1
    assert "--unit silence" in capsys.readouterr().err
    assert not (tmp_path / "a.csv").exists()


def test_the_scheduler_is_given_the_work(calls, capsys):
    out = calls.parent / "all.csv"
    assert main(["features", str(calls), "--scheduler", "nonsense://", "--out", str(out)]) == 1
    assert "No Dask scheduler answers" in capsys.readouterr().err
    assert not out.exists()

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import soundfile
from scipy import sparse

from alcurio_gui import AlcurioError, load
from alcurio_gui.cli import main


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 6)), columns=[f"mfcc{k}" for k in range(6)])
    table.loc[3, "mfcc2"] = np.nan
    table["id"] = [f"00{k}" for k in range(60)]
    table["speaker"] = np.arange(60) % 6
    table["emotion"] = pd.Categorical(["angry", "Calm", "calm", None] * 15)
    table["emotion_code"] = [1, 0, 0, -1] * 15
    table["arousal"] = pd.array([*rng.integers(1, 8, 59), None], dtype="Int64")
    table["is_loud"] = rng.random(60) < 0.5
    return table


def facts(data):
    targets = {name: (labels.classes, labels.codes) for name, labels in data.labels.items()}
    ratings = {name: rating.values for name, rating in data.ratings.items()}
    return [data.ids, data.features, data.feature_names, data.speakers, targets, ratings]


@pytest.mark.parametrize(
    "as_given",
    [
        lambda table, _: table,
        lambda table, _: table.set_index("id"),
        lambda table, _: table.set_index(table.index + 100),
        lambda table, _: table.convert_dtypes(),
        lambda _, path: pl.read_csv(path, schema_overrides={"id": pl.String}),
        lambda _, path: pl.scan_csv(path, schema_overrides={"id": pl.String}),
    ],
)
def test_a_frame_gives_the_same_as_its_csv(frame, as_given, tmp_path):
    frame.to_csv(path := tmp_path / "calls.csv", index=False)
    data = load(as_given(frame, path))
    np.testing.assert_equal(facts(data), facts(load(path)))
    assert "emotion_code" not in data.feature_names
    assert data.inputs == ()


def test_options_apply_and_the_frame_is_copied(frame):
    data = load(frame, role="mfcc0=ignore", merge="other=calm")
    first = frame.loc[0, "mfcc1"]
    frame.loc[0, "mfcc1"] = 99
    assert data.features[0, 0] == first
    assert data.labels["emotion"].classes == ("angry", "other")


def test_rows_keep_the_index_that_filtering_left(frame):
    part = frame.drop(columns="id")[frame.speaker > 3]
    assert load(part).ids.tolist() == list(map(str, part.index))
    assert load(part.filter(like="mfcc"), part[["emotion"]]).ids[0] == "4"


def test_segments_in_opensmiles_index_are_found_and_measured(tmp_path):
    soundfile.write(tmp_path / "call.wav", 0.3 * np.sin(np.arange(32_000) / 9), 16_000)
    starts = pd.to_timedelta([0, 1], unit="s")
    index = pd.MultiIndex.from_arrays(
        [[Path("call.wav")] * 2, starts, starts + pd.Timedelta("0.75s")],
        names=["file", "start", "end"],
    )
    data = load(pd.DataFrame({"emotion": ["a", "b"]}, index), audio_folder=str(tmp_path))
    assert data.audio.ends.tolist() == [0.75, 1.75]
    assert len(data.feature_names) > 100


def test_a_column_of_embeddings_gives_features():
    vectors = np.random.default_rng(0).normal(size=(9, 8)).astype("f4")
    data = load(pd.DataFrame({"label": list("abc" * 3), "embedding": list(vectors)}))
    assert data.features == pytest.approx(vectors)


X = np.random.default_rng(1).normal(size=(40, 3))
CODES = np.arange(40) % 2


@pytest.mark.parametrize(
    "x", [X, X.tolist(), X.astype(object), X.astype(">f8"), sparse.csr_array(X), pd.DataFrame(X)]
)
@pytest.mark.parametrize(
    "y", [CODES, CODES * 1.0, CODES[:, None], CODES.tolist(), pd.Series(CODES), pl.Series(CODES)]
)
def test_arrays_of_any_kind(x, y):
    data = load(x, y)
    assert (data.features == X).all()
    assert data.ids.tolist() == list(map(str, range(40)))
    assert data.labels["label"].classes == ("0", "1")
    assert (data.labels["label"].codes == CODES).all()


@pytest.mark.parametrize("y", [[np.nan, 1, 0], [None, "b", "a"], [np.nan, "b", "a"], [-1, 2, 1]])
def test_missing_targets_are_unlabelled(y):
    assert load(X[:30], y * 10).labels["label"].codes.tolist() == [-1, 1, 0] * 10


def test_fractions_are_a_rating_and_y_is_optional():
    ratings = pd.Series(X[:, 0] + CODES, name="arousal")
    assert load(X, ratings).ratings["arousal"].values == pytest.approx(ratings)
    assert load(X).targets == ()
    assert load(X[:, :1] > 0).features.tolist() == (X[:, :1] > 0).tolist()


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X[:, 0], None, r"shape \(40,\)"),
        (X[None], None, r"shape \(1, 40, 3\)"),
        (X[:0], None, "shape"),
        (X.astype(str), None, "other than real numbers"),
        (X * 1j, None, "other than real numbers"),
        ([[1, 2], [3]], None, "cannot be read as an array"),
        (None, None, "is a NoneType"),
        ({"a": [1]}, None, "is a dict"),
        (X, CODES[1:], "has 40 rows, but y has 39"),
        (X, X, r"y has the shape \(40, 3\)"),
        (X, "label", "is a str"),
        (pd.DataFrame(), None, "no columns"),
        (pd.DataFrame(X), pd.Series(CODES)[::-1], "different orders"),
        (pd.DataFrame(X, columns=list("aab")), None, 'two columns named "a"'),
        ("demo", CODES, "y goes with"),
        (np.broadcast_to(0.0, (10**6, 10**3)), None, "The limits are"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_shapes_and_types_are_named(x, y, message):
    with pytest.raises(AlcurioError, match=message):
        load(x, y)


def test_npy_files_are_matched_row_by_row(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)
    np.save("y.npy", np.array(["calm", "angry"])[CODES])
    pd.DataFrame({"id": np.arange(40) + 1, "label": np.load("y.npy")}).to_csv("y.csv", index=False)
    for y in ("y.npy", "y.csv", np.load("y.npy")):
        data = load("x.npy", y)
        assert (data.features == X).all()
        assert (data.labels["label"].codes == 1 - CODES).all()
    assert load("x.npy", "y.csv").inputs == (tmp_path / "x.npy", tmp_path / "y.csv")
    assert main(["info", "x.npy", "--join", "y.npy"]) == 0
    assert "angry (20)" in capsys.readouterr().out


def test_a_pickled_or_cut_npy_file_is_refused(tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([[{}]]))
    np.save(tmp_path / "cut.npy", X)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-9])
    (tmp_path / "empty.npy").touch()
    for name in ("pickled", "cut", "empty"):
        with pytest.raises(AlcurioError, match=f"{name}.npy is damaged, or is not an array"):
            load(tmp_path / f"{name}.npy")


def test_the_api_loads_neither_qt_nor_pandas_nor_matplotlib():
    code = (
        "import sys, alcurio_gui as a; assert 'numpy' not in sys.modules;"
        "[getattr(a, name) for name in a.__all__];"
        "print({'PySide6', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

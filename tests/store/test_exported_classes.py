import numpy as np
import polars as pl
import pytest

from alcurio_gui import Project, load


def exported(path, name):
    with Project.create(
        None, np.random.default_rng(0).normal(size=(30, 3)), [name, "b"]
    ) as project:
        for k, id in enumerate(project.dataset.ids[:10]):
            project.tell(id, [name, "b"][k % 2])
        project.export(path)
    return path


def counts(path):
    labels = load(path).labels["label"]
    return {name: int((labels.codes == k).sum()) for k, name in enumerate(labels.classes)}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("name", ["NA", "null", "?"])
def test_a_class_named_like_a_missing_value_comes_back_from_an_export(tmp_path, name, suffix):
    assert counts(exported(tmp_path / f"out{suffix}", name)) == {name: 5, "b": 5}


@pytest.mark.parametrize("name", ["NA", "a"])
def test_blanks_that_r_has_saved_as_na_stay_unlabelled(tmp_path, name):
    path = exported(tmp_path / "out.csv", name)
    pl.read_csv(path, infer_schema=False).write_csv(path, null_value="NA")
    assert counts(path) == {name: 5, "b": 5}

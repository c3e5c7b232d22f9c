import pytest

from alcurio_gui.cli import main
from tests.labelling import rows


@pytest.mark.parametrize("axes", [("t-SNE 1", "t-SNE 2"), ("Model: a", "Model: b")])
def test_snapshot_draws_any_axes(table, tmp_path, axes):
    for name in ("map.csv", "map.svg"):
        out = str(tmp_path / name)
        assert main(["snapshot", str(table), "--labels", "20", "--axes", *axes, "--out", out]) == 0
    assert len({row[axes[1]] for row in rows(tmp_path / "map.csv")}) > 250
    assert axes[1].replace("Model: ", "log odds of ") in (tmp_path / "map.svg").read_text("utf-8")

import numpy as np
import pytest

from alcurio_gui import Project
from alcurio_gui.data.dataset import MIXED, Audio
from tests.labelling import calls


@pytest.mark.parametrize("table", ["labels", "ratings"])
def test_a_recording_counts_only_the_items_that_are_not_retired(table, tmp_path):
    files, starts = np.array([*"aaabbc"], object), np.arange(6.0)
    data = calls(6, audio=Audio(tmp_path, files, starts, starts + 1, np.full(6, MIXED)))
    project = Project.create(None, data)
    project.rate("tension")
    project.tell(data.ids[1], 3)
    project.retire(data.ids[0], data.ids[5])
    found = project.table(table, per_recording=True)
    assert found.select("file", "items").rows() == [("a", 2), ("b", 2)]

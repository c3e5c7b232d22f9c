import json

import numpy as np
import pytest

from alcurio_gui import AlcurioError, Setup, load, simulate
from alcurio_gui.data.task import labelling_task
from alcurio_gui.sampling.run import MOST_CLASSES, Run


def table(folder, classes):
    rows = np.random.default_rng(0).normal(size=(4 * classes, 2))
    lines = (f"word{k % classes},{a},{b}" for k, (a, b) in enumerate(rows))
    (folder / "words.csv").write_text("\n".join(["label,f1,f2", *lines]))
    return str(folder / "words.csv")


def test_too_many_classes_are_refused_by_name_but_still_described(alcurio, tmp_path):
    path = table(tmp_path, 3_000)
    code, _, errors = alcurio("compare", path, "--jobs", 1, "--out", "out")
    assert code == 1
    assert all(part in errors for part in ('"label"', "3,000 classes", "at most 200", "--target"))
    assert len(json.loads(alcurio("info", path, "--json")[1])["classes"]) == 3_000


def test_a_person_meets_the_limit_only_with_the_classes_that_they_use(tmp_path):
    data, setup = load(table(tmp_path, MOST_CLASSES + 1)), Setup.of(start="none")
    assert Run(setup, labelling_task(data, setup.preparation, ("yes", "no"))).ask()
    with pytest.raises(AlcurioError, match="201 classes"):
        Run(setup, labelling_task(data, setup.preparation, ()))


def test_as_many_classes_as_the_limit_are_taken(tmp_path):
    setup = Setup.of(strategy="random", budget=MOST_CLASSES + 1)
    assert simulate(load(table(tmp_path, MOST_CLASSES)), setup).run.labels == MOST_CLASSES + 1

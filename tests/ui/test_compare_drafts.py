from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest

from alcurio_gui.readers.loading import read_source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from alcurio_gui.studies import comparison
from alcurio_gui.studies.outcome import Draft, outcome
from alcurio_gui.studies.workers import ThisProcess
from alcurio_gui.ui.compare.plot import ComparisonPlot

SETUP = Setup.of(data="toy:pool=100,test=10000", sigma=0.3, budget=12)


class OneAtATime(ThisProcess):
    """Notes what it is asked to run. A job is finished only by `finish`."""

    def __init__(self, dataset):
        self._tasks, self.asked = Tasks(dataset), []

    def submit(self, setup, slot):
        self.asked.append(setup)
        self._job = Future()
        return self._job

    def finish(self):
        self._job.set_result(outcome(self._tasks, self.asked[-1]))

    def close(self):
        pass


@pytest.fixture
def start(monkeypatch, tmp_path):
    monkeypatch.setenv("ALCURIO_CACHE", str(tmp_path))
    made = []

    def started(setup):
        workers = OneAtATime(dataset := read_source(setup.source))
        monkeypatch.setattr(comparison, "workers_for", lambda *_: lambda: workers)
        made.append(live := comparison.Comparison(dataset, setup, lambda: None))
        live.adjust({"repeats": 1})
        return live, workers

    yield started
    for live in made:
        live.close()


def finish(live, workers):
    while (standings := live.standings()).is_running:
        workers.finish()
    return standings


def test_a_moved_slider_is_answered_by_a_draft_that_enters_no_result(start):
    live, workers = start(SETUP)
    finish(live, workers)
    live.adjust({"alpha": 0.9})
    live.standings()
    workers.finish()
    standings, plot = live.standings(), ComparisonPlot()
    draft = standings.entries[1].draft
    assert [result.name for result in standings.results] == ["random", "uncertainty"]
    for plot.is_exporting in (False, True):
        plot.show_standings(standings)
        assert ("curiosity" in plot.table()["curve"]) != plot.is_exporting
    entry = finish(live, workers).entries[1]
    whole = outcome(Tasks(live.dataset), entry.setup)
    assert entry.draft is None
    assert np.array_equal(entry.summary.outcomes[0].scores, whole.scores)
    assert np.array_equal(draft.rows, whole.rows)
    assert 0 < abs(draft.aucs - whole.aucs).max() < 0.02


def test_no_draft_is_run_for_a_cached_run_or_a_small_test_set(start):
    finish(*start(SETUP))
    live, workers = start(SETUP)
    assert not live.standings().is_running
    assert not workers.asked
    live, workers = start(SETUP.updated({"data": "toy:pool=100,test=500"}))
    finish(live, workers)
    assert {type(setup) for setup in workers.asked} == {Setup}


def test_a_draft_keeps_a_class_that_has_one_test_item():
    task = Tasks(read_source(SETUP.source))(SETUP)
    task = replace(task, test_truth=(np.arange(len(task.test)) == 7).astype(int))
    assert len(outcome(lambda _: task, Draft(**vars(SETUP))).aucs) == 11


def test_a_long_run_is_drafted_as_far_as_its_first_labels(start):
    long = {"data": "toy:pool=1000,test=100", "budget": 1_000, "batch": 62}
    live, workers = start(SETUP.updated(long))
    live.standings()
    workers.finish()
    entry = live.standings().entries[1]
    assert entry.draft.labels[-1] == 250
    assert np.array_equal(entry.draft.aucs, outcome(Tasks(live.dataset), entry.setup).aucs[:5])

import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import numpy as np
import psutil
import pytest

from alcurio_gui import compare
from alcurio_gui.errors import AlcurioError
from alcurio_gui.paths import cache_folder
from alcurio_gui.sampling import catalogue
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies import workers
from alcurio_gui.studies.study import Study, by_repeat, repeats_of, run_all
from tests.problems import PLUGIN, blobs

DATA = blobs(items=600, is_test=None, classes=3)
SETUPS = [
    Setup.of(strategy=spec, budget=60, batch=2, model=model)
    for spec, model in [("curiosity:split_at=8", "logistic"), ("risk", "parzen")]
]
RUNS = by_repeat(repeats_of(setup, 12) for setup in SETUPS)


def same(first, second):
    assert first.keys() == second.keys()
    return all(all(map(np.array_equal, first[run], second[run])) for run in first)


@pytest.fixture
def expected(monkeypatch, tmp_path):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("ALCURIO_CACHE", str(tmp_path))
        return run_all(DATA, RUNS, jobs=1)


@pytest.fixture
def computed(monkeypatch):
    """The runs that this process has computed."""
    runs, outcome = [], workers.outcome
    monkeypatch.setattr(workers, "outcome", lambda *args: runs.append(args[1]) or outcome(*args))
    return runs


def once_under_way(act):
    """A progress callback that acts once, with runs both done and still to do."""

    def progress(_, done, total):
        if 2 < done < total - 4 and not progress.has_acted:
            progress.has_acted = True
            act()

    progress.has_acted = False
    return progress


def test_processes_give_the_same_results_even_when_one_is_killed(expected):
    before = set(psutil.Process().children())

    def kill():
        new = set(psutil.Process().children()) - before
        next(child for child in new if "resource_tracker" not in str(child.cmdline())).kill()

    progress = once_under_way(kill)
    assert same(run_all(DATA, RUNS, 2, progress), expected)
    assert progress.has_acted


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_results_even_when_a_worker_is_killed(expected):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
    ):
        progress = once_under_way(psutil.Process(cluster.workers[0].pid).kill)
        assert same(run_all(DATA, RUNS, None, progress, cluster.scheduler_address), expected)
    assert progress.has_acted


def test_an_interrupted_study_resumes(expected, computed):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(DATA, RUNS, 1, once_under_way(interrupt))
    assert same(run_all(DATA, RUNS, 1), expected)
    assert len(RUNS) <= len(computed) <= len(RUNS) + 1


def test_the_cache_never_serves_other_data_or_a_users_old_code(computed, tmp_path):
    setup, changed = Setup.of(budget=5), blobs()
    changed.labels["label"].codes[0] = 1
    for data in (blobs(), blobs(), changed, blobs(seed=1)):
        compare(data, [setup], 1)
    assert len(computed) == 3
    firsts = []
    for code in (PLUGIN, PLUGIN.replace("-known", "known")):
        (tmp_path / "mine.py").write_text(code)
        catalogue.load_plugin(tmp_path / "mine.py")
        firsts.append(compare(blobs(), [Setup.of(strategy="leftmost", budget=5)], 1)[0][0].rows[2])
    assert firsts[0] != firsts[1]


def test_a_damaged_cache_costs_only_time(expected):
    (cache_folder() / "runs.sqlite").write_text("not a database" * 100)
    assert same(run_all(DATA, RUNS, jobs=1), expected)


def test_a_run_that_is_no_longer_wanted_gives_up_its_worker():
    endless = Setup.of(strategy="risk:candidates=400", model="logistic", budget=400)
    woken = threading.Semaphore(0)
    with closing(Study(DATA, workers.workers_for(DATA, 1), woken.release)) as study:
        for wanted in ([endless], [RUNS[0]]):
            study.want(wanted)
            study.poll()
        while study.missing:
            assert woken.acquire(timeout=60)
            study.poll()
        assert list(study.outcomes) == [RUNS[0]]


def test_a_scheduler_that_cannot_be_used_says_so():
    pytest.importorskip("distributed")
    with pytest.raises(AlcurioError, match="No Dask scheduler answers"):
        run_all(DATA, RUNS, scheduler="nonsense://")


def test_a_comparison_uses_no_more_cores_than_it_may(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    with closing(workers.workers_for(DATA, None)()) as started:
        assert started.slots == 2


@pytest.mark.skipif(sys.platform == "win32", reason="the file has a name there until it is closed")
def test_the_workers_features_have_no_file_that_a_kill_could_leave(monkeypatch, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with closing(workers.Processes(DATA, 1)):
        assert not list(temporary.iterdir())


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time; from alcurio_gui.processes import process_pool; "
        "pool = process_pool(1, int); print(pool.submit(os.getpid).result(), flush=True); "
        "time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)

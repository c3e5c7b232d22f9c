import os

import numpy as np
import psutil
import pytest

from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import sets
from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.extraction import extract
from tests.speech.sounds import silence, voice

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.filterwarnings("ignore")


def local_cluster(workers, processes):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
    )


@pytest.fixture
def clips(save):
    path = save(voice((100, 400), 8))
    return [Clip(path, i / 5, (i + 1) / 5) for i in range(40)]


def test_a_cluster_gives_the_same_features_even_when_a_worker_is_killed(clips, save, monkeypatch):
    quiet, killed = Clip(save(silence(), "quiet.wav")), []
    with local_cluster(2, processes=True) as cluster:

        def kill_one(_, done, total):
            if done and not killed:
                killed.append(cluster.workers[0].pid)
                psutil.Process(killed[0]).kill()

        monkeypatch.chdir(quiet.path.parent)  # The workers stay where they started.
        near = [Clip(c.path.relative_to(c.path.parent), c.start, c.end) for c in clips]
        found = extract([*near, quiet], "builtin", None, kill_one, cluster.scheduler_address)
    assert killed
    assert found.problems == {quiet: "silent"}
    alone = [sets.features(clip, "builtin") for clip in clips]
    np.testing.assert_allclose(found.values[:-1], alone, rtol=1e-3, atol=1e-3)


def test_a_cluster_is_given_only_a_few_tasks_at_a_time(clips):
    held = []
    with local_cluster(1, processes=False) as cluster:
        address, tasks = cluster.scheduler_address, cluster.scheduler.tasks
        extract(clips, progress=lambda *_: held.append(len(tasks)), scheduler=address)
    assert 0 < max(held) <= 5


def test_workers_that_cannot_see_the_files_stop_the_work(clips, monkeypatch):
    def access_from_here_only(path, mode):
        return not getattr(distributed.worker.thread_state, "key", None)

    with local_cluster(1, processes=False) as cluster:
        with monkeypatch.context() as patch:
            patch.setattr(os, "access", access_from_here_only)
            with pytest.raises(AlcurioError, match=r"cannot read .*clip\.wav.* same path"):
                extract(clips, scheduler=cluster.scheduler_address)
        assert extract(clips, scheduler=cluster.scheduler_address).usable.all()


def test_a_cluster_without_workers_says_so_and_its_end_is_reported(clips):
    with local_cluster(0, processes=False) as cluster:

        def close(doing, *_):
            assert doing == "Waiting for the cluster's workers"
            cluster.close()

        with pytest.raises(AlcurioError, match="stopped answering"):
            extract(clips, progress=close, scheduler=cluster.scheduler_address)


def test_a_scheduler_that_cannot_be_used_says_so(clips):
    with pytest.raises(AlcurioError, match="No Dask scheduler answers"):
        extract(clips, scheduler="nonsense://")

import tracemalloc

import numpy as np
from hypothesis import given

from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.snapshots import Scores, Snapshot
from alcurio_gui.sampling.trial import Tasks
from tests.problems import blobs, seeds


@given(seeds)
def test_every_snapshot_equals_a_plain_copy_however_they_branch(seed):
    rng, start = np.random.default_rng(seed), dict.fromkeys(range(20), 0.0)
    states = [(Snapshot(start), start, Scores(Snapshot(start)))]
    for _ in range(60):
        snapshot, plain, scores = states[-min(rng.geometric(0.7), len(states))]
        changes = {int(key): rng.random() for key in rng.integers(40, size=rng.integers(3))}
        removed = tuple(rng.choice(list(plain), rng.integers(2)).tolist())
        plain = {key: value for key, value in (plain | changes).items() if key not in removed}
        scores = scores.followed_by(plain, list(plain.values()))
        states.append((snapshot.changed(changes, removed), plain, scores))
    for index in rng.permutation(len(states)):
        snapshot, plain, scores = states[index]
        assert list(snapshot.items()) == list(plain.items())
        assert scores == tuple(plain.values())
        assert scores[-1] == snapshot[list(plain)[-1]]


def test_the_log_keeps_each_question_and_grows_no_faster_late_in_a_run():
    setup = Setup.of(strategy="curiosity:split_at=4", budget=1_000, sigma=1, start="none")
    task = Tasks(blobs(items=1_800, features=2))(setup)
    run = Run(setup, task)

    def answer(labels):
        for _ in range(labels):
            question = run.ask()
            run.tell(int(task.truth[question.item]))
            assert run.batches[-1].questions[-1] == question

    def growth():
        tracemalloc.start()
        answer(100)
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size

    answer(250)
    early = growth()
    answer(550)
    assert growth() < 1.5 * early

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given

from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from alcurio_gui.sampling.snapshots import Snapshot, extended
from tests.problems import blobs, seeds


@given(seeds)
def test_every_snapshot_equals_a_plain_copy_however_they_branch(seed):
    rng, start = np.random.default_rng(seed), dict.fromkeys(range(20), 0.0)
    states = [(Snapshot(start), start)]
    for _ in range(60):
        snapshot, plain = states[-min(rng.geometric(0.7), len(states))]
        changes = {int(key): rng.random() for key in rng.integers(40, size=rng.integers(3))}
        removed = tuple(rng.choice(list(plain), rng.integers(2)).tolist())
        plain = {key: value for key, value in (plain | changes).items() if key not in removed}
        states.append((snapshot.changed(changes, removed), plain))
        assert states[-1][0].changes_since(snapshot) in (None, [*changes, *removed])
    for index in rng.permutation(len(states)):
        snapshot, plain = states[index]
        assert list(snapshot.items()) == list(plain.items())


@given(seeds)
def test_every_extended_sequence_equals_a_plain_tuple_however_they_branch(seed):
    rng, states = np.random.default_rng(seed), [((), ())]
    for _ in range(30):
        shared, plain = states[-min(rng.geometric(0.7), len(states))]
        more = rng.integers(3, size=rng.integers(1, 40)).tolist()
        states.append((extended(shared, more), (*plain, *more)))
    for shared, plain in states[1:]:
        assert (shared, hash(shared), len(shared)) == (plain, hash(plain), len(plain))
        assert (shared[-1], shared[-9::2], shared.count(1)) == (
            plain[-1],
            plain[-9::2],
            plain.count(1),
        )


def started(strategy, **values):
    setup = Setup.of(strategy=strategy, budget=1_000, sigma=1, start="none", **values)
    task = Tasks(blobs(items=1_800, features=2))(setup)
    return Run(setup, task), task


@pytest.mark.parametrize(
    "strategy",
    ["curiosity:split_at=3", "curiosity:split_at=3,alpha=auto", "curiosity-plus:split_at=3"],
)
def test_the_log_gives_the_scores_that_each_question_was_asked_with(strategy):
    run, task = started(strategy, batch=3)
    scores = []
    while run.labels < 300:
        question = run.ask()
        scores.append(tuple(question.scores))
        run.tell(int(task.truth[question.item]))
    logged = [question.scores for batch in run.batches for question in batch.questions]
    np.testing.assert_allclose(np.hstack(logged), np.hstack(scores), rtol=1e-12)
    assert [each[-2] for each in logged[20:]] == [tuple(each)[-2] for each in logged[20:]]
    assert len(scores[-1]) > 80
    assert pickle.loads(pickle.dumps(run.batches[-1].questions)) == run.batches[-1].questions


@pytest.mark.parametrize(
    "strategy",
    [
        "curiosity:split_at=4",
        "curiosity:split_at=4,alpha=auto",
        "curiosity:split_at=5000",
        "progress:split_at=4",
    ],
)
def test_the_log_grows_no_faster_late_in_a_run(strategy):
    run, task = started(strategy)

    def answer(labels):
        for _ in range(labels):
            run.tell(int(task.truth[run.ask().item]))

    def growth():
        tracemalloc.start()
        answer(30)  # What a run caches is then traced too, and so is its release.
        before = tracemalloc.get_traced_memory()[0]
        answer(100)
        after = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return after - before

    answer(220)
    early = growth()
    answer(520)
    assert growth() < 1.5 * early

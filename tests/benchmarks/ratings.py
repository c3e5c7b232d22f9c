"""How many ratings a job needs, with CREMA-D's listeners as the annotator.

python -m tests.benchmarks.ratings [PART ...] [--jobs N] [--features FOLDER]

The parts are saving and pairs; by default, both. The data is that of the savings benchmark.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.answers import Answers
from alcurio_gui.labelling.kinds.pairs import Pairs
from alcurio_gui.labelling.kinds.ratings import Ratings
from tests.benchmarks.samplers import each, show
from tests.benchmarks.savings_data import Features
from tests.problems import REAL_DATA

# Nobody rated these. Each listener named an emotion, which stands for a rating from 1 to 7.
VOTES = {
    "arousal": {"A": 7, "D": 4, "F": 6, "H": 6, "N": 3, "S": 1},
    "valence": {"A": 1, "D": 2, "F": 2, "H": 7, "N": 4, "S": 2},
}
STOPS = 25, 50, 75, 100, 125, 150, 175, 200


class Listeners:
    """3,000 clips, each with the votes of about ten people who heard only the voice."""

    def __init__(self, features):
        self.data = features.dataset("crema-d").bare()
        self.task = Ratings("it").learner(self.data, {}, []).task
        arrays = features.arrays("crema-d", "")
        places = {row.tobytes(): place for place, row in enumerate(arrays["whisper"])}
        encoded = self.data.features[:, : arrays["whisper"].shape[1]].astype(
            arrays["whisper"].dtype
        )
        names = [Path(arrays["files"][places[row.tobytes()]]).stem for row in encoded]
        path = REAL_DATA / "crema-d" / "processedResults" / "tabulatedVotes.csv"
        votes = pl.read_csv(path, n_rows=7_442, infer_schema_length=None)
        rows = {name.rstrip("X"): row for row, name in enumerate(votes["fileName"])}
        self.votes = votes[[rows[name.rstrip("X")] for name in names]]

    def mean(self, name):
        if name == "intensity":  # They gave it from 0 to 100.
            return 1 + 0.06 * self.votes["meanEmoResp"].to_numpy()
        counts = self.votes.select(*VOTES[name]).to_numpy()
        return counts @ list(VOTES[name].values()) / counts.sum(axis=1)

    def single(self, name, rng):
        """For each clip, one of its listeners."""
        counts = self.votes.select(*VOTES[name]).to_numpy().cumsum(axis=1)
        drawn = (counts <= rng.integers(counts[:, -1])[:, None]).sum(axis=1)
        return np.array(list(VOTES[name].values()))[drawn]


class Job:
    """A project's learner for one kind of question, without its file."""

    def __init__(self, listeners, question, **settings):
        self.learner, self.answers = (
            question.learner(listeners.data, settings, []),
            Answers(question),
        )
        self.learner.task, self.heard = listeners.task, []
        self.learner.follow(self.answers, ())

    def answer(self, say):
        """`say` is given the rows of the items that are asked."""
        (query,), question = self.learner.choose(), self.learner.question
        rows = [self.learner.dataset.rows[id] for id in query.items]
        self.answers.add(
            Annotation(question.key, query.items, question.read(say(*rows)), How.ASKED)
        )
        self.learner.follow(self.answers, ())
        self.heard += rows

    def judged(self, truth, said, also_heard=()):
        """On the clips not heard: the correlation, and the share within two deviations."""
        rest = np.setdiff1d(np.arange(len(truth)), [*self.heard, *also_heard])
        mean, deviation = (values[rest] for values in self.learner.scores())
        return np.corrcoef(mean, truth[rest])[0, 1], np.mean(abs(said[rest] - mean) < 2 * deviation)


def curve(listeners, truth, said, times, **settings):
    job, results = Job(listeners, Ratings("it"), **settings), []
    for count in range(1, max(STOPS) + 1):
        began = time.process_time()
        job.answer(said.__getitem__)
        times.append(time.process_time() - began)
        if count in STOPS:
            results.append(job.judged(truth, said))
    return results


def saving(listeners, jobs):
    rows, times = {}, []
    tasks = [(name, is_single) for name in VOTES for is_single in (True, False)]
    for name, is_single in [*tasks, ("intensity", False)]:
        truth, rng = listeners.mean(name), np.random.default_rng(0)
        answers = [listeners.single(name, rng) if is_single else truth for _ in range(jobs)]
        active, random = (
            np.mean(
                [
                    curve(listeners, truth, said, spent, strategy=strategy, seed=seed)
                    for seed, said in enumerate(answers)
                ],
                axis=0,
            ).T
            for strategy, spent in (("information", times), ("random", []))
        )
        stays = [stop for k, stop in enumerate(STOPS) if active[0, k:].min() >= random[0, -1]]
        rows[f"{name}, {'one listener' if is_single else 'the mean'}"] = [
            *(f"{active[0, k]:.3f} / {random[0, k]:.3f}" for k in map(STOPS.index, (50, 100, 200))),
            str(min(stays, default="over 200")),
            f"{active[1, STOPS.index(100)]:.0%}",
        ]
    columns = ["50 ratings", "100", "200", "Ratings to match random's 200", "Within two deviations"]
    show("Correlation, active / random", columns, rows)
    print(f"Learning and choosing take {1_000 * np.median(times):.0f} ms (median).\n")


def preference(said, a, b):
    return "same" if said[a] == said[b] else "A" if said[a] > said[b] else "B"


def pairs(listeners, jobs):
    """Twenty ratings, and then pairs. One listener to each clip gives every answer."""
    rows = {}
    for name in VOTES:
        truth, results = listeners.mean(name), []
        for seed in range(jobs):
            said = listeners.single(name, np.random.default_rng(seed))
            rating, comparing = (Job(listeners, kind("it"), seed=seed) for kind in (Ratings, Pairs))
            rating.learner.sibling = {"pairs": comparing.learner}.get
            for _ in range(20):
                rating.answer(said.__getitem__)
            results.append([])
            for more in (0, 25, 75):
                for _ in range(more):
                    comparing.answer(partial(preference, said))
                results[-1].append(rating.judged(truth, said, comparing.heard)[0])
        rows[name] = each(".3f", np.mean(results, axis=0))
    show("Correlation", ["20 ratings", "and 25 pairs", "and 100 pairs"], rows)


def main():
    parts = {part.__name__: part for part in (saving, pairs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("--features", type=Path)
    args = parser.parse_args()
    with threadpool_limits(1):
        listeners = Listeners(Features(args.features))
        for name in args.parts or parts:
            parts[name](listeners, args.jobs)


if __name__ == "__main__":
    main()

"""How many answers a labelling job needs with `gp`, beside Alcurio 0.2.0 and assembled pipelines.

python -m tests.benchmarks.savings [PART ...] [--jobs N] [--features FOLDER]

The parts are saving, margin, conditions, peers, rare and latency; by default, all. It needs the
`peers` extra, and CREMA-D, EmoDB and BanglaSER in ALCURIO_TEST_DATA or their features in FOLDER.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from sklearn.metrics import average_precision_score, balanced_accuracy_score
from threadpoolctl import threadpool_limits

from alcurio_gui.data.dataset import Labels
from alcurio_gui.data.preparation import Preparation
from alcurio_gui.data.task import labelling_task
from alcurio_gui.sampling.questions import Given
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup
from tests.benchmarks.samplers import show
from tests.benchmarks.savings_data import CORPORA, Features

# Version 0.2.0 with its defaults: some answers, and the balanced accuracy that they bought.
BASELINE = {"crema-d": (400, 50), "emodb": (200, 90), "banglaser": (400, 70)}
STOPS = 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 400
SHOWN = 10, 25, 50, 100, 200
PEERS = "skactiveml:margin", "skactiveml:Badge", "skactiveml:Falcun"


def job(task, seed, stops, audits=True, **settings):
    """A simulated person answers. Yields the run after each of some numbers of answers.

    From 30 answers on, every fifth question is an audit: it is drawn at random, and teaches too.
    """
    defaults = {"strategy": "curiosity-plus", "model": "gp", "start": "none", "budget": max(stops)}
    run, rng = Run(Setup.of(**defaults | settings, seed=seed), task), np.random.default_rng(seed)
    for answers in range(max(stops)):
        if audits and answers >= 30 and answers % 5 == 0:
            run.pose(Given(int(rng.choice(run.known().unlabelled)), "an audit"))
        run.tell(int(task.truth[run.ask().item]))
        if answers + 1 in stops:
            yield run


def quality(task, run):
    """On the unanswered clips, in %: balanced accuracy, and confidence less accuracy."""
    known = run.known()
    rest, truth = known.unlabelled, task.truth[known.unlabelled]
    decided = run.setup.policy.decisive(known.learner, known.weights, known.labels).argmax(axis=0)
    predicted = known.probabilities[rest]
    overconfidence = predicted.max(axis=1).mean() - (predicted.argmax(axis=1) == truth).mean()
    return 100 * balanced_accuracy_score(truth, decided[rest]), 100 * overconfidence


def curve(data, jobs, most=200, **settings):
    """The mean of `quality` over some jobs, by the number of answers."""
    task = labelling_task(data, Preparation(), ())
    stops = [n for n in STOPS if n <= most and n % settings.get("batch", 1) == 0]
    runs = (job(task, seed, stops, **settings) for seed in range(jobs))
    means = np.mean([[quality(task, run) for run in each] for each in runs], axis=0)
    return dict(zip(stops, means, strict=True))


def needed(points, target):
    """The answers from which a curve stays at a target or above: at least 10, or inf for never."""
    stops, scores = np.array([*points]), np.array([score for score, _ in points.values()])
    if not len(below := np.flatnonzero(scores < target)):
        return stops[0]
    around = slice(below[-1], below[-1] + 2)
    return np.interp(target, scores[around], stops[around], right=np.inf)


def report(title, curves):
    """A row for each corpus's curve, and the share of 0.2.0's answers that they need."""
    rows, shares = {}, []
    for corpus, points in zip(CORPORA, curves, strict=True):
        answers, target = BASELINE[corpus]
        shares.append(needed(points, target) / answers)
        cells = ["{:.1f} ({:+.0f})".format(*points[n]) if n in points else "" for n in SHOWN]
        rows[corpus] = [*cells, f"{shares[-1] * answers:.0f}"]
    show(f"{title}: {gmean(shares):.3f} of 0.2.0's answers", [*map(str, SHOWN), "Needed"], rows)


def saving(features, jobs):
    report("gp", [curve(features.dataset(corpus), jobs) for corpus in CORPORA])


def margin(features, jobs):
    curves = [curve(features.dataset(corpus), jobs, strategy=PEERS[0]) for corpus in CORPORA]
    report("gp with margin sampling", curves)


def conditions(features, jobs):
    for title, most, condition in (
        ("Classes with no telling names", 80, {"named": False}),
        ("Speakers known", 50, {"speakers": True}),
        ("Telephone band", 100, {"kind": "telephone"}),
        ("The encoder alone", 50, {"sets": ("whisper",)}),
        ("Built-in features alone", 100, {"sets": ("builtin",)}),
    ):
        report(title, [curve(features.dataset(c, **condition), jobs, most) for c in CORPORA])


def peers(features, jobs):
    """Without audits. The best C and strategy for each corpus are picked in hindsight."""

    def best(data, most):
        def tried(strategy, strength, batch):
            model = f"logistic:C={strength}"
            return curve(
                data, jobs, most, audits=False, strategy=strategy, model=model, batch=batch
            )

        def area(points):
            return np.mean([score for score, _ in points.values()])

        strength = max((0.003, 0.03, 0.3, 3), key=lambda each: area(tried("random", each, 50)))
        curves = [tried(strategy, strength, 5) for strategy in PEERS]
        return min(curves, key=lambda each: (needed(each, BASELINE[data.name][1]), -area(each)))

    report("The peer with our features", [best(features.dataset(c), 150) for c in CORPORA])
    last = (features.dataset(corpus, ("last",), "last") for corpus in CORPORA)
    report("The peer with the last layer", [best(data, BASELINE[data.name][0]) for data in last])


def rare(features, jobs):
    rows = {}
    for title, condition in (
        ("gp", {}),
        ("Classes with no telling names", {"named": False}),
        ("Built-in features alone", {"sets": ("builtin",)}),
    ):
        task, results = labelling_task(features.anger(**condition), Preparation(), ()), []
        for seed in range(jobs):
            known = next(job(task, seed, [100])).known()
            odds = known.weights[0] - known.weights[1]
            heard = (known.answers == 0).sum()
            results.append((average_precision_score(task.truth == 0, odds), heard))
        means, errors = np.mean(results, axis=0), np.std(results, axis=0, ddof=1) / jobs**0.5
        rows[title] = f"{means[0]:.3f} ± {errors[0]:.3f}", f"{means[1]:.1f} ± {errors[1]:.1f}"
    show("Anger at 8%, 100 answers", ["Average precision", "Angry clips heard"], rows)


def latency(features, _):
    """On 100,000 noisy copies of CREMA-D's clips, by 900 speakers."""
    small, rng = features.dataset("crema-d"), np.random.default_rng(0)
    rows, labels = np.arange(100_000) % len(small), small.labels["emotion"]
    values = rng.standard_normal((len(rows), small.features.shape[1]), np.float32)
    values *= 0.3 * small.features.std(axis=0)
    values += small.features[rows]
    ids = np.arange(len(rows)).astype(str).astype(object)
    labels = {"emotion": Labels(labels.classes, labels.codes[rows])}
    data = replace(small, ids=ids, features=values, labels=labels, speakers=ids[rows % 900])
    start = time.process_time()
    task = labelling_task(data, Preparation(), ())
    run = Run(Setup.of(strategy="curiosity-plus", model="gp", start="none", budget=3_000), task)
    run.ask()
    title, waits = f"Ready in {time.process_time() - start:.1f} s; ms at", {}
    for answers in (100, 450, 2_000):
        items = run.known().unlabelled[: answers - run.labels]
        run.record([Given(int(item), "") for item in items], task.truth[items].tolist())
        clock = []
        for _ in range(41):
            item = run.ask().item
            clock.append(1000 * time.process_time())
            run.tell(int(task.truth[item]))
        waits[f"{answers:,} answers"] = [f"{f(np.diff(clock)):.0f}" for f in (np.median, max)]
    show(title, ["Median", "Worst"], waits)


def main():
    parts = {part.__name__: part for part in (saving, margin, conditions, peers, rare, latency)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("--features", type=Path)
    args = parser.parse_args()
    if unknown := set(args.parts) - {*parts}:
        parser.error(f"there is no part called {unknown.pop()}")
    features = Features(args.features)
    with threadpool_limits(1):
        for name in args.parts or parts:
            parts[name](features, args.jobs)


if __name__ == "__main__":
    main()

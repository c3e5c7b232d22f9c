"""How many answers a labelling job needs with `gp`, beside Alcurio 0.2.0 and assembled pipelines.

python -m tests.benchmarks.savings [PART ...] [--jobs N] [--features FOLDER]

The parts are saving, margin, conditions, peers and rare; by default, all. It needs the
`peers` extra, and CREMA-D, EmoDB and BanglaSER in ALCURIO_TEST_DATA or their features in FOLDER.
"""

import numpy as np
from scipy.stats import gmean
from sklearn.metrics import balanced_accuracy_score

from tests.benchmarks.samplers import show
from tests.benchmarks.savings_data import CORPORA, run_parts
from tests.benchmarks.situations import job, plain

# Version 0.2.0 with its defaults: some answers, and the balanced accuracy that they bought.
BASELINE = {"crema-d": (400, 50), "emodb": (200, 90), "banglaser": (400, 70)}
STOPS = 10, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 400
AUDIT = 0.2
SHOWN = 10, 25, 50, 100, 200
PEERS = "skactiveml:margin", "skactiveml:Badge", "skactiveml:Falcun"


def quality(each):
    """On the unanswered clips, in %: balanced accuracy, and confidence less accuracy."""
    learner = each.learner
    known = learner.run.known()
    truth = np.array([learner.classes.index(each.truth[id]) for id in learner.dataset.ids])
    rest, truth = known.unlabelled, truth[known.unlabelled]
    decided = learner.setup.policy.decisive(known.learner, known.weights, known.labels)
    predicted = known.probabilities[rest]
    overconfidence = predicted.max(axis=1).mean() - (predicted.argmax(axis=1) == truth).mean()
    return 100 * balanced_accuracy_score(truth, decided.argmax(axis=0)[rest]), 100 * overconfidence


def curve(data, jobs, most=200, audit=AUDIT, **settings):
    """The mean of `quality` over some jobs, by the number of answers."""
    stops = [n for n in STOPS if n <= most and n % settings.get("batch", 1) == 0]
    runs = (plain(data, seed, stops, audit=audit, **settings) for seed in range(jobs))
    means = np.mean([[quality(each) for _, each in run] for run in runs], axis=0)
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
            return curve(data, jobs, most, audit=0, strategy=strategy, model=model, batch=batch)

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
        data, results = features.anger(**condition), []
        for seed in range(jobs):
            with job(data, seed, audit=AUDIT) as each:
                results.append(each.answer(100).finding())
        means, errors = np.mean(results, axis=0), np.std(results, axis=0, ddof=1) / jobs**0.5
        rows[title] = f"{means[0]:.3f} ± {errors[0]:.3f}", f"{means[1]:.1f} ± {errors[1]:.1f}"
    show("Anger at 8%, 100 answers", ["Average precision", "Angry clips heard"], rows)


def main():
    run_parts(__doc__, saving, margin, conditions, peers, rare)


if __name__ == "__main__":
    main()

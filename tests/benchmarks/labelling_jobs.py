"""Labelling jobs on CREMA-D from no labels, with the data's own labels as the person."""

import numpy as np
from alcurio_gui.labelling.labelling import recommended
from alcurio_gui.labelling.person import Person
from sklearn.metrics import average_precision_score

import alcurio_gui as alcurio
from alcurio_gui.labelling.assessment import assess
from alcurio_gui.learn.logspace import log_odds, probabilities
from tests.benchmarks.sampler_tasks import Problem

ANGER = Problem("crema-d", 0, 1, "builtin", rare="anger", clips=5_000)
EMOTIONS = Problem("crema-d", 0, 1, "builtin", clips=2_400)
CANDIDATES = [
    ("random", "logistic", 40),
    ("curiosity", "parzen", "all"),
    ("curiosity", "logistic", 40),
    ("uncertainty", "parzen", 40),
    ("uncertainty", "logistic", 20),
    ("uncertainty", "logistic", 40),
    ("uncertainty", "logistic", "all"),
    ("curiosity-plus", "logistic", 20),
    ("curiosity-plus", "logistic", 40),
    ("curiosity-plus", "logistic", "all"),
]


def job(data, stops, **settings):
    """Yields the job after each of some numbers of answers, audits included."""
    setup = recommended(alcurio.Setup(), data).updated(settings)
    labelling = Person(data).turn_to("", setup)
    for answers in range(1, max(stops) + 1):
        item = labelling.ask()
        labelling.tell(item, labelling.classes[labelling.task.truth[item]])
        if answers in stops:
            yield labelling


def score(labelling):
    """Average precision on the whole pool, of the rare class or else averaged over the classes."""
    truth, weights = labelling.task.truth, labelling.trial.run.known().weights
    labels = [1] if len(weights) == 2 else range(len(weights))
    return np.mean([average_precision_score(truth == c, log_odds(weights, c)) for c in labels])


def choose_default(repeats=20):
    print("Average precision after 50 and 100 answers (± standard error), and rare clips heard")
    for problem, times in ((ANGER, repeats), (EMOTIONS, repeats // 2)):
        data = problem.dataset()
        for strategy, model, components in CANDIDATES:
            settings = {"strategy": strategy, "model": model, "components": components}
            results = np.array(
                [
                    [
                        (score(each), list(each.said().values()).count(1))
                        for each in job(data, (50, 100), seed=seed, **settings)
                    ]
                    for seed in range(times)
                ]
            )
            means, errors = results.mean(axis=0), results.std(axis=0, ddof=1) / times**0.5
            scores = "  ".join(f"{means[k, 0]:.3f} ± {errors[k, 0]:.3f}" for k in (0, 1))
            found = f"{means[1, 1]:.0f}" * bool(problem.rare)
            print(f"{problem.name}: {strategy:15}{model:9}{components:>4}  {scores}  {found}")


def true_quality(labelling, label):
    """What the audit estimates: precision and recall on the items that the model was not taught."""
    untaught = labelling.trial.run.known().unlabelled
    flagged = probabilities(labelling.weights).argmax(axis=0)[untaught] == label
    members = labelling.task.truth[untaught] == label
    hits = (flagged & members).sum()
    return hits / max(flagged.sum(), 1), hits / max(members.sum(), 1)


def coverage(repeats=32, stops=(100, 200, 400)):
    print("95% intervals: how many were shown, how many of those held the truth, and their width")
    for problem, times in ((ANGER, repeats), (EMOTIONS, repeats // 4)):
        data, seen, advised = problem.dataset(), {}, dict.fromkeys(stops, 0)
        for seed in range(times):
            for stop, labelling in zip(stops, job(data, stops, seed=1_000 + seed), strict=True):
                assessment = assess(labelling)
                advised[stop] += assessment.may_stop
                for label, each in list(enumerate(assessment.classes))[bool(problem.rare) :]:
                    truths = true_quality(labelling, label)
                    for name, truth in zip(("precision", "recall"), truths, strict=True):
                        seen.setdefault((name, stop), []).append((getattr(each, name), truth))
        for (name, stop), cases in sorted(seen.items()):
            shown = [(i.low <= truth <= i.high, i.high - i.low) for i, truth in cases if i]
            held, width = np.sum(shown or [(0, 0)], axis=0)
            print(
                f"{problem.name}: {name:9} at {stop}: {len(shown)} of {len(cases)} shown, "
                f"{held:.0f} held, width {width / max(len(shown), 1):.2f}"
            )
        print(f"{problem.name}: of {times} jobs, advised to stop: {advised}")

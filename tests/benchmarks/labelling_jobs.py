"""Whole labelling jobs through `Project` with its defaults: the figures of docs/quality.md.

python -m tests.benchmarks.labelling_jobs [PART ...] [--jobs N] [--features FOLDER]

The parts are speed, length, saving, rare and coverage; by default, all. It needs CREMA-D,
EmoDB and BanglaSER in ALCURIO_TEST_DATA, or their features in FOLDER.
"""

import resource
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from alcurio_gui.data.dataset import Labels
from tests.benchmarks import situations
from tests.benchmarks.samplers import show
from tests.benchmarks.savings import BASELINE, STOPS, needed
from tests.benchmarks.savings_data import CORPORA, run_parts
from tests.benchmarks.situations import job

BUILTIN = ("builtin",)
FIRST_SEED = 100  # Most of the intervals' priors were set with seeds below it.


def recalls(truth, predicted):
    return {name: np.mean(predicted[truth == name] == name) for name in np.unique(truth)}


def decisions(each):
    """Balanced accuracy in %: as exported, always dividing by the shares, and never."""
    ids, truth, exported = each.unanswered()
    learner = each.learner
    known, rows = learner.run.known(), [learner.dataset.rows[id] for id in ids]
    always = learner.setup.policy.decisive(known.learner, known.weights, known.labels)
    others = (np.array(learner.classes)[w.argmax(axis=0)[rows]] for w in (always, known.weights))
    return [100 * np.mean([*recalls(truth, each).values()]) for each in (exported, *others)]


def curve(data, jobs, stops, **settings):
    """The mean `decisions` of some jobs, of shape (stops, 3)."""
    runs = (situations.plain(data, seed, stops, **settings) for seed in range(jobs))
    return np.mean([[decisions(each) for _, each in run] for run in runs], axis=0)


def saving(features, jobs):
    stops, shown, rows, shares = [n for n in STOPS if n <= 100], (25, 50, 100), {}, []
    for corpus in CORPORA:
        scores, (answers, target) = curve(features.dataset(corpus), jobs, stops), BASELINE[corpus]
        points = {n: (score, 0) for n, score in zip(stops, scores[:, 0], strict=True)}
        shares.append(needed(points, target) / answers)
        gains = (scores - scores[:, :1])[stops.index(25) :].mean(axis=0)
        rows[corpus] = [f"{points[n][0]:.1f}" for n in shown] + [f"{shares[-1] * answers:.0f}"]
        rows[corpus] += [f"{gain:+.1f}" for gain in gains[1:]]
    title = f"{np.exp(np.log(shares).mean()):.3f} of 0.2.0's answers"
    show(title, [*map(str, shown), "Needed", "Always dividing", "Never"], rows)


def rare(features, jobs):
    rows = {}
    for title, condition in (("The encoder", {}), ("Built-in features", {"sets": BUILTIN})):
        data, results = features.anger(**condition), []
        for seed in range(jobs):
            with job(data, seed) as each:
                results.append((*each.answer(100).finding(), *decisions(each)))
        means, errors = np.mean(results, axis=0), np.std(results, axis=0, ddof=1) / jobs**0.5
        rows[title] = [f"{m:.3g} ± {e:.2g}" for m, e in zip(means, errors, strict=True)]
    columns = ["Average precision", "Angry clips heard", "Exported", "Always dividing", "Never"]
    show("Anger at 8%, 100 answers", columns, rows)


def checks(each):
    """Each figure of the progress by name, with its interval and its true value."""
    progress, (_, truth, predicted) = each.project.progress(), each.unanswered()
    true_recalls = recalls(truth, predicted)
    yield "Balanced accuracy", progress.balanced_accuracy, np.mean([*true_recalls.values()])
    for name, _, precision, recall in progress.classes[: 1 if len(true_recalls) == 2 else None]:
        if precision:
            yield "Precision", precision, np.mean(truth[predicted == name] == name)
        if recall and name in true_recalls:
            yield "Recall", recall, true_recalls[name]


def coverage(features, jobs):
    telephone = features.dataset("banglaser", kind="telephone")
    cases = [(situations.plain, partial(features.dataset, corpus)) for corpus in CORPORA] + [
        (situations.faint, partial(features.dataset, "banglaser", BUILTIN)),
        (situations.find, features.anger),
        (situations.imports, features.anger),
        (situations.imports, partial(features.dataset, "banglaser", BUILTIN)),
        (situations.own_labels, partial(features.anger, BUILTIN)),
        (partial(situations.added, other=telephone), partial(features.dataset, "banglaser")),
    ]
    seen, forecasts = defaultdict(lambda: defaultdict(list)), []
    for situation, make in cases:
        data = make()
        for seed in range(FIRST_SEED, FIRST_SEED + jobs):
            for title, each in situation(data, seed):
                for name, (_, low, high), truth in checks(each):
                    seen[title][name].append((low <= truth <= high, high - low))
                if title == "100 answers":
                    promised, before = each.project.progress().forecast.gain, decisions(each)[0]
                elif title == "200 answers":
                    forecasts.append((100 * promised, decisions(each)[0] - before))

    def cell(results):
        held, widths = np.array(results).T
        return f"{held.sum():.0f} of {len(held)}, width {100 * widths.mean():.0f}"

    rows = {title: [*map(cell, figures.values())] for title, figures in seen.items()}
    show("95% intervals that held", ["Balanced accuracy", "Precision", "Recall"], rows)
    (promised, gained), miss = np.mean(forecasts, axis=0), np.abs(np.diff(forecasts)).mean()
    print(
        f"From 100 answers to 200: forecast {promised:.1f}, gained {gained:.1f}, off by {miss:.1f}"
    )


def crowd(small, items):
    """Noisy copies of some clips."""
    rows, labels = np.arange(items) % len(small), small.labels["emotion"]
    values = np.random.default_rng(0).standard_normal((items, small.features.shape[1]), np.float32)
    values *= 0.3 * small.features.std(axis=0)
    for start in range(0, items, len(small)):
        values[start : start + len(small)] += small.features[: items - start]
    ids = np.array([f"clip {row}" for row in range(items)], object)
    labels = {"emotion": Labels(labels.classes, labels.codes[rows])}
    return replace(small, ids=ids, features=values, labels=labels)


def timed(work, times=1):
    """Milliseconds of processor time for each call."""
    clock = [time.process_time()]
    for _ in range(times):
        work()
        clock.append(time.process_time())
    return 1000 * np.diff(clock)


def speed(features, _):
    """Processor time, on 100,000 items. Most of the answers are imported, to get there sooner."""

    def refit(known):
        fit = known.model.fit_items(known.features, known.labelled, known.answers, known.classes)
        fit.probabilities(fit.representation.sample)

    data, rows, start = crowd(features.dataset("crema-d"), 100_000), {}, time.process_time()
    with job(data, 0) as each:
        project = each.project
        project.ask()
        print(f"The first question comes after {time.process_time() - start:.1f} s.")
        for answers in (200, 2_000, 10_000):
            labels = project.labels
            new = [id for id in data.ids if id not in labels][: answers - len(labels)]
            importing = timed(lambda new=new: each.import_labels(new).project.ask())
            questions = timed(lambda: each.answer(1).project.ask(), 40)
            rows[f"{answers:,}"] = [
                f"{milliseconds:.0f}"
                for milliseconds in (
                    *np.percentile(questions, [50, 95]),
                    np.median(timed(partial(refit, each.learner.run.known()), 3)),
                    *timed(project.progress),
                    *timed(lambda: (project.undo(), project.ask())),
                    timed(lambda: each.answer(1).project.ask(), 2).max(),
                    *importing,
                    resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,
                )
            ]
    columns = ["Question", "95%", "Of it, the model", "Progress", "Undo", "Then", "Import", "MB"]
    show("Milliseconds at 100,000 items", columns, rows)


def length(features, _):
    """What the session and the file cost as answers pile up, with a strategy that costs nothing."""
    rows = {}
    with job(features.dataset("crema-d", BUILTIN), 0, strategy="random", audit=0) as each:
        for answers in (200, 2_000):
            each.answer(answers - len(each.project.labels))
            question = timed(lambda: each.answer(1), 40)
            undo = timed(lambda: (each.project.undo(), each.project.ask(), each.learner), 5)
            rows[f"{answers:,}"] = [f"{np.median(each):.1f}" for each in (question, undo)]
    show("Milliseconds without the model", ["Question", "Undo"], rows)


def main():
    run_parts(__doc__, speed, length, saving, rare, coverage)


if __name__ == "__main__":
    main()

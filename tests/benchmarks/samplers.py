"""Alcurio's samplers against scikit-activeml's: the labels that each needs, and the time.

python -m tests.benchmarks.samplers [PART ...] [--repeats N] [--again STRATEGY ...]

The parts are development, held-out, calls, defaults, options and latency; by default, all.
Needs the `peers` extra, and EmoDB and CREMA-D in ALCURIO_TEST_DATA.
Features and finished runs are kept in `samplers` in the cache folder, so after changing a
strategy name it with --again, and after changing anything else delete that folder.
"""

import argparse
import time

import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import alcurio_gui as alcurio
from alcurio_gui.sampling.peers import LEADING
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Tasks
from tests.benchmarks.sampler_curves import results
from tests.benchmarks.sampler_tasks import CALLS, DATA, DEVELOPMENT, HELD_OUT
from tests.problems import blobs

PLUS = "curiosity-plus"
PEERS = [f"skactiveml:{name}" for name in LEADING]
SPECS = ["random", "curiosity", PLUS, *PEERS]
COMMON = {"model": "logistic", "components": 40}
HALVES = {"development": DEVELOPMENT, "held-out": HELD_OUT}
RESAMPLES = 1_000


def setups_for(problem, specs, **changes):
    values = COMMON | {"budget": problem.budget, "batch": problem.batch} | changes
    return [Setup.of(strategy=spec, **values) for spec in specs]


def show(title, columns, rows):
    """Print a Markdown table."""
    heading = [title, *(column.removeprefix("skactiveml:") for column in columns)]
    lines = [heading, ["---"] * len(heading), *([name, *row] for name, row in rows.items())]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)


def each(form, numbers):
    return [format(number, form) for number in numbers]


def gain(result, random):
    """The paired difference in area, in thousandths of AUC, with its 95% interval."""
    mean, low, _ = 1000 * np.array(result.gain_over(random))
    return f"{mean:+.1f} ± {mean - low:.1f}"


def shares(curves, repeats=slice(None)):
    """(tasks, strategies): the labels needed to reach random's final score, over random's own."""
    needs = np.array(
        [
            [result.labels_to_reach(task[0].aucs[repeats, -1].mean(), repeats) for result in task]
            for task in curves
        ]
    )
    return needs / needs[:, :1]


def against_best_peer(means):
    return means[SPECS.index(PLUS)] / means[-len(PEERS) :].min()


def compare(halves, how):
    curves = {
        problem: results(problem.dataset(), setups_for(problem, SPECS), **how)
        for half in halves
        for problem in HALVES[half]
    }
    needs = zip(curves, shares(curves.values()), strict=True)
    show("Labels, over random's", SPECS[1:], {p.name: each(".2f", n[1:]) for p, n in needs})
    gains = {p.name: [gain(r, random) for r in rest] for p, (random, *rest) in curves.items()}
    show("Area gained, AUC × 1,000", SPECS[1:], gains)
    times = {p.name: [1000 * np.median(r.seconds) for r in task] for p, task in curves.items()}
    show("A whole run, ms", SPECS, {name: each(".0f", row) for name, row in times.items()})

    groups = {half: HALVES[half] for half in halves} | ({"both": curves} if halves[1:] else {})
    draws = np.random.default_rng(0).integers(how["repeats"], size=(RESAMPLES, how["repeats"]))
    rows = {}
    for name, problems in groups.items():
        for kind, chosen in (("speech", [p for p in problems if p.features]), ("all", problems)):
            tasks = [curves[problem] for problem in chosen]
            means, again = gmean(shares(tasks)), [gmean(shares(tasks, draw)) for draw in draws]
            cells = each(".2f", [*means[1:], against_best_peer(means)])
            resampled = [(m[SPECS.index(PLUS)], against_best_peer(m)) for m in again]
            limits = np.percentile(resampled, [2.5, 97.5], axis=0).T
            for place, (low, high) in zip((SPECS.index(PLUS) - 1, -1), limits, strict=True):
                cells[place] += f" ({low:.2f}–{high:.2f})"
            rows[f"{name}, {kind}"] = cells
    show("Geometric mean", [*SPECS[1:], f"{PLUS} ÷ best peer"], rows)


def calls(how):
    """A labelling job: one question at a time, from no labels."""
    specs, positions = ["random", "curiosity", PLUS, *PEERS[:3]], [5, 10, 20, 50, 100]
    curves = results(CALLS.dataset(), setups_for(CALLS, specs, start="none"), **how)
    rows = {
        spec: [
            *each(".3f", np.interp(positions, result.labels, result.aucs.mean(axis=0))),
            gain(result, curves[0]),
            f"{1000 * np.median(result.seconds):.0f}",
        ]
        for spec, result in zip(specs, curves, strict=True)
    }
    show("AUC at", [*map(str, positions), "Area gained", "ms"], rows)


def defaults(how):
    """Models and preparations under curiosity-plus. Being a choice, it reads no held-out task."""
    choices = {f"logistic, components={n}": {"components": n} for n in (20, 40, 80, "all")}
    choices |= {"logistic:C=0.25, components=40": {"model": "logistic:C=0.25"}}
    choices |= {"parzen, components=40": {"model": "parzen"}}
    choices |= {"logistic, components=40, per_speaker": {"per_speaker": True}}
    problems = [CALLS, *(problem for problem in DEVELOPMENT if problem.features)]
    rows = {name: [] for name in choices}
    for problem in problems:
        dataset, start = problem.dataset(), "none" if problem is CALLS else "per-class"
        for name, changes in choices.items():
            [result] = results(dataset, setups_for(problem, [PLUS], start=start, **changes), **how)
            rows[name].append(f"{result.areas.mean():.3f} / {result.aucs[:, -1].mean():.3f}")
    show("Mean / final AUC", [problem.name for problem in problems], rows)


def options(how):
    """What alpha=auto and cut=modl buy under the paper's Parzen window."""
    changes = ["", ":alpha=auto", ":cut=modl", ":alpha=auto,cut=modl"]
    specs = ["random", *(f"curiosity{change}" for change in changes), PLUS]
    shapes = ("sine", "noisy", "moons", "checkerboard", "rare", "three")
    cases = {f"toy:shape={shape}": (f"toy:shape={shape},test=5000", {}) for shape in shapes}
    speech = {"budget": 500, "batch": 10, "sigma": 0.49}
    cases["crema-anger.csv"] = DATA / "crema-anger.csv", speech
    rows = {}
    for name, (data, values) in cases.items():
        setups = [Setup.of(strategy=spec, **values) for spec in specs]
        random, *rest = results(alcurio.load(data), setups, **how)
        rows[name] = [gain(result, random) for result in rest]
    show("Area gained, AUC × 1,000", specs[1:], rows)


def latency(_):
    """From one answer to the next question of curiosity-plus, over the first 300."""
    rows = {}
    sizes = [(7_442, 40, 2), (7_442, 40, 6), (7_442, 201, 6), (100_000, 40, 2), (100_000, 40, 6)]
    for items, features, classes in sizes:
        tasks = Tasks(blobs(items * 3 // 2, features, classes))
        row = rows[f"{items:,} × {features}, {classes} classes"] = []
        for model in ("logistic", "parzen"):
            setup = Setup.of(strategy=PLUS, model=model, start="none", budget=300)
            run, truth, clock = Run(setup, tasks(setup)), tasks(setup).truth, [time.process_time()]
            while question := run.ask():
                clock.append(time.process_time())
                run.tell(int(truth[question.item]))
            first, *waits = 1000 * np.diff(clock)
            row.append(f"{first:.0f} / {np.median(waits):.1f} / {max(waits):.0f}")
    show("ms: first / median / worst other", ["logistic", "parzen"], rows)


def main():
    others = {part.__name__: part for part in (calls, defaults, options, latency)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--again", nargs="+", default=(), metavar="STRATEGY")
    args = parser.parse_args()
    parts, how = args.parts or [*HALVES, *others], {"repeats": args.repeats, "again": args.again}
    if unknown := set(parts) - {*HALVES, *others}:
        parser.error(f"there is no part called {unknown.pop()}")
    with threadpool_limits(1):
        if halves := [half for half in HALVES if half in parts]:
            compare(halves, how)
        for name in filter(others.__contains__, parts):
            others[name](how)


if __name__ == "__main__":
    main()

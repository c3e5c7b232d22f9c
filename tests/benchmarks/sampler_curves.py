"""Learning curves over paired repeats, kept on disk, and the measures that are read off them."""

import hashlib
import time
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from alcurio_gui.paths import cache_folder
from alcurio_gui.sampling.simulation import Simulation, Tasks
from alcurio_gui.studies.statistics import confidence

RANDOM_DRAWS = 4  # Random sampling sets the target, so it is run this often on each split.


class Result(NamedTuple):
    labels: np.ndarray  # (positions,)
    aucs: np.ndarray  # (repeats, positions)
    seconds: np.ndarray  # (repeats,) of processor time

    @property
    def areas(self):
        return np.trapezoid(self.aucs, self.labels) / np.ptp(self.labels)

    def labels_to_reach(self, target, repeats=slice(None)):
        """Where the mean curve first gets there, between batches too. Never is the budget."""
        mean = self.aucs[repeats].mean(axis=0)
        if not len(reached := np.flatnonzero(mean >= target)):
            return self.labels[-1]
        around = slice(max(reached[0] - 1, 0), reached[0] + 1)
        return np.interp(target, mean[around], self.labels[around])

    def gain_over(self, other):
        """The paired difference in area, with its 95% interval."""
        return confidence(self.areas - other.areas)


def results(dataset, setups, repeats, again=()):
    """Each set-up's curves. A run is read from disk, unless its strategy is named in `again`."""
    tasks, runs = Tasks(dataset), [[] for _ in setups]
    data = dataset.name, hashlib.sha256(dataset.features.tobytes()).hexdigest()
    for repeat in tqdm(range(repeats), dataset.name, leave=False, disable=None):
        for setup, its_runs in zip(setups, runs, strict=True):
            setup = setup.but(repeat=repeat)
            name = hashlib.sha256(f"{data} {setup.flat()}".encode()).hexdigest()[:24]
            path = cache_folder() / "samplers" / "runs" / f"{name}.npz"
            if setup.policy.strategy.name in again or not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                np.savez(draft := path.with_suffix(".draft.npz"), **_run(setup, tasks(setup)))
                draft.replace(path)
            with np.load(path) as saved:
                its_runs.append((saved["labels"], saved["aucs"], saved["seconds"]))
    return [
        Result(labels[0], np.array(aucs), np.array(seconds))
        for labels, aucs, seconds in (zip(*each, strict=True) for each in runs)
    ]


def _run(setup, task):
    draws = RANDOM_DRAWS if setup.policy.strategy.name == "random" else 1
    began = time.process_time()
    simulations = [Simulation(setup.but(seed=seed), task).finish() for seed in range(draws)]
    seconds = (time.process_time() - began) / draws
    # A peer may leave a batch short, so all curves are read at the same positions.
    labels = np.r_[simulations[0].positions[0] : setup.budget : setup.policy.batch, setup.budget]
    aucs = np.mean(
        [np.interp(labels, simulation.positions, simulation.aucs) for simulation in simulations],
        axis=0,
    )
    return {"labels": labels, "aucs": aucs, "seconds": seconds}

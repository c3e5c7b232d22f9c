"""Alcurio's samplers against scikit-activeml's: the labels that each needs.

python -m tests.benchmarks.samplers [development] [held-out] [--repeats N] [--again NAME ...]

Needs the `peers` and `embeddings` extras, and EmoDB and CREMA-D in ALCURIO_TEST_DATA.
"""

from alcurio_gui.sampling.peers import LEADING
from alcurio_gui.sampling.setup import Setup

PEERS = [f"skactiveml:{name}" for name in LEADING]
COMMON = {"model": "logistic", "components": 40}
REPEATS = 50


def setups_for(problem, specs, **changes):
    values = COMMON | {"budget": problem.budget, "batch": problem.batch} | changes
    return [Setup.of(strategy=spec, **values) for spec in specs]

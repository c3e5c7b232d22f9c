"""When and where to cut, with no setting: MODL (Boullé 2006), for one cut at a time.

A zone's labels are described in as few bits as possible, either whole or as a cut and two sides.
The cut has to pay for saying where it is, so labels that are only noise are seldom cut.
"""

import math
from collections.abc import Iterator

import numpy as np

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.sampling.cuts import Profile, Survey, gaps

DESCRIPTION_LENGTH = "description length"


def survey(labelled: Floats, answers: Ints, classes: int) -> Survey:
    """The bits that each cut between two of the `labelled` (items, features) would take."""
    size, features = labelled.shape
    log_factorial = np.log2(np.arange(size + classes).clip(1)).cumsum()
    totals = np.bincount(answers, minlength=classes)

    def bits(counts: Ints) -> Floats:
        """To say how many labels each class has (first axis), and then which item has which."""
        ways = log_factorial[counts.sum(axis=0) + classes - 1] - log_factorial[classes - 1]
        return ways - log_factorial[counts].sum(axis=0)  # type: ignore[no-any-return]

    def profiles() -> Iterator[Profile]:
        position = math.log2(features * (size + 1))
        for _, order, below, above in gaps(labelled):
            left = (answers[order[:, :-1]] == np.arange(classes)[:, None, None]).cumsum(axis=2)
            lengths = position + bits(left) + bits(totals[:, None, None] - left)
            yield Profile(below, above, lengths, below < above)

    return Survey(DESCRIPTION_LENGTH, float(bits(totals)), profiles())

"""The groups of items that every split keeps on one side.

Items are tied when they share a speaker, a dialogue, a recording or their exact content. A group
is all the items that a chain of ties joins.
"""

import enum
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alcurio_gui.arrays import Bools, Floats, Ints, Texts
from alcurio_gui.data.copies import NONE

TEST_SHARE = 0.3  # As in Bondu & Lemaire's emotion experiment.

_LARGEST_CHAIN = 0.9  # of the items. A group that chains have made larger leaves too few to test.
_LEAST_SCORED = 0.15  # of the test items
_STRETCHES = 10


class Tie(enum.StrEnum):
    SPEAKER = "speakers"
    DIALOGUE = "dialogues"
    RECORDING = "recordings"
    COPY = "exact copies"


Ties = Mapping[Tie, Ints]  # each (items,): a number from 0 that tied items share, or NONE


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups of one data set, and what becomes of the ties that they cannot hold."""

    codes: Ints  # (items,) each item's group, from 0
    ties: Ties
    kept: tuple[Tie, ...]  # These never cross a group's border.
    guarded: tuple[Tie, ...] = ()  # These do, so a test item tied to the pool is not scored.
    are_stretches: bool = False  # of time, where there are too few recordings to hold one out

    @property
    def count(self) -> int:
        return int(self.codes.max(initial=NONE)) + 1

    def unscored(self, test: Bools, seen: Bools) -> Bools:
        """The test items that have a guarded tie to an item that the model may have seen."""
        tied = np.zeros(len(test), dtype=bool)
        for tie in self.guarded:
            tied |= tied_to(self.ties[tie], seen)
        return test & tied

    @property
    def words(self) -> str:
        """What a split of these groups keeps apart, and what it does not."""
        kept = [*(["stretches of time"] if self.are_stretches else []), *self.kept]
        parts = [f"{in_a_list(kept)} kept apart" if kept else "split by item"]
        if self.guarded:
            shares = " or ".join(self.guarded)
            parts.append(f"a test item is scored only if it shares no {shares} with training")
        if mixed := [tie for tie in self.ties if tie not in (*self.kept, *self.guarded)]:
            names = ("voices" if tie is Tie.SPEAKER else tie for tie in mixed)
            parts.append(f"the same {in_a_list(names)} are on both sides")
        if Tie.SPEAKER not in mixed:
            parts += about_unknown_voices(self.ties)
        return "; ".join(parts)


def grouped(ties: Ties, items: int, starts: Floats | None = None, fewest: int = 2) -> Groups:
    """The groups that hold as many kinds of tie as leaves at least `fewest` groups.

    Chains can join everything, as when one agent is in every call. Then some ties are guarded
    instead. Only where that leaves too little to score are they on both sides.
    """
    loose = []
    for groups in _with_ever_fewer_ties(ties, items):
        if groups.count < fewest or _is_one_chain(groups):
            continue
        if len(groups.kept) == len(ties) or _leaves_enough(groups):
            return groups
        loose.append(groups)
    if loose := [groups for groups in loose if set(groups.kept) - {Tie.COPY}]:
        # Of crossed ties, such as two roles in many calls, the one with more values says more.
        best = max(loose, key=lambda groups: (len(groups.kept), groups.count))
        return replace(best, guarded=(Tie.COPY,) if Tie.COPY in best.guarded else ())
    only_copies = tuple(tie for tie in ties if tie is Tie.COPY)
    if places := [ties[tie] for tie in (Tie.RECORDING, Tie.DIALOGUE) if tie in ties]:
        is_timed = starts is not None and Tie.RECORDING in ties
        order = np.lexsort([np.asarray(starts) if is_timed else np.arange(items), *places])
        stretches = order.argsort() * min(_STRETCHES, items) // items
        return Groups(stretches, ties, (), only_copies, are_stretches=True)
    return Groups(_components([ties[tie] for tie in only_copies], items), ties, only_copies)


def shared(names: Texts) -> Ints:
    """(items,) a number for each name, in the order in which they appear, and NONE for ""."""
    places = {name: place for place, name in enumerate(filter(None, dict.fromkeys(names)))}
    return np.fromiter((places.get(name, NONE) for name in names), np.intp, len(names))


def tied_to(codes: Ints, others: Bools) -> Bools:
    """The items that share a number with one of the `others`."""
    present = np.zeros(codes.max() + 2, dtype=bool)
    present[codes[others]] = True
    present[NONE] = False
    return present[codes]


def about_unknown_voices(ties: Ties) -> list[str]:
    """A warning, if the speaker of any item is unknown."""
    if Tie.SPEAKER not in ties:
        return ["speakers unknown, so voices may be on both sides"]
    if unknown := int((ties[Tie.SPEAKER] == NONE).sum()):
        items = "1 item has" if unknown == 1 else f"{unknown:,} items have"
        return [f"{items} no speaker, so voices may be on both sides"]
    return []


def in_a_list(names: Iterable[str]) -> str:
    """Names in a sentence: a, b and c."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else str(last)


def _with_ever_fewer_ties(ties: Ties, items: int) -> Iterator[Groups]:
    """The groups with all the ties kept, and then with more and more of them only guarded."""
    given_up = (
        (),
        (Tie.COPY,),
        (Tie.SPEAKER,),
        (Tie.SPEAKER, Tie.COPY),
        (Tie.DIALOGUE,),
        (Tie.RECORDING,),
        (Tie.DIALOGUE, Tie.RECORDING),
        (Tie.SPEAKER, Tie.DIALOGUE),
        (Tie.DIALOGUE, Tie.RECORDING, Tie.COPY),
    )
    for kept in dict.fromkeys(tuple(t for t in ties if t not in each) for each in given_up):
        if len(kept) == len(ties) or set(kept) - {Tie.COPY}:
            guarded = tuple(tie for tie in ties if tie not in kept)
            yield Groups(_components([ties[tie] for tie in kept], items), ties, kept, guarded)


def _components(ties: Sequence[Ints], items: int) -> Ints:
    """The connected components, numbered in the order of the first kind of tie."""
    codes = ties[0].copy() if ties else np.full(items, NONE)
    alone = codes == NONE
    codes[alone] = codes.max(initial=NONE) + 1 + np.arange(alone.sum())
    for tie in ties[1:]:
        if _is_within(tie, codes):  # As a rule it is, and SciPy takes a while to import.
            continue
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        # A graph of the groups so far and this tie's values, with an edge for each tied item.
        tied, count = tie != NONE, codes.max() + 1
        edges, nodes = (codes[tied], count + tie[tied]), count + tie.max() + 1
        graph = coo_array((np.ones(tied.sum(), dtype=bool), edges), shape=(nodes, nodes))
        codes = connected_components(graph, directed=False)[1][codes].astype(np.intp)
    return codes


def _is_within(tie: Ints, groups: Ints) -> bool:
    """Whether tied items are always in one group already."""
    tied = tie != NONE
    group_of = np.zeros(tie.max(initial=NONE) + 1, dtype=np.intp)
    group_of[tie[tied]] = groups[tied]
    return bool((group_of[tie[tied]] == groups[tied]).all())


def _is_one_chain(groups: Groups) -> bool:
    """Whether nearly all items are in one group, though no one speaker or dialogue has them."""
    largest = np.bincount(groups.codes).max()
    own = [np.bincount(groups.ties[tie] + 1)[1:].max() for tie in groups.kept]
    return len(own) > 1 and largest > max(_LARGEST_CHAIN * len(groups.codes), 1.1 * max(own))


def _leaves_enough(groups: Groups) -> bool:
    """Whether, in a few trial splits, the guarded ties leave enough test items to score."""
    rng = np.random.default_rng(0)
    tests = [whole_groups(groups, rng) for _ in range(5)]
    shares = [1 - groups.unscored(test, ~test).sum() / test.sum() for test in tests]
    return bool(np.median(shares) >= _LEAST_SCORED)


def whole_groups(groups: Groups, rng: np.random.Generator) -> Bools:
    """(items,) the test side of a split that takes a share of the groups, whatever their sizes."""
    count = groups.count
    return np.asarray(rng.permutation(count) < max(round(TEST_SHARE * count), 1))[groups.codes]

"""What the log says of a query about a class: why it was chosen, and the cuts made before it.

Explore shows this history. Labelling takes only the cuts from it, and goes on without them.
"""

import heapq
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Document, How
from alcurio_gui.labelling.question import Query
from alcurio_gui.sampling.cuts import Place
from alcurio_gui.sampling.draws import score
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.picks import FromZone, Pick
from alcurio_gui.sampling.setup import Policy
from alcurio_gui.sampling.strategy import ZoneStrategy

CHOSEN = (How.ASKED, How.AUDITED)  # the queries whose items Alcurio chose

_MOST_SCORES = 16  # To log every zone's would take room by the square of the answers.
_REASONS = {kind.__name__: kind for kind in get_args(Pick)}
_UNREADABLE = (AlcurioError, AttributeError, LookupError, TypeError, ValueError)


class MadeCut(NamedTuple):
    labels: int  # how many there were at the time
    zone: int
    place: Place


@dataclass(frozen=True)
class BestScores:
    """What the log has of many zones' scores: their number, and the highest by their places."""

    zones: int
    best: dict[int, float]


@dataclass(frozen=True, eq=False)
class _FilledScores(Sequence[float]):
    """Every zone's score. One that is not logged is worked out again when it is read."""

    logged: BestScores
    known: Known
    strategy: ZoneStrategy

    def __len__(self) -> int:
        return self.logged.zones

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __getitem__(self, place: Any) -> Any:
        best, known = self.logged.best, self.known
        if place in best:
            return best[place]
        assert known.partition
        again = score(self.strategy.terms, known, known.partition.zones.row[place], 0)
        return min(again, *best.values())  # It was no higher, even if an answer has changed since.


def space_of(dataset: Dataset, settings: Mapping[str, Any]) -> str:
    """A checksum of the items and axes that zones are cut in. Cuts made in others do not apply."""
    axes = [settings.get(name) for name in ("per_speaker", "components", "plane")]
    with np.errstate(over="ignore"):
        sample = dataset.features[:: len(dataset) // 50 + 1].astype("<f4", order="C").tobytes()
    facts = json.dumps([len(dataset), dataset.feature_names, axes]).encode()
    return f"{zlib.crc32(facts + sample):08x}"


def reason_document(
    reason: Pick, policy: Policy, space: str, cuts: list[MadeCut], logged: int
) -> Document:
    """A query's `why`, for JSON. It leaves out the first `logged` cuts, which the log has."""
    fields = {k: _logged(v) if k == "scores" else v for k, v in reason._asdict().items()}
    return {
        "reason": [type(reason).__name__, fields],
        "policy": json.dumps(policy.flat(every=True)),
        "space": space,
        "cuts": [logged, cuts[logged:]],
    }


def cuts_in(log: Iterable[Query], space: str) -> list[MadeCut]:
    """The cuts that made the latest zones in a space, as far as the log can be read."""
    cuts: list[MadeCut] = []
    with suppress(*_UNREADABLE):
        for why in (query.why for query in log if query.why and query.why["space"] == space):
            kept, new = why["cuts"]
            if kept > len(cuts):
                break
            cuts[kept:] = [MadeCut(labels, zone, Place(*place)) for labels, zone, place in new]
    return cuts


def pool_sizes(log: Iterable[Query]) -> dict[str, int]:
    """By the id of each item that was asked, how many there were then; 0 if that is not logged."""
    sizes = {}
    for query in (each for each in log if each.how in CHOSEN):
        size = query.why.get("items") if isinstance(query.why, dict) else None
        sizes[query.items[0]] = size if isinstance(size, int) else 0
    return sizes


def read_reason(why: Any, space: str) -> tuple[Pick, Policy] | None:
    """What a query's `why` holds; None if it is about other items, or needs a plugin."""
    with suppress(*_UNREADABLE):
        kind, fields = why["reason"]
        if why["space"] == space:
            if isinstance(few := fields.get("scores"), dict):
                fields = fields | {"scores": BestScores(few["zones"], dict(few["best"]))}
            reason = _REASONS[kind](**{name: _frozen(value) for name, value in fields.items()})
            return reason, Policy().updated(json.loads(why["policy"]))
    return None


def in_zones(reason: FromZone, known: Known, policy: Policy) -> FromZone | None:
    """A logged reason with a score for each of the zones; None if it was about other zones."""
    zones, scores = known.partition.zones if known.partition else (), reason.scores
    if isinstance(scores, BestScores) and isinstance(policy.strategy, ZoneStrategy):
        reason = reason._replace(scores=_FilledScores(scores, known, policy.strategy))
    return reason if reason.zone in zones and len(zones) == len(reason.scores) else None


def _logged(scores: Sequence[float]) -> tuple[float, ...] | Document:
    if len(scores) <= _MOST_SCORES:
        return tuple(scores)
    best = heapq.nlargest(_MOST_SCORES, enumerate(scores), key=lambda each: each[1])
    return {"zones": len(scores), "best": best}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

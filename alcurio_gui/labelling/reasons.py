"""What the log says of a query about a class: why it was chosen, and the cuts made before it.

Explore shows this history. Labelling takes only the cuts from it, and goes on without them.
"""

import json
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Document, How
from alcurio_gui.labelling.question import Query
from alcurio_gui.sampling.cuts import Place
from alcurio_gui.sampling.picks import Pick
from alcurio_gui.sampling.setup import Policy

CHOSEN = (How.ASKED, How.AUDITED)  # the queries whose items Alcurio chose

_REASONS = {kind.__name__: kind for kind in get_args(Pick)}
_UNREADABLE = (AlcurioError, AttributeError, LookupError, TypeError, ValueError)


class MadeCut(NamedTuple):
    labels: int  # how many there were at the time
    zone: int
    place: Place


def space_of(dataset: Dataset, settings: Mapping[str, Any]) -> str:
    """A checksum of the items and axes that zones are cut in. Cuts made in others do not apply."""
    axes = [settings.get(name) for name in ("per_speaker", "components", "plane")]
    sample = dataset.features[:: len(dataset) // 50 + 1].astype("<f4", order="C").tobytes()
    facts = json.dumps([len(dataset), dataset.feature_names, axes]).encode()
    return f"{zlib.crc32(facts + sample):08x}"


def reason_document(
    reason: Pick, policy: Policy, space: str, cuts: list[MadeCut], logged: int
) -> Document:
    """A query's `why`, for JSON. It leaves out the first `logged` cuts, which the log has."""
    fields = {k: tuple(v) if k == "scores" else v for k, v in reason._asdict().items()}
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
            reason = _REASONS[kind](**{name: _frozen(value) for name, value in fields.items()})
            return reason, Policy().updated(json.loads(why["policy"]))
    return None


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value

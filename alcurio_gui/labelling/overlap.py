"""The questions that are asked for the team's sake: shared items, and items asked twice."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from alcurio_gui.labelling.annotations import How, Items
from alcurio_gui.labelling.annotator import Annotator
from alcurio_gui.labelling.question import Query, Question
from alcurio_gui.settings import Settings, setting

_GAP = 8  # answers between an item's two hearings, at the least


@dataclass(frozen=True)
class Sharing(Settings):
    """How a team shares its work."""

    overlap: float = setting(
        0.2,
        "The share of each person's questions that colleagues get too, to measure agreement.",
        low=0,
        high=1,
    )
    repeats: float = setting(
        0.0,
        "The share of questions that are asked a second time, to compare people with themselves.",
        low=0,
        high=0.5,
    )


class Share(NamedTuple):
    """One annotator's share of the work, as the file that was handed to them states it."""

    annotator: str = ""
    common: Sequence[str] = ()  # the items that everyone was handed, in the order of asking
    answers: int = 0  # after which the annotator is done; 0 is no limit
    withheld: Sequence[str] = ()  # the items that are colleagues' to answer


def team_query(
    me: Annotator, question: Question, log: Sequence[Query], sharing: Sharing, share: Share
) -> Query | None:
    """A query for the team's sake, if one is due after those in the annotator's `log`.

    Everyone goes through the common items in one order, so the overlap holds wherever each stops.
    """
    is_repeat_due = int((len(log) + 1) * sharing.repeats) > int(len(log) * sharing.repeats)
    if is_repeat_due and (query := _repeat(me, question)):
        return query
    if not me.is_named:
        return None
    asked = sum(query.how is not How.REPEATED for query in log)
    before, due = (math.ceil(count * sharing.overlap - 1e-9) for count in (asked, asked + 1))
    if share.common:
        size = len(question.item_columns)
        common = (tuple(share.common[k * size : (k + 1) * size]) for k in range(due))
        whole = (items for items in common if len(items) == size)
        return next((Query(items) for items in whole if me.is_open(question.key, items)), None)
    return _second_opinion(me, question) if due > before else None


def common_to_come(me: Annotator, question: Question, share: Share) -> set[str]:
    """The common items without an answer. A learner that chose them would raise the overlap."""
    if question.is_about_pairs:
        return set()
    answers = me.ledger.answers[question.key]
    return {id for id in share.common if not answers.get((id,))}


def leftovers(me: Annotator, question: Question, ids: Iterable[str], share: Share) -> list[Query]:
    """Once the learner has no item left, the next that lacks this annotator's answer."""
    answers, common = me.ledger.answers[question.key], common_to_come(me, question, share)
    if not all(answers.get((id,)) or id in me.ledger.closed or id in common for id in ids):
        return []
    rest = (Query((id,)) for id in share.common if id in common and me.is_open(question.key, (id,)))
    query = next(rest, None) or _second_opinion(me, question)
    return [query] if query else []


def _second_opinion(me: Annotator, question: Question) -> Query | None:
    """An item that only colleagues have answered, the fewer the better, whatever they said."""
    votes = me.ledger.answers[question.key].votes
    unheard = (items for items in votes if votes[items].keys().isdisjoint(("", me.name)))
    theirs = sorted(unheard, key=lambda items: (len(votes[items]), _shuffled(items)))
    return next((Query(items) for items in theirs if me.is_open(question.key, items)), None)


def _repeat(me: Annotator, question: Question) -> Query | None:
    """One of their earlier items, to be asked a second time."""
    earlier = (vote.items for vote in me.visible(question.key)[:-_GAP])
    fresh = (items for items in earlier if me.may_repeat(question.key, items))
    items = min(fresh, key=_shuffled, default=None)
    return Query(items, How.REPEATED) if items else None


def _shuffled(items: Items) -> bytes:
    """A key for an order that looks random, and is the same for everyone."""
    return hashlib.sha1(" ".join(items).encode(), usedforsecurity=False).digest()

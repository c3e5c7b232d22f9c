"""The queries that were put to one annotator, and those of them that await an answer."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from alcurio_gui.labelling.annotations import Document, How
from alcurio_gui.labelling.annotator import Annotator
from alcurio_gui.labelling.question import Query

_NEEDING_ANSWERS = (How.ASKED, How.AUDITED, How.REPEATED)


class QueryLog:
    """`asked` and `waiting` are by the question's key, oldest first."""

    def __init__(self, entries: Mapping[str, Document], me: Annotator) -> None:
        """`entries` are the whole team's, by id. No answer rests on one, so one that cannot be read
        is left out."""
        self.asked: dict[str, list[Query]] = defaultdict(list)
        for id, entry in sorted(entries.items()):
            with suppress(KeyError, TypeError, ValueError):
                (items, how, weight, why), key = entry["query"], entry["question"]
                query = Query(tuple(items), How(how), weight, why)
                if _was_put_to(me, me.ledger.signer(id, entry["annotator"]), key, query):
                    self.asked[key].append(query)
        self.reopen(me)

    def add(self, key: str, query: Query) -> None:
        self.asked[key].append(query)
        if self._awaits(key, query):
            self.waiting[key].append(query)

    def reopen(self, me: Annotator) -> None:
        """Go through all the queries with a new ledger. One whose answer was undone waits again."""
        self._me = me
        self.waiting: dict[str, list[Query]] = defaultdict(list, self.asked)
        self.drop_answered()

    def drop_answered(self) -> None:
        for key, queries in self.waiting.items():
            self.waiting[key] = [query for query in queries if self._awaits(key, query)]

    def _awaits(self, key: str, query: Query) -> bool:
        if query.how not in _NEEDING_ANSWERS or key not in self._me.ledger.answers:
            return False
        may_answer = self._me.may_repeat if query.how is How.REPEATED else self._me.is_open
        return may_answer(key, query.items)


def _was_put_to(me: Annotator, signer: str, key: str, query: Query) -> bool:
    """A query of format 1 is not signed. It is this annotator's unless a colleague answered it."""
    if signer or not me.is_named:
        return signer in ("", me.name)
    voters = me.ledger.answers[key].votes_on(query.items)
    return not voters or me.name in voters

"""Several questions on one listen: each item is asked all of them in turn.

The first of them has the part `together`, which holds the keys of them all in order.
"""

from collections.abc import Callable, Mapping, Sequence

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Edit, How, Skip
from alcurio_gui.labelling.question import Query, Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import listing

ALL = "all"  # the table that has every question

_PART = "together"


def single_questions(session: Session) -> list[Question]:
    """Those that are asked of one item at a time, in the order in which they were made."""
    return [each for each in session.questions.values() if not each.is_about_pairs]


def named(session: Session, name: str, among: Sequence[Question] = ()) -> Question:
    """The question of a name or a key. Of several, the one in `among` or the last worked on."""
    for questions in (among, single_questions(session)):
        wanted = name.strip().casefold()
        if found := [each for each in questions if wanted in (each.name.casefold(), each.key)]:
            return session.question(*(q.kind for q in found), name=found[0].name) or found[0]
    there = listing(dict.fromkeys(each.name for each in single_questions(session))) or "none"
    raise AlcurioError(f'No classes or ratings are called "{name}". The project has: {there}.')


def all_named(session: Session, names: Sequence[str]) -> list[Question]:
    """The questions of some names, of which there must be one at least."""
    if not names:
        raise AlcurioError("Name the questions that are to share a listen.")
    return [named(session, name) for name in names]


def asked_with(session: Session, question: Question) -> list[Question]:
    """The questions that share a listen with one, in order. It is among them, or else alone."""
    for each in session.questions.values():
        if question.key in (keys := each.parts.get(_PART) or ()):
            return [session.questions[key] for key in keys if key in session.questions]
    return [question]


def ask_together(session: Session, questions: Sequence[Question]) -> None:
    """Have some questions share a listen, with each other and no other. One alone is set apart."""
    keys = list(dict.fromkeys(each.key for each in questions))
    old = {
        each.key: each.parts[_PART]
        for each in session.questions.values()
        if not set(keys).isdisjoint(each.parts.get(_PART) or ())
    }
    new = {keys[0]: keys} if len(keys) > 1 else {}
    if new != old:
        session.edit("", [Edit(key, _PART, new.get(key)) for key in old | new])
    session.turn_to(questions[0].kind, questions[0].name)


def next_in_turn(
    session: Session, questions: Sequence[Question], ask: Callable[[Question], Query | None]
) -> tuple[Question, Query] | None:
    """The question to answer now, and its query. `ask` has one question choose an item.

    The questions take turns to choose, so that each model gets the items that it learns most from.
    """
    if len(questions) == 1:
        return (questions[0], query) if (query := ask(questions[0])) else None
    first = len(session.log(questions[0])) % len(questions)
    chosen = filter(None, map(ask, [*questions[first:], *questions[:first]]))
    if not (query := _begun(session, questions) or next(chosen, None)):
        return None
    # An item that is heard a second time is asked all its questions again, or it would stand out.
    items, is_repeat = query.items, query.how is How.REPEATED
    for each in questions:
        hows = (logged.how for logged in session.log(each) if logged.items == items)
        is_put = any((how is How.REPEATED) == is_repeat for how in hows)
        if not is_put and (is_repeat or session.is_open(each, items)):
            session.put(each, Query(items, How.REPEATED if is_repeat else How.ASKED))
    return next((q, w) for q in questions for w in session.waiting(q) if w.items == items)


def due_for(session: Session, questions: Sequence[Question], id: str) -> Question:
    """The question that an answer about an item is for, if it does not say."""
    if len(questions) == 1:
        return questions[0]
    waiting = (q for q in questions if any(w.items == (id,) for w in session.waiting(q)))
    unanswered = (q for q in questions if not session.own_answer(q, (id,)))
    if due := next(waiting, None) or next(unanswered, None):
        return due
    raise AlcurioError(
        f'"{id}" has all its answers. Say which to change, as in {{"{questions[-1].name}": …}}.'
    )


def addressed(
    session: Session, questions: Sequence[Question], id: str, said: object
) -> list[tuple[Question, object]]:
    """One answer about an item, or a mapping of them by name, each with its question.

    If any of them is not valid, none is returned.
    """
    if said is Skip.UNUSABLE:  # It sets the item aside for them all.
        return [(questions[0], said)]
    if not isinstance(said, Mapping):
        return [(due_for(session, questions, id), said)]
    found = [(named(session, name, questions), answer) for name, answer in said.items()]
    for question, answer in found:
        if not isinstance(answer, Skip):
            question.read(answer)
    return found


def is_in_use(session: Session, question: Question) -> bool:
    """Whether it has answers, or shares a listen."""
    return bool(session.answers[question.key].final or asked_with(session, question)[1:])


def is_joint(session: Session) -> bool:
    """Whether the question last worked on shares its listen."""
    return bool((latest := session.question()) and asked_with(session, latest)[1:])


def joint_table(session: Session) -> dict[str, str]:
    """The name and description of the table of all questions, once there are two to put in it."""
    used = [each for each in single_questions(session) if is_in_use(session, each)]
    is_answered = any(session.answers[each.key].final for each in used)
    return {ALL: "all the questions, side by side"} if used[1:] and is_answered else {}


def _begun(session: Session, questions: Sequence[Question]) -> Query | None:
    """A query that awaits an answer. One about an item that is half answered comes first."""
    waiting = [query for each in questions for query in session.waiting(each)]
    half = (w for w in waiting if any(session.own_answer(q, w.items) for q in questions))
    return next(half, None) or next(iter(waiting), None)

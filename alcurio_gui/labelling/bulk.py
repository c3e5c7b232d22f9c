"""Giving many items the same answer, as one action."""

from collections.abc import Sequence

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import counted

MOST_AT_ONCE = 20_000


def why_too_many(items: int) -> str:
    """Why so many items cannot be labelled at once, or ""."""
    return f"At most {MOST_AT_ONCE:,} items are labelled at once." if items > MOST_AT_ONCE else ""


def tell_all(session: Session, question: Question, ids: Sequence[str], said: object) -> str:
    """Keep one answer for each of some items, and say what was done.

    Unusable and retired items are left as they are. So are those drawn for the audit: it measures
    the model against answers that were given one by one.
    """
    if why_not := why_too_many(len(ids)):
        raise AlcurioError(why_not)
    question = session.questions[question.key]
    value, answers = question.read(said), session.answers[question.key]
    audited = {query.items[0] for query in session.log(question) if query.how is How.AUDITED}
    audited |= {each.items[0] for each in answers.final if each.weight}
    taken = [id for id in ids if id not in session.closed and id not in audited]
    done = "No item was labelled."
    if taken:
        summary = f"“{question.words(value)}” for {counted(len(taken), 'item')}"
        given = [Annotation(question.key, (id,), value, How.VOLUNTEERED) for id in taken]
        session.record(summary, given)
        done = f"Saved {summary}, as one action to undo."
    if left := len(ids) - len(taken):
        done += f" Left out {counted(left, 'item')}: unusable, retired, or drawn for the audit."
    return done

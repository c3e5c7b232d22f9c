"""Beginning a rating scale in a session, unless it clashes with what is there."""

from collections.abc import Sequence

from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import How
from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.labelling.session import Session


def begin_scale(
    session: Session,
    name: str,
    scale: Sequence[float] | None = None,
    ends: Sequence[str] | None = None,
    blind: bool | None = None,
) -> Ratings:
    """Define the scale of a name, or go on with it. Whatever is None stays as it is."""
    if not (name := name.strip()):
        raise AlcurioError("Name what is to be rated, such as arousal.")
    old = session.question("ratings", name=name)
    question = old if isinstance(old, Ratings) else Ratings.suggested(session.dataset, name)
    if scale is not None:
        question = question.with_scale(scale)
    if isinstance(old, Ratings):
        _check_same_scale(old, question)
    if ends is not None:
        question = question.with_ends(ends)
    if blind is None and not old and (classes := session.question("classes")):
        blind = classes.parts.get("blind")  # A project that was made blind stays so.
    if blind is not None:
        question = question.with_blind(blind)
    question.check_against(session.dataset)
    session.define(question)
    session.turn_to(question.kind, question.name)
    return question


def check_scale(session: Session, question: Ratings) -> None:
    """Refuse a scale that clashes with the ratings given so far. Without any, it may change."""
    old, answers = session.questions.get(question.key), session.answers.get(question.key)
    if isinstance(old, Ratings) and answers and any(a.how != How.DATA for a in answers.final):
        _check_same_scale(old, question)
    question.check_against(session.dataset)


def _check_same_scale(old: Ratings, new: Ratings) -> None:
    if old.scale != new.scale:
        raise AlcurioError(
            f"{old.name} is already rated {old.span}, so it cannot be rated {new.span}. "
            "Keep that scale, or give the new one another name."
        )

"""What the Label workspace shows of a team: its agreement, and the disagreement being settled."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from alcurio_gui.labelling.agreement import Agreement, AnnotatorAgreement, agreement_on
from alcurio_gui.labelling.alpha import Alpha
from alcurio_gui.labelling.annotations import Items
from alcurio_gui.labelling.disputes import Dispute, disputes
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import listing, typeset

_MOST_PAIRS = 15


class AgreementLine(NamedTuple):
    """A figure under its name, or else a heading."""

    name: str
    alpha: Alpha | None = None


class TeamReport(NamedTuple):
    """It has nobody's answer to any item, so it may be on show while an annotator answers."""

    agreement: Agreement
    lines: tuple[AgreementLine, ...]
    unsettled: int
    settled: int


class Settling(NamedTuple):
    """The disagreement that is before the annotator."""

    items: Items
    prompt: str
    detail: str


def team_report(session: Session, question: Question) -> TeamReport | None:
    """None for one annotator alone, unless they have been asked some items twice."""
    answers = session.answers[question.key]
    if not (answers.repeats or (session.has_colleagues(question) and answers.annotators()[1:])):
        return None
    found = agreement_on(question, answers)
    lines = tuple(agreement_lines(found))
    return TeamReport(found, lines, len(disputes(question, answers)), len(answers.settled))


def agreement_lines(found: Agreement) -> Iterator[AgreementLine]:
    """The figures that rest on any items, under their headings."""
    lowest = sorted(found.pairs.items(), key=lambda pair: pair[1].value or 0)[:_MOST_PAIRS]
    pairs = "The pairs that agree least" if len(found.pairs) > _MOST_PAIRS else "Each pair"
    shifts = "" if found.level == "nominal" else " (and their shift)"
    sections = {
        f"Each with the others{shifts}": ((_with_shift(p), p.with_others) for p in found.people),
        pairs: ((" and ".join(names), each) for names, each in lowest),
        "Each class against the rest": found.classes.items(),
        "Each with their own repeats": ((p.name, p.with_self) for p in found.people),
    }
    for heading, figures in sections.items():
        if lines := [AgreementLine(name, each) for name, each in figures if each.items]:
            yield from (AgreementLine(heading), *lines)


def _with_shift(annotator: AnnotatorAgreement) -> str:
    name, shift = annotator.name, annotator.shift
    return name if shift is None else f"{name} ({typeset(shift, '+.1f')})"


def next_to_settle(
    session: Session, question: Question, passed: Collection[Items]
) -> Settling | None:
    """The first disagreement in the queue that the annotator has not passed over."""
    queue = [d for d in disputes(question, session.answers[question.key]) if d.items not in passed]
    if not queue:
        return None
    kind = "the tie" if queue[0].is_tie else "it"
    detail = f"Answer to settle {kind}; Unsure leaves it. {len(queue):,} to go."
    return Settling(queue[0].items, _votes(queue[0]), detail)


def _votes(dispute: Dispute) -> str:
    """Such as: “angry”: ana, ben   ·   “sad”: cy."""
    sides = defaultdict(list)
    for name, said in dispute.votes.items():
        sides[said].append(name)
    ordered = sorted(sides.items(), key=lambda side: (-len(side[1]), side[0]))
    return "   ·   ".join(f"“{said}”: {listing(names, 3)}" for said, names in ordered)

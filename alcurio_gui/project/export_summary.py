"""The short summary that goes with an export: the data, the people, the model and its quality."""

from collections.abc import Iterator

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.agreement import agreement_on
from alcurio_gui.labelling.annotations import How, now
from alcurio_gui.labelling.assessment import Assessment
from alcurio_gui.labelling.disputes import disputes
from alcurio_gui.labelling.quality import Estimate
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.rating_learner import RatingProgress
from alcurio_gui.labelling.session import Session
from alcurio_gui.labelling.together import is_in_use
from alcurio_gui.paths import version
from alcurio_gui.phrases import counted, listing

_TOO_EARLY = "too early to tell"
_MODELS = {"ratings": "a Gaussian process", "pairs": "a Bayesian model of preferences"}


def export_summary(
    session: Session, features: list[str], new: Dataset | None, exported: Question | None
) -> list[str]:
    """Lines of the form "Name: text", about the data and the exported question, or else all."""
    dataset = session.dataset
    speech = ", synthetic speech" if dataset.synthetic else ""
    lines = [
        f"Written: {now()[:16].replace('T', ' ')} UTC, by Alcurio {version()}".strip(),
        f"Data: {dataset.name}, {counted(len(dataset) - len(session.retired), 'item')}{speech}",
        f"Features: {listing(features)} ({len(dataset.feature_names):,})",
        "Columns: final is a person's answer where there is one, or else the model's prediction; "
        "source says which",
    ]
    if new:
        lines.append(
            f"Applied to: {new.name}, {counted(len(new), 'item')}. The quality below was estimated "
            f"on {dataset.name}, and holds only as far as the new data is like it"
        )
    for each in [exported] if exported else session.questions.values():
        if is_in_use(session, each):
            lines += [*_answers(session, each), *_model(session, each)]
    return lines


def _answers(session: Session, question: Question) -> Iterator[str]:
    answers = session.answers[question.key]
    options = [option.text for option in question.options]
    offered = " to ".join(options[:: len(options) - 1]) if question.is_ordered else listing(options)
    yield f"Question: {question.name} ({question.kind}: {offered})"
    counts = {
        "answered": sum(a.how is not How.DATA and not question.is_pass(a) for a in answers.final),
        "labelled in the data": sum(each.how is How.DATA for each in answers.final),
        "unsure or unusable": sum(map(question.is_pass, answers.final)),
        "settled": len(answers.settled),
        "left to settle": len(disputes(question, answers)),
    }
    yield f"Answers: {listing(f'{n:,} {what}' for what, n in counts.items() if n) or 'none'}"
    if people := answers.annotators():
        yield f"Annotators: {listing(people, 30)}"
    if len(people) > 1:
        yield f"Agreement: {agreement_on(question, answers).summary}"


def _model(session: Session, question: Question) -> Iterator[str]:
    if not session.dataset.feature_names:
        yield "Model: none, for want of features"
        return
    settings = session.settings(question)
    model = settings.get("model") or _MODELS.get(question.kind, question.kind)
    yield f"Model: {model}, with questions chosen by {settings.get('strategy')}"
    match progress := session.learner(question).progress():
        case Assessment():
            yield (
                "Estimated quality, on the items without an answer, with 95% intervals: balanced "
                f"accuracy {_share(progress.balanced_accuracy)}; "
                f"accuracy {_share(progress.accuracy)}"
            )
            for each in progress.classes:
                quality = f"precision {_share(each.precision)}; recall {_share(each.recall)}"
                yield f"Class {each.name}: {counted(each.labels, 'label')}; {quality}"
        case RatingProgress(error=float(error), plain_error=float(plain)):
            yield (
                f"Estimated quality: a mean error of {error:.2f} points on ratings that the model "
                f"has not learnt from, against {plain:.2f} for always guessing the mean"
            )
        case _:
            yield f"Estimated quality: {progress.advice}"


def _share(each: Estimate | None) -> str:
    return f"{each.estimate:.2f} ({each.low:.2f} to {each.high:.2f})" if each else _TOO_EARLY

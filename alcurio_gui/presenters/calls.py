"""The recording around an item, turn by turn, and all recordings ranked by a class."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Floats, Ints, Texts
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.task import Task
from alcurio_gui.labelling.annotations import Items
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.phrases import typeset
from alcurio_gui.presenters.step import Step
from alcurio_gui.speech.audio import ClipError, probe

_LIKELY = 0.5
_WHOLE = 0.1  # seconds; an item that is no shorter than its recording by this is all of it


class Turn(NamedTuple):
    """An item as its recording's timeline shows it."""

    id: str
    start: float
    end: float
    channel: int  # from 0, or MIXED
    transcript: str
    said: str = ""  # its answer or else its prediction, in words
    is_answered: bool = False
    is_on_old_sound: bool = False
    label: int = UNLABELLED  # what is said, if that is a class


class RankedRecording(NamedTuple):
    """How much of one class a recording has."""

    file: str
    likely: int  # its turns whose probability is at least a half
    highest: float
    id: str  # of the turn that has the highest


@dataclass(frozen=True, eq=False)
class Opinion:
    """The model's opinion of all items, with the answers in place of their predictions."""

    dataset: Dataset
    probabilities: Floats  # (classes, items): 1 and 0 for an answer, NaN where there is no telling

    def ranking(self, label: int) -> list[RankedRecording]:
        """The recordings by how many turns likely have a class, and then by the likeliest."""
        assert self.dataset.audio
        rows = np.flatnonzero(np.isfinite(self.probabilities[label]))
        rows = rows[np.argsort(-self.probabilities[label, rows], kind="stable")]
        shares, names = self.probabilities[label, rows], self.dataset.audio.files[rows].astype(str)
        files, best, inside = np.unique(names, return_index=True, return_inverse=True)
        likely = np.bincount(inside[shares >= _LIKELY], minlength=len(files))
        ids = self.dataset.ids[rows[best]]
        return [
            RankedRecording(str(files[k]), int(likely[k]), float(shares[best[k]]), ids[k])
            for k in np.lexsort((best, -likely))
            if files[k]
        ]


@dataclass(frozen=True, eq=False)
class Call:
    """One recording. While the annotator is blind, it has no name and no opinion."""

    path: Path
    name: str
    duration: float
    channels: int
    turns: tuple[Turn, ...]  # in order of starting
    current: Turn  # the one that is being labelled or inspected
    classes: tuple[str, ...]
    opinion: Opinion | None
    rows: Ints  # the turns' rows in the opinion

    @property
    def following(self) -> Turn | None:
        """The next turn on the current one's channel."""
        later = self.turns[self.turns.index(self.current) + 1 :]
        return next((turn for turn in later if turn.channel == self.current.channel), None)

    def probabilities(self, label: int) -> Floats:
        """(turns,) a class's probability, or NaN."""
        if not self.opinion:
            return np.full(len(self.turns), np.nan)
        return np.asarray(self.opinion.probabilities[label, self.rows])


def class_of_interest(call: Call) -> str:
    """The class to show until the user picks one: anger if it is asked about, or else the first."""
    angry = (name for name in call.classes if name.casefold() in ("angry", "anger"))
    return next(angry, call.classes[0] if call.classes else "")


def call_in_session(session: Session, question: Question, items: Items | None) -> Call | None:
    """What an annotator may see: their own answers, and after revealing all that an export has.

    With no items on show, it is the recording of the latest answer.
    """
    dataset, answers = session.dataset, session.answers[question.key]
    items = items or (answers.final[-1].items if answers.final else ())
    if len(items) != 1 or not _has_turns(dataset):
        return None
    classes = tuple(option.text for option in question.options if option.label is not None)
    codes = {name: code for code, name in enumerate(classes)}
    predicted, opinion = None, None
    if session.is_revealed and dataset.feature_names:
        predicted, opinion = _as_exported(session, question, classes)

    def described(turn: Turn, row: int) -> Turn:
        answer = session.own_answer(question, (turn.id,))
        if answer := answer or (answers.get((turn.id,)) if session.is_revealed else None):
            said, is_old = question.words(answer.value), session.is_on_old_sound(answer)
        else:
            said, is_old = "" if predicted is None else predicted[row], False
        label = UNLABELLED if answer and answer.is_skip else codes.get(said, UNLABELLED)
        return Turn(*turn[:5], said, bool(answer), is_old, label)

    blind = not session.is_revealed
    return _call(dataset, items[0], session.retired, blind, classes, opinion, described)


def call_in_run(step: Step, task: Task, id: str, hidden: Collection[str] = ()) -> Call | None:
    """All that a run knows at one step. Items outside its pool have no prediction."""
    dataset, classes = task.dataset, task.classes
    if not _has_turns(dataset):
        return None
    answered, labels = task.rows[step.labelled], np.full(len(dataset), UNLABELLED)
    probabilities = np.full((len(classes), len(dataset)), np.nan)
    if len(np.unique(step.known.answers)) > 1:
        probabilities[:, task.rows] = step.known.probabilities.T
        labels[task.rows] = probabilities[:, task.rows].argmax(axis=0)
    probabilities[:, answered] = np.eye(len(classes))[:, step.answers]
    probabilities[:, [dataset.rows[each] for each in hidden if each in dataset.rows]] = np.nan
    labels[answered], is_answered = step.answers, set(answered.tolist())

    def described(turn: Turn, row: int) -> Turn:
        label = int(labels[row])
        return Turn(*turn[:5], (*classes, "")[label], row in is_answered, False, label)

    return _call(dataset, id, hidden, False, classes, Opinion(dataset, probabilities), described)


def _has_turns(dataset: Dataset) -> bool:
    return bool(dataset.audio and dataset.audio.starts.any())


def _as_exported(
    session: Session, question: Question, classes: tuple[str, ...]
) -> tuple[Texts, Opinion | None]:
    """Each item's prediction in words, and for a question of classes their probabilities."""
    dataset = session.dataset
    table = session.learner(question).table(next(iter(question.tables)), None)
    rows = np.array([dataset.rows[id] for id in table["id"]], np.intp)
    predicted = np.full(len(dataset), "", object)
    predicted[rows] = [
        each if isinstance(each, str) else typeset(each, ".1f") if np.isfinite(each) else ""
        for each in table["predicted"]
    ]
    if not classes:
        return predicted, None
    probabilities, labels = np.full((len(classes), len(dataset)), np.nan), np.array(table["label"])
    for code, name in enumerate(classes):
        probabilities[code, rows] = np.where(labels != "", labels == name, table[f"p_{name}"])
    return predicted, Opinion(dataset, probabilities)


def _call(
    dataset: Dataset,
    id: str,
    hidden: Collection[str],
    blind: bool,
    classes: tuple[str, ...],
    opinion: Opinion | None,
    described: Callable[[Turn, int], Turn],
) -> Call | None:
    """The recording that holds an item; None if the item is all of it, or it cannot be read.

    `described` adds what is said of a turn, given its row. `hidden` turns are left out.
    """
    audio, shown = dataset.audio, dataset.rows[id]
    assert audio
    try:
        duration, channels, _ = probe(path := audio.clip(shown).path)
    except ClipError:
        return None
    rows = np.flatnonzero(audio.files == audio.files[shown])
    rows = rows[[row == shown or dataset.ids[row] not in hidden for row in rows]]
    rows = rows[np.argsort(audio.starts[rows], kind="stable")]
    starts, ends = audio.starts[rows], np.fmin(audio.ends[rows], duration)
    if (ends - starts > duration - _WHOLE).all():
        return None
    words = [""] * len(rows) if dataset.transcripts is None else dataset.transcripts[rows]
    places = starts.tolist(), ends.tolist(), audio.channels[rows].tolist()
    turns = tuple(map(described, map(Turn, dataset.ids[rows], *places, words), rows.tolist()))
    current, name = turns[rows.tolist().index(shown)], "" if blind else audio.files[shown]
    return Call(path, name, duration, channels, turns, current, classes, opinion, rows)

"""Guided lessons and presentations. `lesson_files` reads and writes them."""

from dataclasses import dataclass, field

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.margin import Scale
from alcurio_gui.data.task import find_target
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.illustrations import Disc, mistakes
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.ranking.reliability import Reliability
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.picks import Given
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Choice, Strategy
from alcurio_gui.settings import Settings, setting
from alcurio_gui.studies.sweeps import sweepable


@dataclass(frozen=True)
class Slide(Settings):
    """One step of a lesson, or a view that is being presented."""

    bookmark: Bookmark
    text: str = setting("", "What the step says.")
    controls: tuple[str, ...] = setting((), "The settings that the student is invited to move.")
    figure: str = setting("none", "A picture under them.", words=("none", "kernel", "ratings"))
    agreement: bool = setting(False, "Says how well the raters agree.")
    race: bool = setting(False, "Lets the student pick items, against the strategy.")
    claim: str = setting("", "In a built-in lesson, the test that checks what the text says.")
    origin: str = field(default="", compare=False)  # its file and line

    @property
    def setup(self) -> Setup:
        """The strategy's set-up. In a race, it is the second run, and the student's is first."""
        return self.bookmark.others[0] if self.race else self.bookmark.setup

    def remark(self, frame: Frame) -> str:
        """The line under the step's text, which changes with the run: a transcript or a score."""
        if card := frame.card:
            words = card.sides[0].transcript
            return " ".join(filter(None, [card.rule, words and f"“{words}”", card.revealed]))
        if self.agreement:
            return _agreement(frame)
        if self.race and len(frame.lanes) == 2:
            return _score(frame)
        transcripts, task = frame.scene.task.dataset.transcripts, frame.scene.task
        if transcripts is not None and frame.item is not None:
            return f"“{transcripts[task.rows[frame.item]]}”"
        notes = [f"✕ marks {counted(n, 'mistake')}."] if (n := len(mistakes(frame.scene))) else []
        if self.figure == "kernel" and Disc.of(frame.scene):
            notes.append("The disc reaches σ from one label.")
        return " ".join(notes)


@dataclass(frozen=True)
class Lesson:
    title: str
    slides: tuple[Slide, ...]


def presentation(bookmark: Bookmark, dataset: Dataset) -> Lesson:
    """One slide without text, with those of α, σ and the margin that apply."""
    setup = bookmark.setup
    is_rated = find_target(dataset, setup.preparation.target) in dataset.ratings
    names = ("alpha", "sigma", "margin") if is_rated else ("alpha", "sigma")
    controls = tuple(name for name in names if name in sweepable(setup))
    return Lesson(dataset.name, (Slide(bookmark, controls=controls),))


class Picks(Strategy):
    """The student's side of a race. It stops at the last pick, which holds the rival there too."""

    name = "your picks"

    items: tuple[int, ...] = ()

    def choose(self, known: Known, size: int) -> Choice:
        waiting = [item for item in self.items if known.is_open[item]]
        return Choice([Given(item, "your pick") for item in waiting[:1]])


def pick_in_race(race: Controller, item: int) -> None:
    """Label the item that the student has picked. The rival then labels one of its own."""
    picks = race.setup.policy.strategy
    assert isinstance(picks, Picks)
    race.adjust({"strategy": Picks((*picks.items, item))})
    race.seek(race.setup.budget)


def _score(frame: Frame) -> str:
    labels, budget = frame.step.labels, frame.step.budget
    if labels < budget:
        return f"{counted(budget - labels, 'label')} left. Press Home to start again."
    own, rival = (lane.scores_at(labels).get("auc", 0.5) for lane in frame.lanes)
    result = "You win" if own > rival else "The sampler wins"
    return f"{result}: {own:.3f} for you against {rival:.3f}. Press Home to start again."


def _agreement(frame: Frame) -> str:
    """A sentence on how many items the margin leaves, and how well raters agree on them."""
    task = frame.scene.task
    rating = task.dataset.ratings.get(task.target)
    if not (rating and rating.votes):
        return "This target has no single raters' scores, so their agreement is unknown."
    scale = Scale.of(rating, ~np.isnan(rating.values))
    share = Reliability(rating.votes, scale).binary(frame.setup.preparation.margin).share
    left = counted(len(task.pool), "item")
    return f"With {left} in the pool, a rater agrees with the others {share:.0%} of the time."

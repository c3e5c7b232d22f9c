"""Guided lessons. Each is a TOML file in resources/lessons, whose steps build on one another."""

import tomllib
from dataclasses import dataclass
from typing import Any

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.margin import Scale
from alcurio_gui.data.task import find_target
from alcurio_gui.paths import RESOURCES
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.ranking.reliability import Reliability
from alcurio_gui.sampling.known import Known
from alcurio_gui.sampling.questions import Given
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import Choice, Strategy
from alcurio_gui.studies.sweeps import sweepable


@dataclass(frozen=True)
class Slide:
    """One step of a lesson, or a view that is being presented."""

    bookmark: Bookmark
    text: str = ""
    controls: tuple[str, ...] = ()  # the settings that the learner is invited to move
    agreement: bool = False  # whether to say how well the raters agree
    race: bool = False  # whether a click on the map picks an item
    claim: str = ""  # the test that checks what the text says

    def remark(self, frame: Frame) -> str:
        """A line that follows the picture."""
        if self.agreement:
            return _agreement(frame)
        if self.race and len(frame.lanes) == 2:
            return _score(frame)
        transcripts, task = frame.scene.task.dataset.transcripts, frame.scene.task
        if transcripts is None or frame.item is None:
            return ""
        return f"“{transcripts[task.rows[frame.item]]}”"


@dataclass(frozen=True)
class Lesson:
    title: str
    slides: tuple[Slide, ...]


def lessons() -> list[Lesson]:
    files = sorted((RESOURCES / "lessons").glob("*.toml"))
    return [_lesson(tomllib.loads(file.read_text(encoding="utf-8"))) for file in files]


def presentation(bookmark: Bookmark, dataset: Dataset) -> Lesson:
    """One slide without text, with those of α, σ and the margin that apply."""
    setup = bookmark.setup
    is_rated = find_target(dataset, setup.preparation.target) in dataset.ratings
    names = ("alpha", "sigma", "margin" * is_rated)
    controls = tuple(name for name in names if name in sweepable(setup))
    return Lesson(dataset.name, (Slide(bookmark, controls=controls),))


class Picks(Strategy):
    """The learner's side of a race. It stops at the last pick, which holds the rival there too."""

    name = "your picks"

    items: tuple[int, ...] = ()

    def choose(self, known: Known, size: int) -> Choice:
        waiting = [item for item in self.items if known.is_open[item]]
        return Choice([Given(item, "your pick") for item in waiting[:1]])


def buy(race: Controller, item: int) -> None:
    """Let the learner have an item's label, and the rival one of its own choosing."""
    picks = race.setup.policy.strategy
    assert isinstance(picks, Picks)
    race.adjust({"strategy": Picks((*picks.items, item))})
    race.seek(race.setup.budget)


def _score(frame: Frame) -> str:
    labels, budget = frame.step.labels, frame.lanes[1].setup.budget
    if labels < budget:
        return f"{counted(budget - labels, 'label')} left. Press Home to start again."
    own, rival = (lane.aucs[lane.labels <= labels][-1] for lane in frame.lanes)
    result = "You win" if own > rival else "The sampler wins"
    return f"{result}: {own:.3f} for you against {rival:.3f}. Press Home to start again."


def _agreement(frame: Frame) -> str:
    """What the margin has bought, and what it has cost."""
    task = frame.scene.task
    rating = task.dataset.ratings[task.target]
    assert rating.votes
    scale = Scale.of(rating, ~np.isnan(rating.values))
    share = Reliability(rating.votes, scale).binary(frame.setup.preparation.margin).share
    left = counted(len(task.pool), "item")
    return f"With {left} in the pool, a rater agrees with the others {share:.0%} of the time."


def _lesson(document: dict[str, Any]) -> Lesson:
    setup, view, slides = Setup.of(**document["setup"]), View(), []
    for step in document["steps"]:
        setup, view = setup.updated(step.pop("setup", {})), view.but(**step.pop("view", {}))
        bookmark = Bookmark(setup, tuple(map(setup.updated, step.pop("others", ()))), view)
        if step.get("race"):
            bookmark = Bookmark(setup.with_strategy(Picks()), (setup,), view)
        slides.append(Slide(bookmark, **step | {"controls": tuple(step.get("controls", ()))}))
    return Lesson(document["title"], tuple(slides))

"""The runs behind a lesson or a presentation. Only one thread may call the presenter."""

from collections.abc import Mapping
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling.annotations import Items
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.presenters.axes import check_axes
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.lessons import Slide, pick_in_race
from alcurio_gui.presenters.session_viewer import SessionViewer, settings_of
from alcurio_gui.presenters.viewer import Viewer
from alcurio_gui.project.project import Project
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.readers.loading import read_source
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.strategy import ZoneStrategy

_CLASS_CUTS_AT = 6  # labels


class SlideError(AlcurioError):
    """A step of a lesson cannot be shown at all."""


class ClassroomPresenter:
    """Shows a slide's simulation, or a run in which the class is the oracle."""

    def __init__(
        self, slide: Slide, dataset: Dataset | None = None, question: Classes | None = None
    ) -> None:
        """`dataset` is the one that `slide` names, if it has been read.

        With `question`, the class answers that, and no simulation is ever shown.
        """
        self._question = question
        self.progress: Progress = unwatched
        self.viewer: Viewer | None = None  # None until the slide's data is read
        self._slide, self._has_shown = slide, False
        self._controllers: dict[Source, Controller] = {}
        self._answering: SessionViewer | None = None
        if dataset:
            self._controllers[slide.bookmark.setup.source] = Controller(dataset, slide.bookmark)

    def turn_to(self, slide: Slide) -> None:
        self._slide, self._has_shown, self.viewer = slide, False, None

    def ask_class(self) -> None:
        """Let the class answer, from no labels. Its answers are held in memory and nowhere else."""
        if not self._answering:
            controller = self._controller()
            dataset, setup = controller.dataset, controller.setup
            project = Project(ProjectFile(), "class")  # It has no path, and never gets one.
            project.items.begin(dataset)
            question = self._question or Classes.suggested(dataset, setup.preparation.target)
            defined = project.session.define(question.with_blind(True))
            project.session.adjust(defined, settings_of(_cut_sooner(setup), not dataset.truth))
            self._answering = SessionViewer(project)
            self._answering.view = controller.view
        self._answering.to_present()
        self.viewer = self._answering

    def ask_data(self) -> None:
        """Go back to the simulation. The class's answers wait."""
        self.viewer = self._controller()

    def answer(self, items: Items, said: object) -> None:
        assert self._answering
        self._answering.answer(items, said)

    def undo(self) -> None:
        assert self._answering
        self._answering.undo()

    def reveal(self, revealed: bool) -> None:
        assert self._answering
        self._answering.reveal(revealed)

    def look(self, **changes: Any) -> None:
        self._viewer().look(**changes)

    def adjust(self, values: Mapping[str, Any]) -> None:
        self._viewer().adjust(values)

    def pick_in_race(self, item: int) -> None:
        pick_in_race(self._controller(), item)

    def frame(self) -> Frame:
        """A slide that cannot be shown raises a SlideError, with its file and line."""
        try:
            frame = self._viewer().frame()
            if not (self._has_shown or frame.by_person):
                if self._slide.origin:  # A viewer would fall back on other axes.
                    check_axes(frame.scene.task, frame.view.axes)
                if frame.problem:
                    raise frame.problem
        except AlcurioError as error:
            if self._has_shown:
                raise
            self.viewer = None
            raise SlideError(": ".join(filter(None, [self._slide.origin, str(error)]))) from error
        self._has_shown = True
        return frame

    def _viewer(self) -> Viewer:
        if not self.viewer and self._question:
            self.ask_class()
        elif not self.viewer:
            (controller := self._controller()).go(self._slide.bookmark)
            self.viewer = controller
        assert self.viewer
        return self.viewer

    def _controller(self) -> Controller:
        bookmark = self._slide.bookmark
        if (source := bookmark.setup.source) not in self._controllers:
            self._controllers[source] = Controller(read_source(source, self.progress), bookmark)
        return self._controllers[source]


def _cut_sooner(setup: Setup) -> Setup:
    """A class gives a dozen answers or so, which with the default Cut at would leave one zone."""
    strategy = setup.policies[-1].policy.strategy
    if isinstance(strategy, ZoneStrategy) and "split_at" not in strategy.unusual():
        return setup.updated({"split_at": _CLASS_CUTS_AT})
    return setup

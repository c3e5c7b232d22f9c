"""An annotator's run in Explore: the session's answers, and its open query."""

from collections.abc import Mapping
from typing import Any

from alcurio_gui.labelling.annotations import Items
from alcurio_gui.labelling.class_learner import ClassLearner
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.presenters.annotator_run import AnnotatorRun
from alcurio_gui.presenters.axes import is_emotion
from alcurio_gui.presenters.calls import Call, call_in_run, call_in_session
from alcurio_gui.presenters.cards import Card, card_for
from alcurio_gui.presenters.step import Step
from alcurio_gui.presenters.viewer import Viewer
from alcurio_gui.project.project import Project
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.simulation import Lane, Simulation


class SessionViewer(Viewer):
    """Answers go to the project's session, like those given in Label."""

    by_person = True

    def __init__(self, project: Project) -> None:
        super().__init__(project.dataset)
        self._project, self._session, self.lock = project, project.session, project.session.lock
        self._run: AnnotatorRun | None = None

    @property
    def question(self) -> Classes:
        question = self._session.question("classes") or self._session.turn_to("classes")
        assert isinstance(question, Classes)
        return question

    @property
    def simulation(self) -> Simulation:
        return self._follow().simulation

    @property
    def is_blind(self) -> bool:
        return not self._session.is_revealed

    def begin(self, explored: Setup) -> None:
        """Answer on the target being explored; if that is new, with its strategy and zones."""
        session, targets = self._session, self.dataset.targets
        current = session.question("classes")
        if not current or current.name in targets:
            # The explored target may be the project's own answers, which no question asks for.
            names = {name.casefold(): name for name in targets}
            target = names.get(explored.preparation.target.casefold(), next(iter(targets), ""))
            is_new = not session.question("classes", name=target)
            question = session.turn_to("classes", target)
            if is_new and targets:
                session.adjust(question, settings_of(explored, not self.dataset.truth))
        self.to_present()

    def to_present(self) -> None:
        self.look(zone=0, item="", truth=False)
        self.seek(len(self.dataset))

    def adjust(self, values: Mapping[str, Any]) -> None:
        self._session.adjust(self.question, values)

    def reveal(self, revealed: bool) -> None:
        """Let the annotator see ids, true labels and the model's opinion."""
        self._session.is_revealed = revealed

    def answer(self, items: Items, said: object) -> None:
        self._session.tell(self.question, items, said)
        self.to_present()

    def undo(self, again: bool = False) -> None:
        """Take back the latest action; with `again`, redo it."""
        self._notice = self._session.redo() if again else self._session.undo()
        self.to_present()

    def edit(self, question: Classes) -> None:
        self._session.define(question)

    def _follow(self) -> AnnotatorRun:
        learner = self._session.visible_learner(self.question)
        assert isinstance(learner, ClassLearner)
        self._run = AnnotatorRun.of(learner, self._session.log(self.question), self._run)
        return self._run

    def _lanes(self) -> list[tuple[str, Simulation, Setup]]:
        return [("you", self.simulation, self.simulation.run.setup)]

    def _advance(self, simulation: Simulation, labels: int) -> None:
        query = self._project.query(self.question)
        self._follow().pose(query)
        simulation.score()

    def _reach(self, simulation: Simulation, labels: int) -> int:
        self._problems.clear()  # What stopped the run, such as a full disk, may have passed.
        return super()._reach(simulation, labels)

    def _baseline(self, simulation: Simulation, labels: int) -> Lane | None:
        return (
            Lane.of("random", self._follow().simulated(at_random=True)) if simulation.aucs else None
        )

    def _call(self, step: Step, id: str) -> Call | None:
        if self.is_blind:  # The run also has colleagues' answers.
            return call_in_session(self._session, self.question, (id,))
        return call_in_run(step, self.simulation.task, id, self._session.retired)

    def _card(self, step: Step, selected: int | None) -> Card | None:
        simulation = self.simulation
        is_now = step.is_asking and step.labels == simulation.run.labels
        asked = step.question.item if step.question and is_now else None
        if (item := asked if selected is None else selected) is None:
            return None
        return card_for(self._session, self.question, (simulation.task.id(item),), item == asked)


def settings_of(setup: Setup, is_real: bool) -> dict[str, Any]:
    """The settings of a simulation that an annotator's run can take over."""
    policy = setup.policies[-1].policy
    policy = policy.but(batch=1, sigma="auto" if policy.sigma == "cv" else policy.sigma)
    preparation = {} if is_real else {"components": setup.preparation.components}
    # A cut along "Sounds angry" would tell the annotator what to answer.
    plane = () if any(map(is_emotion, setup.plane)) else setup.plane
    return {**policy.flat(every=True), **preparation, "plane": plane, "seed": setup.seed}

"""The part of a project's interface that is about several annotators."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling.agreement import Agreement, agreement_on
from alcurio_gui.labelling.alpha import Level
from alcurio_gui.labelling.annotations import Value
from alcurio_gui.labelling.disputes import Dispute, disputes
from alcurio_gui.labelling.question import Question
from alcurio_gui.phrases import listing
from alcurio_gui.project.handouts import Handout, hand_out
from alcurio_gui.project.stored_project import StoredProject


class Teamwork(StoredProject):
    """A `target` is a question's name. By default it is the question last worked on."""

    @property
    def annotator(self) -> str:
        """The name with which answers are signed."""
        return self.session.annotator

    def sign_in(self, name: str, claim: str = "") -> None:
        """Go on under a name. With `claim`, what is signed with that name so far becomes theirs."""
        self.session.sign_in(name, claim)

    def share(self, **settings: float) -> None:
        """Set the shares of questions that colleagues get too (`overlap`) or that are `repeats`."""
        self.session.set_sharing(**settings)

    def hand_out(
        self,
        names: Sequence[str],
        folder: str | Path,
        progress: Progress = unwatched,
        **settings: Any,
    ) -> list[Path]:
        """Write a project file for each person, and return their paths.

        `settings` are `overlap`, `repeats`, `answers` (after which each is done) and `audio`.
        """
        self.measure_rest(progress)
        handout = Handout.from_settings(self.session.sharing.settings() | settings, "hand_out")
        folder = Path(folder).expanduser().resolve()
        return hand_out(self.file, self.items, self.session, names, folder, handout, progress)

    def votes(self, target: str = "") -> dict[Any, dict[str, Value]]:
        """Each annotator's answer for each item, by its id; for a pair, by both ids."""
        question = self._about(target)
        return {
            items[0] if len(items) == 1 else items: {
                name: vote.value if question.is_ordered else question.words(question.meaning(vote))
                for name, vote in votes.items()
            }
            for items, votes in self.session.answers[question.key].votes.items()
            if votes.keys() - {""}
        }

    def agreement(self, target: str = "", level: Level | None = None) -> Agreement:
        """Krippendorff's α: overall, for each pair, each class, and each person's repeats."""
        question = self._about(target)
        if level not in (None, "nominal") and not question.is_ordered:
            raise AlcurioError(
                f"The answers about {question.name} have no order: they are nominal."
            )
        return agreement_on(question, self.session.answers[question.key], level)

    def disagreements(self, target: str = "") -> list[Dispute]:
        """The items that are left to settle, ties first. Each has its `id` and the `votes`."""
        question = self._about(target)
        return disputes(question, self.session.answers[question.key])

    def settle(
        self, id: str | Sequence[str], answer: object, note: str = "", target: str = ""
    ) -> None:
        """Decide the answer for an item, or for a pair of ids. The votes are kept."""
        items = tuple(map(str, id)) if isinstance(id, list | tuple) else (str(id),)
        self.session.settle(self._about(target), items, answer, note)

    def _about(self, target: str) -> Question:
        if question := self.session.question(name=target):
            return question
        there = listing(dict.fromkeys(each.name for each in self.session.questions.values()))
        about = f' about "{target}". They are about: {there}' if there else ""
        raise AlcurioError(f"The project has no answers{about}.")

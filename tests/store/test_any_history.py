"""Whatever is done to a project, in any order, it agrees with a plain model of what was said."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from alcurio_gui import Project
from alcurio_gui.data.combining import take
from tests.labelling import calls, history

ITEMS = 24
picks = st.integers(0, 1_000)


class Said(NamedTuple):
    classes: tuple = ("a", "b", "c")
    answers: dict = {}  # noqa: RUF012 (A class, or "" if skipped. It is never changed in place.)
    retired: frozenset = frozenset()


class AnyHistory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.size, self.seed, self.files = Path(tempfile.mkdtemp()), 8, 0, 0
        self.said, self.past, self.future, self.names = Said(), [], [], 0
        self.project = Project.create(
            self.folder / "0.alcurio",
            self.data(),
            self.said.classes,
            strategy="curiosity:split_at=3",
        )
        self.tell(0, 0, is_asked=True)

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    def data(self):
        return take(calls(ITEMS, features=2 + self.seed % 3, seed=self.seed), np.arange(self.size))

    def do(self, **changes):
        self.past.append(self.said)
        self.said, self.future = self.said._replace(**changes), []

    @rule(item=picks, label=picks, is_asked=st.booleans())
    def tell(self, item, label, is_asked):
        asked = self.project.ask()
        id = asked.id if asked and is_asked else f"item{item % self.size}"
        name = [*self.said.classes, ""][label % (len(self.said.classes) + 1)]
        self.project.tell(id, name) if name else self.project.skip(id)
        self.do(answers=self.said.answers | {id: name})

    @rule()
    def undo(self):
        self.project.undo()
        if self.past:
            self.future.append(self.said)
            self.said = self.past.pop()

    @rule()
    def redo(self):
        self.project.redo()
        if self.future:
            self.past.append(self.said)
            self.said = self.future.pop()

    @rule(more=st.integers(0, 4))
    def add(self, more):
        before, self.size = self.size, min(self.size + more, ITEMS)
        assert self.project.add(self.data()) == self.size - before

    @rule(item=picks)
    def retire_or_restore(self, item):
        id = f"item{item % self.size}"
        (self.project.restore if id in self.said.retired else self.project.retire)(id)
        self.do(retired=self.said.retired ^ {id})

    @rule()
    def change_features(self):
        self.seed += 1
        self.project.use_features(self.data())

    @precondition(lambda self: self.said.answers)  # Until then, the classes are not yet history.
    @rule(which=picks, how=st.sampled_from(["add", "rename", "merge", "delete"]))
    def edit_classes(self, which, how):
        classes, self.names = self.said.classes, self.names + 1
        old, new = classes[which % len(classes)], f"class {self.names}"
        if how == "add" or (how != "rename" and len(classes) == 2):
            self.project.add_class(new)
            self.do(classes=(*classes, new))
            return
        new = {"rename": new, "merge": classes[which % len(classes) - 1], "delete": None}[how]
        self.project.rename_class(old, new) if new else self.project.delete_class(old)
        answers = {id: new if name == old else name for id, name in self.said.answers.items()}
        self.do(
            classes=tuple(filter(None, dict.fromkeys(new if c == old else c for c in classes))),
            answers={id: name for id, name in answers.items() if name is not None},
        )

    @rule(is_killed=st.booleans())
    def reopen(self, is_killed):
        """What a kill leaves is the file as it is while the project is still open."""
        path, waiting, self.files = self.project.file.path, self.project.ask(), self.files + 1
        if is_killed:
            path = shutil.copy(path, self.folder / f"{self.files}.alcurio")
        self.project.close()
        self.project = Project.open(path)
        assert self.project.ask() == waiting

    @invariant()
    def agrees(self):
        project, (classes, answers, retired) = self.project, self.said
        labels = {id: name for id, name in answers.items() if name and id not in retired}
        assert (project.classes, project.labels) == (classes, labels)
        np.testing.assert_array_equal(project.dataset.features, self.data().features)
        unanswered = set(project.dataset.ids) - answers.keys() - retired
        assert (asked.id in unanswered) if (asked := project.ask()) else not unanswered
        assert history(project).labels == len(labels)


TestAnyHistory = AnyHistory.TestCase
TestAnyHistory.settings = settings(max_examples=25, stateful_step_count=40)

"""Asking which class an item has."""

import itertools
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.data import margin
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.task import OTHER
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Document, Skip, Value
from alcurio_gui.labelling.class_learner import ClassLearner
from alcurio_gui.labelling.question import Option, Query, Question
from alcurio_gui.phrases import listing

CLASS = "class:"


class Classes(Question):
    """An answer is a class's key: its first name in lower case, which outlives any renaming.

    The part `class:KEY` has the class's `name` and `place`, and `into` once it has been merged into
    another class, or None once it has been deleted. The part `blind` says to leave the data's own
    labels unused. Without it they are used, unless every item has one.
    """

    kind = "classes"
    tables: ClassVar = {"labels": "the classes: labels and predictions"}

    @classmethod
    def suggested(cls, dataset: Dataset, name: str = "") -> "Classes":
        targets = {target.casefold(): target for target in dataset.targets}
        name = targets.get(name.casefold(), name) or next(iter(dataset.targets), "label")
        names: tuple[str, ...] = margin.CLASSES if name in dataset.ratings else ()
        names = dataset.labels[name].classes if name in dataset.labels else names
        if len(names) < 2:
            names = tuple(dict.fromkeys([*(names or ["angry"]), OTHER, "angry"]))[:2]
        return cls(name).renamed([("", each) for each in names])

    @cached_property
    def classes(self) -> dict[Value, str]:
        """Each class's name by its key, in order."""
        defined = self._defined.items()
        return {key: part["name"] for key, part in defined if self._successors[key] == key}

    @property
    def prompt(self) -> str:
        return "Which class is this?"

    @property
    def options(self) -> list[Option]:
        return [Option(name, name, label) for label, name in enumerate(self.classes.values())]

    def read(self, said: object) -> Value:
        for key, name in self.classes.items():
            if name.casefold() == str(said).strip().casefold():
                return key
        there = listing(self.classes.values(), most=30)
        raise AlcurioError(f'There is no class "{said}". The classes: {there}.')

    def words(self, value: Value) -> str:
        return self.classes.get(value, str(value))

    def current(self, value: Value) -> Value | None:
        return self._successors.get(value)

    def learner(self, dataset: Dataset, settings: Document, log: list[Query]) -> ClassLearner:
        return ClassLearner(self, self.classes, self.truth(dataset), dataset, settings, log)

    def given(self, dataset: Dataset) -> Iterable[tuple[str, Value]]:
        if (truth := self.truth(dataset)) is None or self.is_blind(dataset):
            return ()
        keys, rows = list(self.classes), np.flatnonzero(truth != UNLABELLED)
        return zip(dataset.ids[rows], (keys[code] for code in truth[rows]), strict=True)

    def is_blind(self, dataset: Dataset) -> bool:
        """Whether the data's own labels are kept back, to compare the annotator's with."""
        labels = dataset.labels.get(self.name)
        return bool(self.parts.get("blind", labels and (labels.codes != UNLABELLED).all()))

    def truth(self, dataset: Dataset) -> Ints | None:
        """Each item's label in the data, as a place in `classes`, if the data has this target.

        A class named `other` stands for the data's classes that the question never had.
        """
        if not (labels := dataset.labels.get(self.name)):
            return None
        places = {key: place for place, key in enumerate(self.classes)}
        known = {old: places.get(new or "", UNLABELLED) for old, new in self._successors.items()}
        known |= {name.casefold(): place for place, name in enumerate(self.classes.values())}
        theirs = [name.casefold() for name in labels.classes]
        rest = UNLABELLED if OTHER in theirs else known.get(OTHER, UNLABELLED)
        return np.array([*(known.get(name, rest) for name in theirs), UNLABELLED])[labels.codes]

    def renamed(self, names: Sequence[tuple[str, str]]) -> "Classes":
        """The question with these classes: each one's present name or "", and its new name.

        Classes that get the same name are merged, and those that are left out are deleted.
        """
        parts = {key: self._defined[key] | {"into": None} for key in self.classes}
        keys: dict[str, Value] = {}
        for old, new in sorted(names, key=lambda pair: not pair[0]):
            new = new.strip()
            if new and (old or new.casefold() not in keys):
                key = self.read(old) if old else self._free_key(new.casefold(), parts)
                place = [each.strip() for _, each in names].index(new)
                parts[key] = {"name": new, "place": place}
                if (first := keys.setdefault(new.casefold(), key)) != key:
                    parts[key]["into"] = first
        if len(keys) < 2:
            raise AlcurioError("Name at least two classes, each differently.")
        return self.with_parts({f"{CLASS}{key}": part for key, part in parts.items()})

    def with_new_classes(self, before: Dataset, after: Dataset) -> "Classes":
        """The question with the classes that added items have brought."""
        old, new = (getattr(data.labels.get(self.name), "classes", ()) for data in (before, after))
        known = {*map(str.casefold, (*old, *self.classes.values())), *self._defined}
        added = [("", name) for name in new if name.casefold() not in known]
        kept = [(name, name) for name in self.classes.values()]
        return self.renamed([*kept, *added]) if added else self

    def _free_key(self, name: str, taken: Iterable[Value]) -> str:
        keys = (name if number == 1 else f"{name} ({number})" for number in itertools.count(1))
        return next(key for key in keys if key not in {*self._defined, *taken, *Skip})

    @cached_property
    def _defined(self) -> dict[Value, Document]:
        parts = [(k.removeprefix(CLASS), v) for k, v in self.parts.items() if k.startswith(CLASS)]
        return dict(sorted(parts, key=lambda part: (part[1]["place"], part[0])))

    @cached_property
    def _successors(self) -> dict[Value, Value | None]:
        """For each class there ever was, the one that has its answers now; None if deleted."""
        successors: dict[Value, Value | None] = {}
        for key in self._defined:
            path = [key]
            while (into := self._defined[path[-1]].get("into", path[-1])) and into not in path:
                path.append(into)
            # Two annotators may have merged two classes, each into the other.
            successors[key] = into and min(path[path.index(into) :], key=str)
        # Or each may have given a class the same name.
        standing = (key for key, successor in successors.items() if key == successor)
        names = {key: self._defined[key]["name"].casefold() for key in sorted(standing, key=str)}
        firsts = {name: key for key, name in reversed(names.items())}
        return {old: new and firsts[names[new]] for old, new in successors.items()}

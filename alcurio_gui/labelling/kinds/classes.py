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
from alcurio_gui.learn.emotions import emotion_named
from alcurio_gui.phrases import listing

CLASS = "class:"

_SYNONYMS = {"afraid": "fear", "scared": "fear", "joy": "happy", "joyful": "happy"}


def _sense(name: str) -> tuple[str | None, str]:
    """The same for the forms of one emotion's name, such as angry, Anger and ang.

    Kindred emotions stay apart, as corpora have both calm and neutral, or frustrated and angry.
    """
    word = name.strip().casefold()
    emotion = emotion_named(word)
    return emotion, _SYNONYMS.get(word, word)[:3] if emotion else word


class Classes(Question):
    """An answer is a class's key: its first name in lower case, which outlives any renaming.

    The part `class:KEY` has the class's `name` and `place`, and `into` once it has been merged into
    another class, or None once it has been deleted. It has `dropped` if it was left out before the
    start. The part `blind` says to leave the data's own labels unused. Without it they are used,
    unless every item has one.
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
        """Each item's label in the data, as a place in `classes`, if the data has this target."""
        if not (labels := dataset.labels.get(self.name)):
            return None
        places = {key: place for place, key in enumerate(self.classes)}
        theirs = (places.get(key or "", UNLABELLED) for key in self.matches(dataset).values())
        return np.array([*theirs, UNLABELLED])[labels.codes]

    def matches(self, dataset: Dataset) -> dict[str, Value | None]:
        """For each of the data's classes, the key of the class that it counts as, if any.

        That is the class of its name, or else the one that it was renamed or merged into, or else
        the one with another form of its name. A class named `other` stands for the rest, but not
        for a deleted class whose labels were in use: those items are asked again.
        """
        is_blind = self.is_blind(dataset)
        by_name: dict[Value, Value | None] = {
            old: new
            for old, new in self._successors.items()
            if new or not (is_blind or self._defined[old].get("dropped"))
        }
        by_name |= {name.casefold(): key for key, name in self.classes.items()}
        by_sense = {_sense(str(name)): key for name, key in by_name.items()}
        names = labels.classes if (labels := dataset.labels.get(self.name)) else ()
        known = (name for name in names if _sense(name) in by_sense)
        found = {name: by_name.get(name.casefold(), by_sense[_sense(name)]) for name in known}
        rest = by_name.get(OTHER)
        # If no class is recognised, the rest may hold any of them under another name.
        if set(found.values()) <= {rest, None} or emotion_named(self.classes.get(rest or "", "")):
            rest = None
        return {name: found.get(name, rest) for name in names}

    def listed(self, names: Sequence[str]) -> "Classes":
        """A question that has yet to start, with just these classes. None is renamed by place."""
        meant = self._meant_by(names)
        question = self.renamed([(meant.get(k, ""), name) for k, name in enumerate(names)])
        gone = (key for key, successor in question._successors.items() if not successor)
        return question.with_parts(
            {f"{CLASS}{key}": question._defined[key] | {"dropped": True} for key in gone}
        )

    def retyped(self, lines: Sequence[str]) -> "Classes":
        """A started question, after its classes' names have been edited, one to a line.

        A class follows its name to another line. One whose name is on no line takes the name that
        was typed over it, unless that is a class which has moved there.
        """
        meant = self._meant_by(lines)
        typed_over = {k: v for k, v in enumerate(self.classes.values()) if v not in meant.values()}
        olds = typed_over | meant
        return self.renamed([(olds.get(k, ""), line) for k, line in enumerate(lines)])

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
        known = {_sense(str(name)) for name in (*old, *self.classes.values(), *self._defined)}
        added = [("", name) for name in new if _sense(name) not in known]
        kept = [(name, name) for name in self.classes.values()]
        return self.renamed([*kept, *added]) if added else self

    def _meant_by(self, lines: Sequence[str]) -> dict[int, str]:
        """By line number, the present class that a line names. No class is on two lines."""
        meant: dict[int, str] = {}
        for form in (str.casefold, _sense):
            for place, name in enumerate(self.classes.values()):
                same = [k for k, line in enumerate(lines) if form(line.strip()) == form(name)]
                if name not in meant.values() and (free := [k for k in same if k not in meant]):
                    meant[place if place in free else free[0]] = name
        return meant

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

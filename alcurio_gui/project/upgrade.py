"""Giving a project the encoder's features while someone is labelling it.

All that takes long is done without the session's lock: downloading, measuring, and preparing the
learners. Only the change of features holds it, and answers and the open question are not touched.
"""

import json
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import write_json
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.annotations import Document
from alcurio_gui.labelling.class_learner import RECOMMENDED
from alcurio_gui.paths import data_folder
from alcurio_gui.project.feature_sets import (
    BUILTIN,
    ENCODER,
    FeatureSet,
    measured,
    sets_in,
    side_by_side,
    unmeasured,
    with_companions,
)
from alcurio_gui.project.project import Project
from alcurio_gui.project.recordings import is_audio_missing

_ROWS_PER_WRITE = 1_000  # An answer may have to wait for one such write.


def consent() -> bool | None:
    """Whether the user wants the encoder for their projects. None until they have said."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return json.loads((data_folder() / "encoder.json").read_bytes())["wanted"] is True
    return None


def remember_consent(is_wanted: bool) -> None:
    with suppress(AlcurioError):  # They are asked again, at worst.
        write_json(data_folder() / "encoder.json", {"wanted": is_wanted})


class Ready(NamedTuple):
    """A project's data set, and its successor with more features."""

    before: Dataset
    after: Dataset
    in_use: list[str]
    settings: Document  # those of the learners that are to change, by their documents' names


class Upgrade:
    """Call `prepare` on any thread, and then `take_over`. It can be stopped and begun again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._refused: set[tuple[str, str]] = set()  # feature sets, and items that they refused

    @property
    def is_possible(self) -> bool:
        """Whether the project has its recordings, and features that the encoder's go with."""
        dataset = self._project.dataset
        has_audio = bool(dataset.audio) and not is_audio_missing(dataset)
        return has_audio and self._project.items.in_use[:1] in ([BUILTIN], [ENCODER])

    @property
    def is_begun(self) -> bool:
        """Whether the project learns from the encoder already, for some of its items at least."""
        return ENCODER in self._project.items.in_use

    @property
    def is_due(self) -> bool:
        """Whether there is something to measure that the user has not decided against."""
        if not self.is_possible:
            return False
        if self.is_begun:
            return any(len(self._waiting(name)) for name in self._wanted())
        return not (self._is_chosen or self._project.dataset.synthetic)

    @property
    def needs_encoder(self) -> bool:
        return len(self._waiting(ENCODER)) > 0

    def decline(self) -> None:
        """This project stays with its features until the user changes them."""
        with self._project.session.lock:
            self._project.items.store(features_chosen=True)

    def prepare(self, progress: Progress) -> Ready | None:
        """Measure what is lacking, and make the learners ready. None if nothing came of it."""
        project, sets = self._project, []
        with project.session.lock:
            before, in_use = project.dataset, self._wanted()
            versions = {id: project.items.version(id) for id in project.items.mends}
        for name in in_use:
            if len(rows := self._waiting(name, before)):
                found, notes = measured(before, rows, name, progress, background=True)
                kept_by = np.array([versions.get(id, id) for id in found.ids], object)
                self._store(replace(found, ids=kept_by), progress)
                self._refused |= {(name, id) for id in set(before.ids[rows]) - set(found.ids)}
                project.notify(*notes)
                sets += [found] if len(found.ids) else []
        if not sets:
            return None
        progress("Preparing the model", 0, 0)
        values, names = side_by_side(before, [*sets_in(before), *sets], in_use)
        after = replace(before, features=values, feature_names=names)
        return Ready(before, after, in_use, self._rehearse(after, progress))

    def take_over(self, ready: Ready) -> bool:
        """Learn from the new features, unless the project's items have changed meanwhile."""
        with self._project.session.lock:
            if is_current := self._project.dataset is ready.before:
                self._project.items.take_over(ready.after, features=ready.in_use, **ready.settings)
        return is_current

    @property
    def _is_chosen(self) -> bool:
        return bool(self._project.file.documents.get("features_chosen"))

    def _wanted(self) -> list[str]:
        items = self._project.items
        if self.is_begun and self._is_chosen:
            return items.in_use
        return with_companions([ENCODER, *items.in_use])

    def _waiting(self, name: str, dataset: Dataset | None = None) -> Ints:
        """The rows that a feature set has yet to measure."""
        dataset = dataset or self._project.dataset
        rows = unmeasured(dataset, name)
        return np.compress([(name, id) not in self._refused for id in dataset.ids[rows]], rows)

    def _store(self, found: FeatureSet, progress: Progress) -> None:
        for start in range(0, len(found.ids), _ROWS_PER_WRITE):
            progress("Saving the features", start, len(found.ids))
            rows = slice(start, start + _ROWS_PER_WRITE)
            part = replace(found, ids=found.ids[rows], values=found.values[rows])
            with self._project.session.lock:
                self._project.items.store([part])

    def _rehearse(self, dataset: Dataset, progress: Progress) -> Document:
        """Let spare learners choose a question, so that the session's own find all prepared.

        Returns the settings that are to change.
        """
        session, changed = self._project.session, {}
        with session.lock:
            jobs = [
                (question, session.settings(question), list(session.answers[key].final))
                for key, question in session.questions.items()
            ]
        for question, settings, answers in jobs:
            progress("Preparing the model", 0, 0)
            if _is_default_of_old(settings) and not self.is_begun:
                settings |= {"model": RECOMMENDED["model"], "components": "all"}
                changed[f"settings/{question.key}"] = settings
            learner = question.learner(dataset, settings, [])
            for annotation in answers:
                learner.answers.add(annotation)
            learner.follow(learner.answers, ())
            learner.choose()
        assert dataset.rows  # This index, too, is made once.
        return changed


def _is_default_of_old(settings: Document) -> bool:
    """Version 0.2.0 saved its default model with each project. It makes little of the encoder."""
    return settings.get("model") == "logistic" and settings.get("components") == 40

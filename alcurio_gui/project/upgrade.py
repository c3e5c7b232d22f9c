"""Measuring more for a project while someone is labelling it.

A project that began on a sample gets ever larger ones, and then all of its folder. After that, it
can get the encoder's features.

All that takes long is done without the session's lock: downloading, measuring, and preparing the
learners. Only the final change holds it, and answers and the open question are not touched.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.annotations import Document
from alcurio_gui.labelling.class_learner import RECOMMENDED
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.feature_sets import (
    BUILTIN,
    ENCODER,
    FeatureSet,
    unmeasured,
    with_companions,
)
from alcurio_gui.project.measuring import FIRST_SAMPLE, measure_set, read_beyond
from alcurio_gui.project.project import Project
from alcurio_gui.project.recordings import is_audio_missing

_GROWTH = 8  # Each sample is this many times the last, so that the questions do not run out.
_ROWS_PER_WRITE = 1_000  # An answer may have to wait for one such write.


class Ready(NamedTuple):
    """A project's data set, and a draft of its items that is to succeed it."""

    before: Dataset
    draft: Collection
    settings: Document  # those of the learners that are to change, by their documents' names
    notes: list[str]  # for the user


class Upgrade:
    """Call `prepare` on any thread, and then `take_over`. It can be stopped and begun again."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._sample_size = FIRST_SAMPLE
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
        """Whether the encoder has something to measure, and the user has not declined."""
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

    def prepare(self, progress: Progress, **options: Any) -> Ready | None:
        """Measure what is lacking, and make the learners ready. None if nothing came of it.

        `options` answer the questions that reading more of the folder has raised.
        """
        project, sample = self._project, None
        if (dataset := project.dataset).sample_of:
            size = _GROWTH * max(self._sample_size, len(dataset))
            sample = read_beyond(dataset, options, progress, sample=size, background=True)
            self._sample_size = size
        with project.session.lock:
            before, draft, in_use = project.dataset, project.items.draft(), self._wanted()
        if sample:
            notes = draft.replace_sample(sample, progress)
        else:
            notes = self._measure(draft, in_use, progress)
        if draft.dataset is before:
            project.notify(*notes)
            return None
        for each in draft.sets_beyond(project.items):
            self._store(each, progress)
        return Ready(before, draft, self._rehearse(draft, progress), notes)

    def take_over(self, ready: Ready) -> bool:
        """Go on with the draft, unless the project has changed in a way that it does not know."""
        project, draft = self._project, ready.draft
        with project.session.lock:
            is_current = project.dataset is ready.before
            if is_current := is_current and project.items.mentioned() <= draft.dataset.rows.keys():
                project.items.take_over(draft, **ready.settings)
        return is_current

    def _measure(self, draft: Collection, in_use: list[str], progress: Progress) -> list[str]:
        """Give a draft whatever it lacks of some feature sets. Returns notes."""
        dataset, sets, notes = draft.dataset, [], []
        for name in in_use:
            if len(rows := self._waiting(name, dataset)):
                found, problems = measure_set(dataset, rows, name, progress, background=True)
                self._refused |= {(name, id) for id in set(dataset.ids[rows]) - set(found.ids)}
                versions = np.array(list(map(draft.version, found.ids)), object)
                sets += [replace(found, ids=versions)] if len(versions) else []
                notes += problems
        if sets:
            draft.store(sets, features=in_use)
            draft.assemble()
        return notes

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

    def _rehearse(self, draft: Collection, progress: Progress) -> Document:
        """Let spare learners choose a question, so that the session's own find all prepared.

        Returns the settings that are to change.
        """
        session, changed = self._project.session, {}
        is_new_encoder = ENCODER in draft.in_use and not self.is_begun
        with session.lock:
            jobs = [
                (question, session.settings(question), list(session.answers[key].final))
                for key, question in session.questions.items()
            ]
        for question, settings, answers in jobs:
            progress("Preparing the model", 0, 0)
            if _has_the_default_model_of_0_2(settings) and is_new_encoder:
                settings |= {"model": RECOMMENDED["model"], "components": "all"}
                changed[f"settings/{question.key}"] = settings
            learner = question.learner(draft.dataset, settings, [])
            for annotation in answers:
                learner.answers.add(annotation)
            learner.follow(learner.answers, ())
            learner.choose()
        assert draft.dataset.rows  # This index, too, is made once.
        return changed


def _has_the_default_model_of_0_2(settings: Document) -> bool:
    """Version 0.2.0 saved its default model with each project. It makes little of the encoder."""
    return settings.get("model") == "logistic" and settings.get("components") == 40

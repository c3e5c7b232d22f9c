"""Learning classes from the answers: a run of the sampler, with audits mixed in."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from alcurio_gui.arrays import Columns, Floats, Ints
from alcurio_gui.data.dataset import UNLABELLED, Dataset, Labels
from alcurio_gui.data.task import Task, prepared_like
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling import audit
from alcurio_gui.labelling.annotations import Annotation, Document, How, Value
from alcurio_gui.labelling.assessment import Assessment, assess, doubted
from alcurio_gui.labelling.columns import places, verdicts, with_constant
from alcurio_gui.labelling.predictions import Rule, predict, recording_columns
from alcurio_gui.labelling.prepared import prepared, shared_task
from alcurio_gui.labelling.quality import Labelled
from alcurio_gui.labelling.question import ALIKE, ActiveLearner, Query, Question
from alcurio_gui.labelling.reasons import (
    CHOSEN,
    MadeCut,
    cuts_in,
    pool_sizes,
    reason_document,
    space_of,
)
from alcurio_gui.learn.logspace import log_odds, probabilities
from alcurio_gui.phrases import listing
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.picks import Given, Pick
from alcurio_gui.sampling.run import Run
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import Settings, setting

# Chosen by simulating the job from no labels: see docs/quality.md.
RECOMMENDED = {"strategy": "curiosity-plus", "model": "gp"}

_AUDIT_FROM = 30  # labels; before that, the model's scores are too wild to stratify by


@dataclass(frozen=True)
class Aim(Settings):
    """What the questions are for, besides teaching the model."""

    find: str = setting("", "Asks for the items that most likely have this class.")
    audit: float = setting(
        0.1,
        "The share of questions that are drawn at random, to measure the model's quality.",
        low=0,
        high=0.5,
        label="Audit share",
    )
    budget: int = setting(0, "Stops asking after this many answers. 0 is no limit.", low=0)


class ClassLearner(ActiveLearner):
    """Its items are numbered as in `task.pool`, and its classes as in `classes`."""

    def __init__(
        self,
        question: Question,
        classes: Mapping[Value, str],
        truth: Ints | None,
        dataset: Dataset,
        settings: Document,
        log: list[Query],
    ) -> None:
        """`classes` are names by key, and `truth` has the data's own labels."""
        super().__init__(question, dataset)
        self.classes, self._truth, self._log = tuple(classes.values()), truth, log
        self.codes = {key: code for code, key in enumerate(classes)}
        self.aim = Aim().taking(settings)
        values = RECOMMENDED | {k: v for k, v in settings.items() if k not in Aim.declared()}
        for name in ("strategy", "model"):
            try:
                Setup.of(**{name: values[name]})
            except AlcurioError as error:  # It may come from a plugin that is not loaded.
                self.notices.append(f"{error} Going on with {RECOMMENDED[name]}.")
                values[name] = RECOMMENDED[name]
        self.setup = Setup.of(**values, start="none", budget=len(dataset))

    @cached_property
    def task(self) -> Task:
        name, dataset, truth = self.question.name, self.dataset, self._truth
        if truth is not None:
            dataset = replace(dataset, labels={name: Labels(self.classes, truth)}, ratings={})
        elif name in dataset.ratings:
            dataset = replace(dataset, labels={})
        else:
            dataset, name = dataset.bare(), ""
        how = self.setup.preparation.but(target=name)
        return prepared(
            self.dataset,
            self.question.key,
            (how, self.classes, None if truth is None else truth.tobytes()),
            lambda: shared_task(self.dataset, dataset, how, self.classes),
        )

    @property
    def weights(self) -> Floats | None:
        """The model's log weights on the pool, once there is a model."""
        return None if self._why_no_model() else self.run.known().weights

    def learn_all(self, annotations: list[Annotation]) -> None:
        task = self.task
        if not set(self.setup.plane) <= set(task.space.names):
            self.setup = self.setup.but(plane=())
        self.run, self._hows = Run(self.setup, task), Counter(each.how for each in annotations)
        said = {each.items[0]: self.codes.get(each.value) for each in annotations}
        labels = {}
        for id, label in (said | dict.fromkeys(self.closed)).items():
            if (item := task.item(id)) is None:
                continue
            if label is None:
                self.run.bar(item)
            else:
                labels[item] = label
        has_zones = labels and self.run.known().partition
        self.cuts: list[MadeCut] = cuts_in(self._log, self.space) if has_zones else []
        self._cuts_logged = len(self.cuts)
        if labels:
            reasons = [Given(item, "an earlier answer") for item in labels]
            self.run.record(reasons, list(labels.values()), {c.zone: c.place for c in self.cuts})

    def learn(self, annotation: Annotation) -> None:
        if (item := self.task.item(annotation.items[0])) is None:
            return
        if annotation.is_skip:
            self.run.bar(item)
        else:
            self.run.record([Given(item, "an answer")], [self.codes[annotation.value]])
            made = self.run.batches[-1].cuts.items()
            self.cuts += [MadeCut(self.run.labels, zone, place) for zone, place in made]
        self._hows[annotation.how] += 1

    def choose(self) -> list[Query]:
        run, known = self.run, self.run.known()
        if 0 < self.aim.budget <= self._hows.total() - self._hows[How.DATA]:
            return []
        items, taught = known.unlabelled, np.unique(known.answers)
        if len(items) and len(taught) > 1:
            if run.labels >= _AUDIT_FROM and self._is_audit_due():
                item, weight = audit.draw(known, self.setup.seed)
                reason = Given(item, "drawn at random, to audit the model")
                return [self._query(reason, How.AUDITED, weight)]
            if (wanted := self.codes.get(self.aim.find, UNLABELLED)) in taught:
                best = items[log_odds(known.weights, wanted)[items].argmax()]
                return [self._query(Given(int(best), "a search for more of a class"))]
        run.withdraw()
        return list(map(self._query, run.pending)) if run.ask() else []

    def settings(self, changes: Mapping[str, Any]) -> Document:
        aim = self.aim.taking(changes)
        if changes.get("find"):
            aim = aim.but(find=self.question.read(aim.find))
        setup = self.setup.updated({k: v for k, v in changes.items() if k not in Aim.declared()})
        if reading := setup.foreknowledge():
            raise AlcurioError(f"Only a simulation has the labels for this: {listing(reading)}.")
        if setup.noise or setup.start != "none" or setup.changes:
            raise AlcurioError("noise, start and changes are settings of a simulation.")
        values = setup.flat(every=True).items()
        unused = {"start", "budget", "target", *Source.declared()}
        return {name: value for name, value in values if name not in unused} | aim.settings()

    def opinion(self, id: str) -> list[str]:
        parts, item = [], self.task.item(id)
        if item is not None and self.task.truth[item] != UNLABELLED:
            parts.append(f"{self.classes[self.task.truth[item]]} in the data")
        if item is not None and (weights := self.weights) is not None:
            shares = probabilities(weights[:, [item]])[:, 0]
            parts.append(f"P({self.classes[shares.argmax()]}) = {shares.max():.2f}")
        return parts

    def doubts(self) -> list[Annotation]:
        return [] if self._why_no_model() else doubted(self._labelled())

    def progress(self) -> Assessment:
        # An item that a colleague was asked still counts as asked once it has been settled.
        votes = (vote for items in self.answers.settled for vote in self.answers.about(items))
        sizes = {vote.items[0]: 0 for vote in votes if vote.how in CHOSEN} | pool_sizes(self._log)
        task = self.task
        return assess(self._labelled(), self.classes, task.truth, sizes, task.tells_items_apart)

    def table(
        self, name: str, new: Dataset | None, per_recording: bool = False, **options: Any
    ) -> Columns:
        """A row for each item, or for each recording. `options` are those of a `Rule`."""
        rule = Rule.from_settings(options, "export")
        flagged = self.codes[self.question.read(rule.flag)] if rule.flag else None
        dataset, weights = new or self.dataset, self.weights
        rows = self.task.rows if self.dataset.feature_names and not new else np.arange(len(dataset))
        if new and weights is None:
            raise AlcurioError(f"There is no model to apply: {self._why_no_model()}")
        if new:
            known = self.run.known()
            weights = known.learner.fitted(known.labels)(prepared_like(self.task, new))
        ids = dataset.ids[rows].tolist()
        answers = [None if new else self.answers.get((id,)) for id in ids]
        usable = self._is_usable(new)[rows]
        labels = [self.question.words(a.value) if a and not a.is_skip else "" for a in answers]
        shares = None if weights is None else self._labelled().shares
        predictions, words = predict(weights, shares, usable, self.classes, rule, flagged)
        words = words or f"no prediction: {self._why_no_model()}"
        columns: Columns = {"id": ids, "label": labels, **predictions, **places(dataset, rows)}
        if not new:
            columns |= verdicts(answers, "class")
        if per_recording:
            columns = recording_columns(columns, usable, self.classes)
        return with_constant(columns, "rule", words)

    @cached_property
    def space(self) -> str:
        """The checksum of the items and axes that its zones are cut in."""
        return space_of(self.dataset, self.setup.flat(every=True))

    def _why_no_model(self) -> str:
        known = self.run.known() if self.dataset.feature_names else None
        if not known or len(np.unique(known.answers)) < 2:
            return "it needs features, and labels of two classes."
        return known.learner.why_unfitted(known.labels) if self.task.tells_items_apart else ALIKE

    def _labelled(self) -> Labelled:
        known, task = self.run.known(), self.task
        ids = task.dataset.ids[task.rows[known.labelled]]
        annotations = (self.answers.get((id,)) for id in ids)
        return Labelled(known, self.setup.policy, list(filter(None, annotations)))

    def _query(self, reason: Pick, how: How = How.ASKED, weight: float = 0.0) -> Query:
        why = reason_document(reason, self.setup.policy, self.space, self.cuts, self._cuts_logged)
        why["items"] = self.dataset.sample_of or len(self.task.pool)  # A sample stands for all.
        self._cuts_logged = len(self.cuts)
        return Query((self.task.id(reason.item),), how, weight, why)

    def _is_audit_due(self) -> bool:
        """Audits are evenly spaced among the questions that the annotator hears."""
        heard, share = self._hows[How.ASKED] + self._hows[How.AUDITED], self.aim.audit
        return int((heard + 1) * share + 1e-9) > int(heard * share + 1e-9)

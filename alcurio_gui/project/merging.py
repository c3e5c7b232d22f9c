"""Merging projects: the union of their items and actions, in a new file.

Nothing in the result depends on the order of the projects, or on how often one has been merged.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling.annotations import (
    MENDED,
    RETIRED,
    Action,
    Annotation,
    Document,
    Edit,
)
from alcurio_gui.labelling.answers import key_of
from alcurio_gui.labelling.given import staying_blind
from alcurio_gui.labelling.guidelines import EXAMPLE
from alcurio_gui.labelling.kinds.classes import CLASS
from alcurio_gui.labelling.ledger import Ledger, folded
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.format2 import as_json
from alcurio_gui.project.identities import Copy
from alcurio_gui.project.merged_items import MergedItems
from alcurio_gui.project.merged_turns import overruling
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.readers.source import PROJECT_SUFFIX


class Merged(NamedTuple):
    path: Path
    items: int
    answers: dict[str, int]  # the votes of each annotator
    notes: list[str]

    def __str__(self) -> str:
        people = listing(f"{name} ({count:,})" for name, count in self.answers.items())
        said = counted(sum(self.answers.values()), "answer")
        by = f", by {people}" if people else ""
        return f"{self.path.name} has {counted(self.items, 'item')} and {said}{by}."


def merge(
    projects: Iterable[str | Path], out: str | Path, progress: Progress = unwatched
) -> Merged:
    """Write a new project with everything that some projects hold. They stay as they are."""
    projects = [projects] if isinstance(projects, str | Path) else projects
    paths = list(dict.fromkeys(Path(path).expanduser().resolve() for path in projects))
    out = Path(out).expanduser().resolve()
    if not paths:
        raise AlcurioError("Name the projects to merge.")
    if out.suffix.lower() != PROJECT_SUFFIX:
        raise AlcurioError(f"{out}: a project's name must end in {PROJECT_SUFFIX}.")
    if out.exists():
        raise AlcurioError(f"{out} exists already, and was left as it is. Choose another name.")
    copies = []
    for done, path in enumerate(paths):
        progress("Reading the projects", done, len(paths))
        copies.append(Copy(path, progress))
    copies.sort(key=_precedence, reverse=True)
    merged, file = MergedItems(copies), ProjectFile()
    for first, second in itertools.combinations(copies, 2):
        _check_questions(first, second)
    file.items, about_items = merged.items(out, progress)
    file.features = merged.features()
    file.actions = _actions(copies, merged.renaming)
    file.log = {id: e for c in reversed(copies) for id, e in _log(c, merged.renaming[c])}
    file.documents = _documents(copies) | about_items
    items = Collection(file)
    notes = _choose_features(copies, file, items)
    standing = [set(copy.ledger.in_force) for copy in copies]
    undoing, overruled = overruling(file.actions, standing, items.versions)
    file.actions |= undoing
    items.assemble()
    if overruled:
        notes.append(
            f"The projects mended the same sound differently, at {listing(overruled, 5)}. The "
            "latest mend holds. Answers about a turn that only another one made no longer count."
        )
    ledger = Ledger(file.actions, items.dataset)
    restored = _restored_classes(copies, ledger)
    file.actions |= restored | _still_blind(copies, ledger, items.dataset)
    notes += [
        f"The class {edit.value['name']} was deleted in one project and kept for another."
        for action in restored.values()
        for edit in action.edits
    ]
    notes += _namesakes(copies, merged.renaming)
    if all(copy.items.dataset.sample_of for copy in copies):
        notes.append(
            "Each project had only a sample of its folder. Add the folder to get the rest."
        )
    progress("Writing", 0, 0)
    file.save_as(out, {})
    file.close()
    return Merged(out, len(items.dataset), _tally(Ledger(file.actions, items.dataset)), notes)


def _precedence(copy: Copy) -> tuple[bool, str, str]:
    """Settings come from the project last worked on, and from a file handed out only at need."""
    file = copy.file
    return "share" not in file.documents, max(file.actions, default=""), as_json(file.documents)


def _check_questions(first: Copy, second: Copy) -> None:
    """Refuse projects in which one answer would mean two things."""
    for key in sorted(first.ledger.questions.keys() & second.ledger.questions.keys()):
        ours, theirs = first.ledger.questions[key], second.ledger.questions[key]
        if ours.is_ordered and list(ours.parts["scale"]) != list(theirs.parts["scale"]):
            a, b = ("from {:g} to {:g}".format(*each.parts["scale"]) for each in (ours, theirs))
            raise AlcurioError(
                f"The scales of {ours.name} clash: it runs {a} in {first.name}, and {b} in "
                f"{second.name}. Ratings on different scales cannot be merged. Nothing was written."
            )
        for part in sorted(ours.parts.keys() & theirs.parts.keys()):
            if not part.startswith(CLASS):
                continue
            names = [folded(each.parts[part]["name"]) for each in (ours, theirs)]
            are_apart = (
                _last_edit(first.ledger, key, part) not in second.file.actions
                and _last_edit(second.ledger, key, part) not in first.file.actions
            )
            if are_apart and len({*names, folded(part.removeprefix(CLASS))}) == 3:
                raise AlcurioError(
                    f'The class {part.removeprefix(CLASS)} was renamed "{names[0]}" in '
                    f'{first.name} and "{names[1]}" in {second.name}. '
                    "Give it one name in both. Nothing was written."
                )


def _last_edit(ledger: Ledger, question: str, part: str) -> str:
    """The id of the action that gave a part of a question its value."""
    actions = reversed(ledger.in_force.values())
    return next(a.id for a in actions if any(edit[:2] == (question, part) for edit in a.edits))


def _actions(
    copies: Sequence[Copy], renaming: Mapping[Copy, Mapping[str, str]]
) -> dict[str, Action]:
    """A file that was handed out may hold only one person's part of an import."""
    actions: dict[str, Action] = {}
    for copy in copies:
        for id, action in copy.file.actions.items():
            known = actions.get(id)
            if not known or known.annotations != action.annotations:
                new = _renamed(action, renaming[copy])
                said = {each.id: each for each in (*new.annotations, *(known or new).annotations)}
                ordered = sorted(said.values(), key=lambda each: (len(each.id), each.id))
                actions[id] = (known or new)._replace(annotations=tuple(ordered))
    return dict(sorted(actions.items()))


def _renamed(action: Action, ids: Mapping[str, str]) -> Action:
    def annotation(each: Annotation) -> Annotation:
        return each._replace(items=tuple(ids.get(id, id) for id in each.items))

    def edit(each: Edit) -> Edit:
        subject, part, value = each
        if subject == MENDED:
            value = [ids.get(value[0], value[0]), *value[1:]]
        if subject in (MENDED, RETIRED):
            part = ids.get(part, part)
        elif (example := part.removeprefix(EXAMPLE)) != part:
            part = EXAMPLE + ids.get(example, example)
        return Edit(subject, part, value)

    said, edits = tuple(map(annotation, action.annotations)), tuple(map(edit, action.edits))
    return action._replace(annotations=said, edits=edits)


def _log(copy: Copy, ids: Mapping[str, str]) -> Iterator[tuple[str, Document]]:
    for key, entry in copy.file.log.items():
        match entry:
            case {"query": [[*items], *rest]}:
                yield key, entry | {"query": [[ids.get(id, id) for id in items], *rest]}


def _documents(copies: Sequence[Copy]) -> Document:
    documents = {id: each for copy in reversed(copies) for id, each in copy.file.documents.items()}
    documents.pop("share", None)  # The merged project is the whole team's.
    wholes = [copy for copy in copies if not copy.items.dataset.sample_of]
    for name, some in (("imported", copies), ("listed", wholes)):
        documents[name] = sorted({e for c in some for e in c.file.documents.get(name, ())})
    return documents | {"id": min(copy.file.documents["id"] for copy in copies)}


def _choose_features(copies: Sequence[Copy], file: ProjectFile, items: Collection) -> list[str]:
    """Use the projects' features that the most items have, and say if some items lack them."""

    def lacking(names: tuple[str, ...]) -> int:
        columns = {each.name: each.columns for _, each in sorted(file.features.items())}
        sets = [each for each in file.features.values() if each.columns == columns[each.name]]
        measured = {id for each in sets if each.name in names[:1] for id in each.ids}
        return sum(id not in measured for part in file.items.values() for id in part.ids)

    names = min(dict.fromkeys(tuple(copy.items.in_use) for copy in copies), key=lacking)
    file.documents["features"] = list(names)
    items.assemble()
    advice = "Their answers are kept. Change the features, to learn from them too."
    count = lacking(names) if names else 0
    return (
        [f"The features in use are missing for {counted(count, 'item')}. {advice}"] if count else []
    )


def _restored_classes(copies: Sequence[Copy], merged: Ledger) -> dict[str, Action]:
    """Actions that bring back a class which one person deleted while another was giving it."""
    actions: dict[str, Action] = {}
    for key, question in merged.questions.items():
        for part, value in question.parts.items():
            if not (part.startswith(CLASS) and value.get("into", part) is None):
                continue
            deletion = _last_edit(merged, key, part)
            given = (
                vote
                for copy in copies
                if deletion not in copy.file.actions and key in copy.ledger.answers
                for votes in copy.ledger.answers[key].votes.values()
                for vote in votes.values()
                if vote.id and vote.value == part.removeprefix(CLASS)
            )
            aware = [copy.file.actions for copy in copies if deletion in copy.file.actions]
            if any(all(v.id.rpartition("-")[0] not in known for known in aware) for v in given):
                id = f"{deletion}+{part.encode().hex()}"  # It sorts straight after the deletion.
                kept = {name: each for name, each in value.items() if name != "into"}
                actions[id] = Action(id, "", "", edits=(Edit(key, part, kept),))
    return actions


def _still_blind(copies: Sequence[Copy], merged: Ledger, dataset: Dataset) -> dict[str, Action]:
    """Actions that go on keeping back the labels that people have answered without."""
    actions: dict[str, Action] = {}
    for copy in copies:
        for edit in staying_blind(copy.ledger.questions.values(), copy.items.dataset, dataset):
            answers = merged.answers[edit.subject]
            if answers.annotators() and edit.part not in answers.question.parts:
                id = f"{_last_edit(merged, edit.subject, 'name')}+{edit.subject.encode().hex()}"
                actions[id] = Action(id, "", "", edits=(edit,))
    return actions


def _namesakes(copies: Sequence[Copy], renaming: Mapping[Copy, Mapping[str, str]]) -> list[str]:
    """A note for each name under which two projects have answered for the same items, apart."""
    given: dict[tuple[object, ...], tuple[Copy, str]] = {}
    twice: dict[str, set[object]] = {}
    for copy in copies:
        for key, answers in copy.ledger.answers.items():
            for vote in (v for votes in answers.votes.values() for v in votes.values() if v.id):
                items = key_of(tuple(renaming[copy].get(id, id) for id in vote.items))
                action = vote.id.rpartition("-")[0]
                other, theirs = given.setdefault(
                    (key, items, folded(vote.annotator)), (copy, action)
                )
                if action not in other.file.actions and theirs not in copy.file.actions:
                    twice.setdefault(vote.annotator, set()).add(items)
    return [
        f"{name} answered for {counted(len(items), 'item')} in more than one project, and the "
        "latest answer counts. If that is two people, have each sign with a name of their own "
        "(File ▸ Your name), and merge again."
        for name, items in sorted(twice.items())
    ]


def _tally(ledger: Ledger) -> dict[str, int]:
    votes = (votes for answers in ledger.answers.values() for votes in answers.votes.values())
    names = sorted(name for each in votes for name in each if name)
    return {name: len(list(same)) for name, same in itertools.groupby(names)}

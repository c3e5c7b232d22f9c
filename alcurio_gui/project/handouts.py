"""Handing out work: a copy of the project for each person, without their colleagues' answers."""

import math
import re
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.annotations import REPLACED, Document
from alcurio_gui.labelling.guidelines import Guidelines
from alcurio_gui.labelling.ledger import Ledger, folded
from alcurio_gui.labelling.overlap import Share, Sharing
from alcurio_gui.labelling.question import Question
from alcurio_gui.labelling.session import Session
from alcurio_gui.labelling.together import asked_with
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project import setup_files
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.readers.source import PROJECT_SUFFIX, Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import setting

_AUDIO = "audio"  # the folder beside a file that was handed out with its recordings


@dataclass(frozen=True)
class Handout(Sharing):
    """What each person gets."""

    answers: int = setting(
        0,
        "Each person is done after this many questions. 0 is their whole share.",
        low=0,
        label="Questions each",
    )
    audio: bool = setting(
        False,
        "Gives each person a folder with their file and a copy of their recordings.",
        label="With the recordings",
    )


def hand_out(
    file: ProjectFile,
    items: Collection,
    session: Session,
    names: Sequence[str],
    folder: Path,
    handout: Handout,
    progress: Progress,
) -> list[Path]:
    """Write every person's file, or none. The project itself stays as it is."""
    with session.lock:
        ledger, question = session.ledger, session.question()
        if not question:
            raise AlcurioError("There is no question to hand out yet. Name the classes first.")
        names = _checked(names, ledger)
        common, shares = _dealt(session, question, names, handout)
    paths = _paths(names, folder, file.path.stem if file.path else session.dataset.name, handout)
    examples = {
        id for q in ledger.questions.values() for id in Guidelines.of(q, items.dataset).examples
    }
    made: list[Path] = []
    try:
        for name, path, dealt in zip(names, paths, shares, strict=True):
            progress(f"Handing out to {name}", 0, 0)
            copy = _copy_for(name, file, ledger)
            heard = {
                id for a in copy.actions.values() for each in a.annotations for id in each.items
            }
            theirs = {*common, *dealt, *heard}
            withheld = [id for id in items.dataset.ids.tolist() if id not in theirs]
            copy.documents["share"] = Share(name, common, handout.answers, withheld)._asdict()
            copy.documents["sharing"] = {"overlap": handout.overlap, "repeats": handout.repeats}
            made.append(path.parent if handout.audio else path)
            if handout.audio:
                copy.documents |= _with_audio(file, items, theirs | examples, path, progress)
            elif audio := items.dataset.audio:
                copy.documents["audio"] = items.places(audio.folder, path)
            copy.save_as(path, {})
            copy.close()
    except BaseException:
        for path in made:
            if handout.audio:
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        raise
    return paths


def _checked(names: Sequence[str], ledger: Ledger) -> list[str]:
    names = names.split(",") if isinstance(names, str) else names
    people = [ledger.name(" ".join(name.split())) for name in names if name.strip()]
    if not people:
        raise AlcurioError("Name at least one person to hand work to.")
    if twice := {name for name in people if people.count(name) > 1}:
        raise AlcurioError(f"{listing(sorted(twice))} is named twice. Name each differently.")
    return people


def _dealt(
    session: Session, question: Question, names: list[str], handout: Handout
) -> tuple[list[str], list[list[str]]]:
    """The items that everyone gets, and each person's own.

    They are those that lack an answer, to the question or to one on the same listen. Once there
    are none, they go round for second opinions.
    """
    answers = session.answers[question.key]
    listen = [session.answers[each.key] for each in asked_with(session, question)]
    usable = [id for id in session.dataset.ids.tolist() if id not in session.closed]
    if len(usable) < len(question.item_columns):
        raise AlcurioError(
            f"{session.dataset.name} has {counted(len(usable), 'item')} to ask about, too few to "
            "hand out. Add some, or bring back any that are retired or unusable."
        )
    unsettled = [id for id in usable if (id,) not in answers.settled]
    ids = [id for id in usable if not all(each.get((id,)) for each in listen)] or [
        id for id in unsettled if not answers.votes_on((id,)).keys() >= set(names)
    ]
    if not ids:
        raise AlcurioError(f"{listing(names)} have answered for every item. Add some first.")
    rng = np.random.default_rng(zlib.crc32(" ".join(ids).encode()))
    ids = [ids[place] for place in rng.permutation(len(ids))]
    # Of a person's items, the common ones are to be the share `overlap`.
    overlap, people = handout.overlap, len(names)
    count = math.ceil(overlap * len(ids) / (people - overlap * (people - 1)) - 1e-9)
    if handout.answers:
        count = min(count, math.ceil(overlap * handout.answers) * len(question.item_columns))
    shares: dict[str, list[str]] = {name: [] for name in names}
    for id in ids[count:]:
        fresh = (n for n in names if any(n not in each.votes_on((id,)) for each in listen))
        shares[min(fresh, key=lambda name: len(shares[name]))].append(id)
    if idle := [name for name in names if count + len(shares[name]) < len(question.item_columns)]:
        raise AlcurioError(
            f"With {counted(len(ids), 'item')} left, {listing(idle)} would get nothing to answer. "
            "Name fewer people, or raise the overlap."
        )
    return ids[:count], list(shares.values())


def _paths(names: list[str], folder: Path, stem: str, handout: Handout) -> list[Path]:
    paths: list[Path] = []
    for name in names:
        title = re.sub(r"[^\w -]", "_", f"{stem} - {name}")
        while folded(title) in (folded(path.stem) for path in paths):
            title += "_"
        path = (
            folder / title / f"{title}{PROJECT_SUFFIX}"
            if handout.audio
            else folder / f"{title}{PROJECT_SUFFIX}"
        )
        if (taken := path.parent if handout.audio else path).exists():
            raise AlcurioError(
                f"{taken} exists already, and may hold answers. Choose another folder."
            )
        paths.append(path)
    return paths


def _copy_for(name: str, file: ProjectFile, ledger: Ledger) -> ProjectFile:
    """All the items and questions, with nobody's answers but this person's, nor the data's own."""
    copy = ProjectFile()
    copy.features = dict(file.features)
    copy.items = {
        id: replace(part, labels={}, ratings={}, details={}) for id, part in file.items.items()
    }
    copy.documents = {id: each for id, each in file.documents.items() if id != "imported"}
    first = file.items[min(file.items)]  # The project's own set-up may be about the data's labels.
    plain = Bookmark(Setup(source=Source(first.name).taking(first.origin)))
    copy.documents["bookmark"] = setup_files.to_document(plain)
    for id, action in sorted(file.actions.items()):
        own = tuple(a for a in action.annotations if ledger.signer(id, a.annotator) == name)
        is_edit = any(edit.subject != REPLACED for edit in action.edits)
        if own or is_edit or action.undoes in copy.actions:
            copy.actions[id] = action._replace(annotations=own)
    return copy


def _with_audio(
    file: ProjectFile, items: Collection, ids: set[str], path: Path, progress: Progress
) -> Document:
    """Copy some items' recordings to beside a file. Returns the documents that say so."""
    if not (audio := items.dataset.audio):
        raise AlcurioError(f"{items.dataset.name} has no recordings to hand out.")
    files = sorted({audio.files[items.dataset.rows[id]] for id in ids} - {""})
    if missing := [name for name in files if not (audio.folder / name).is_file()]:
        raise AlcurioError(
            f"{counted(len(missing), 'recording')} cannot be found: {listing(missing, 3)}. "
            "Locate the recordings, or hand out the work without them."
        )
    folder = path.parent / _AUDIO
    for done, name in enumerate(files):
        progress("Copying recordings", done, len(files))
        with writing(folder / _inside(name)) as draft:
            shutil.copyfile(audio.folder / name, draft)
    seen = file.documents.get("recordings", {}).items()
    moved = {name: [_inside(each[0]), *each[1:]] for name, each in seen}
    return {"audio": [_AUDIO], "recordings": moved}


def _inside(file: str) -> str:
    """A recording that lies outside the audio's folder gets a place within the copy's."""
    parts = PurePosixPath(file).parts
    return "/".join("_" if part in ("..", "/") else part.replace(":", "_") for part in parts)

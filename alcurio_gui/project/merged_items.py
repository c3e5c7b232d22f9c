"""The items, features and recordings of several projects as those of one."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from alcurio_gui.data.combining import concatenate, take
from alcurio_gui.data.dataset import UNLABELLED, Dataset, Labels, Votes
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.annotations import Document
from alcurio_gui.project import recordings
from alcurio_gui.project.feature_sets import FeatureSet
from alcurio_gui.project.growth import free_ids
from alcurio_gui.project.identities import FIRST_IDS, Copy, ItemIds, identities
from alcurio_gui.project.recordings import Seen, is_audio_missing


class MergedItems:
    """An item keeps the place and the id under which it was first added, in whichever project."""

    def __init__(self, copies: Sequence[Copy]) -> None:
        self._copies, found = copies, identities(copies)
        self._parts: dict[str, Dataset] = {}
        self._members: list[ItemIds] = []  # in the order of the parts' rows
        placed: set[int] = set()
        firsts: list[str] = []
        versions = ((key, part, copy) for copy in copies for key, part in copy.file.items.items())
        for key, part, copy in sorted(versions, key=lambda each: _precedence(*each[:2])):
            rows = [row for row, name in enumerate(part.ids) if id(found[copy, name]) not in placed]
            if rows:
                self._parts[_free(key, self._parts)] = take(part, np.array(rows))
                self._members += (members := [found[copy, name] for name in part.ids[rows]])
                firsts += map(copy.first_id, part.ids[rows])
                placed.update(map(id, members))
        self._ids = free_ids(firsts)
        self._first_ids = {
            new: old for new, old in zip(self._ids, firsts, strict=True) if new != old
        }
        self.renaming: dict[Copy, dict[str, str]] = {copy: {} for copy in copies}  # old id: new id
        for new, same in zip(self._ids, self._members, strict=True):
            for copy, old in same.items():
                self.renaming[copy][old] = new
        for copy in copies:
            self._rename_mends(copy)

    def items(self, out: Path, progress: Progress) -> tuple[dict[str, Dataset], Document]:
        """The parts of the merged project, and the documents about them."""
        files, documents = self._recordings(out, progress)
        own = [(self.renaming[c], concatenate(list(c.file.items.values()))) for c in self._copies]
        parts, start = {}, 0
        for key, part in self._parts.items():
            rows = slice(start, start := start + len(part))
            part = replace(part, ids=np.array(self._ids[rows], object), sample_of=0)
            if part.audio:
                part = replace(part, audio=replace(part.audio, files=np.array(files[rows], object)))
            for renaming, theirs in own:
                part = _completed(part, theirs, [renaming[id] for id in theirs.ids])
            parts[key] = part
        return parts, documents | {FIRST_IDS: self._first_ids}

    def features(self) -> dict[str, FeatureSet]:
        """A set that several projects hold is kept once, under the latest of its keys."""
        latest: dict[bytes, tuple[str, FeatureSet]] = {}
        versions = ((key, each, c) for c in self._copies for key, each in c.file.features.items())
        for key, each, copy in sorted(versions, key=lambda version: version[0]):
            renaming = self.renaming[copy]
            ids = np.array([renaming.get(id, id) for id in each.ids], object)
            digest = hashlib.sha256(repr([each.name, each.columns, ids.tolist()]).encode())
            digest.update(each.values.tobytes())
            latest[digest.digest()] = key, replace(each, ids=ids)
        sets: dict[str, FeatureSet] = {}
        for _, (key, each) in sorted(latest.items(), key=lambda entry: (entry[1][0], entry[0])):
            sets[_free(key, sets)] = each
        return sets

    def _rename_mends(self, copy: Copy) -> None:
        """A turn that a person added takes the number, if any, of the item that it came from."""
        renaming = self.renaming[copy]
        for id, mend in copy.items.ever_mended:
            if id not in renaming:
                source = renaming[mend.source]
                old = mend.source.removeprefix(copy.first_id(mend.source))
                new = source.removeprefix(self._first_ids.get(source, source))
                renaming[id] = id.removesuffix(old) + new
            renaming[mend.version(id)] = mend.version(renaming[id])

    def _recordings(self, out: Path, progress: Progress) -> tuple[list[str], Document]:
        """Each item's recording by name, and where each of those is: wherever a project has it."""
        with_audio = [copy for copy in self._copies if copy.items.dataset.audio]
        if not with_audio:
            return [], {"audio": []}
        home = min(with_audio, key=lambda copy: is_audio_missing(copy.items.dataset))
        folder, names = _folder(home), {copy: _file_names(copy) for copy in with_audio}
        keys: dict[tuple[str, str], str] = {}  # by its first name and its checksum
        seen: dict[str, Seen] = {}
        at_hand: dict[tuple[Copy, str], bool] = {}
        files: list[str] = []
        lost: list[str] = []
        for done, same in enumerate(self._members):
            progress("Checking the recordings", done, len(self._members))
            places = [(c, names[c][same[c]]) for c in with_audio if names[c].get(same.get(c, ""))]
            best = next((p for p in places if _is_at_hand(*p, at_hand)), None)
            if not (place := best or next(iter(places), None)) or not (known := _seen(*place)):
                files.append(place[1] if place else "")
                continue
            if (mark := (place[1], known.checksum)) not in keys:
                key = keys[mark] = _free(place[1], seen, before="./")
                there = recordings.relative(_folder(place[0]) / known.file, folder)
                seen[key] = known._replace(file=there) if best else known
                lost += [] if best else [key]
            files.append(keys[mark])
        taken = {seen[key].file for key in seen.keys() - set(lost)}
        for key in lost:  # It must not be mistaken for another recording of its name.
            if seen[key].file in taken:
                seen[key] = seen[key]._replace(file=f"{seen[key].checksum}/{seen[key].file}")
            taken.add(seen[key].file)
        sounds = {
            self.renaming[copy].get(id, id): fingerprints
            for copy in reversed(with_audio)
            for id, fingerprints in copy.file.documents.get("sounds", {}).items()
        }
        return files, {
            "audio": home.items.places(folder, out),
            "recordings": seen,
            "sounds": sounds,
        }


def _folder(copy: Copy) -> Path:
    assert copy.items.dataset.audio
    return copy.items.dataset.audio.folder


def _file_names(copy: Copy) -> dict[str, str]:
    """The name under which each item's recording was added."""
    parts = (part for part in copy.file.items.values() if part.audio)
    return {id: f for p in parts if p.audio for id, f in zip(p.ids, p.audio.files, strict=True)}


def _seen(copy: Copy, name: str) -> Seen | None:
    fields = copy.file.documents.get("recordings", {}).get(name)
    return Seen(*fields) if fields else None


def _is_at_hand(copy: Copy, name: str, known: dict[tuple[Copy, str], bool]) -> bool:
    """Whether a project's recording is on this computer, with the contents that it should have."""
    if (copy, name) not in known:
        seen = _seen(copy, name)
        now = seen and recordings.look_at(_folder(copy), seen.file, seen)
        known[copy, name] = bool(seen and now and now.checksum == seen.checksum)
    return known[copy, name]


def _free(key: str, taken: Container[str], before: str = "") -> str:
    """The key, lengthened until it is not taken: by `before` in front, or else by + behind."""
    while key in taken:
        key = f"{before}{key}" if before else f"{key}+"
    return key


def _precedence(key: str, part: Dataset) -> tuple[bool, str, int]:
    """Samples come last. Otherwise the oldest part comes first, in its fullest copy.

    A file that was handed out has no labels or details.
    """
    return bool(part.sample_of), key, -len(part.labels) - len(part.ratings) - len(part.details)


def _completed(part: Dataset, theirs: Dataset, ids: list[str]) -> Dataset:
    """A part with the labels and ratings that it lacks, from another project's table of them."""
    if not (theirs.labels or theirs.ratings):
        return part
    places = np.array([part.rows.get(id, -1) for id in ids])  # of their rows in the part
    labels, ratings = dict(part.labels), dict(part.ratings)
    for name, new in theirs.labels.items():
        old = labels.get(name) or Labels((), np.full(len(part), UNLABELLED))
        gaps = (places >= 0) & (new.codes != UNLABELLED) & (old.codes[places] == UNLABELLED)
        if gaps.any():
            classes = {each.casefold(): each for each in (*old.classes, *new.classes)}
            numbers = np.array([list(classes).index(each.casefold()) for each in new.classes])
            codes = old.codes.copy()
            codes[places[gaps]] = numbers[new.codes[gaps]]
            labels[name] = Labels(tuple(classes.values()), codes)
    for name, rated in theirs.ratings.items():
        had = ratings.get(name) or replace(rated, values=np.full(len(part), np.nan), votes=None)
        gaps = (places >= 0) & np.isfinite(rated.values) & np.isnan(had.values[places])
        if gaps.any():
            values, votes = had.values.copy(), [had.votes] if had.votes else []
            values[places[gaps]] = rated.values[gaps]
            if singles := rated.votes:
                kept = gaps[singles.items]
                votes.append(
                    Votes(places[singles.items[kept]], singles.raters[kept], singles.values[kept])
                )
            columns = zip(*((v.items, v.raters, v.values) for v in votes), strict=True)
            joined = Votes(*map(np.concatenate, columns)) if votes else None
            ratings[name] = replace(had, values=values, votes=joined)
    return replace(part, labels=labels, ratings=ratings)

"""Changing a project's items and features, and keeping them true to their recordings."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Ints, Texts
from alcurio_gui.data.combining import concatenate, take, with_features_named
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.likeness import unlike
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.annotations import new_id
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project import recordings
from alcurio_gui.project.feature_sets import (
    TABLE,
    FeatureSet,
    blanks,
    is_folder,
    sets_in,
    side_by_side,
    with_companions,
)
from alcurio_gui.project.growth import clear_of, in_place_of, new_items
from alcurio_gui.project.measuring import check_encoder, features_for, measurable, measure_rows
from alcurio_gui.project.recordings import Seen, is_audio_missing
from alcurio_gui.project.stored_items import StoredItems
from alcurio_gui.speech.sets import FEATURE_SETS


class Collection(StoredItems):
    """Each change is worked out without the lock, which may take long, and then saved whole."""

    def begin(self, data: Dataset) -> None:
        """Take the first items."""
        if not len(data):
            raise AlcurioError(f"{data.name} has no items.")
        ids = data.ids if set(map(type, data.ids)) == {str} else list(map(str, data.ids))
        data = replace(data, ids=np.array(ids, dtype=object))
        sets = sets_in(data)
        listed = (
            recordings.recordings_in(data.audio.folder) if data.audio and is_folder(data) else ()
        )
        self._save(
            sets,
            data,
            features=[each.name for each in sets],
            audio=[data.audio.folder.as_posix()] if data.audio else [],
            listed=list(listed),
            id=new_id(after=""),
        )

    def unlisted(self) -> list[str]:
        """The recordings that have appeared in the folder that the project was read from."""
        if not (audio := self.dataset.audio) or not is_folder(self.dataset):
            return []
        known = {*audio.files, *self._file.documents.get("listed", ())}
        return sorted(set(recordings.recordings_in(audio.folder)) - known)

    def pass_over(self, files: Sequence[str]) -> None:
        """Do not offer these recordings again."""
        with self._lock:
            self._file.save(documents={"listed": [*self._file.documents.get("listed", ()), *files]})

    def refresh(self, progress: Progress) -> list[str]:
        """Follow the recordings that have moved, and measure those that have changed."""
        if not (audio := self.dataset.audio):
            return []
        found = recordings.find(audio.folder, self._wanted(), progress)
        known = {name: seen for name, seen in found.items() if name in self._seen}
        moved = [name for name, seen in known.items() if seen.file != self._seen[name].file]
        notes = [f"Found {counted(len(moved), 'recording')} under a new name."] if moved else []
        altered = {
            name for name, seen in known.items() if seen.checksum != self._seen[name].checksum
        }
        rows = np.flatnonzero([name in altered for name in self._names.tolist()])
        due = np.union1d(rows, self._unmeasured(found))
        # Opening a project starts no download. A set that needs one is measured later.
        at_hand = [TABLE, *measurable(self)]
        sets, problems = measure_rows(self.versions, due, at_hand, progress)
        sounds, changed = self._changed_sounds(rows, sets, found)
        if changed:
            sets += blanks(self.sets, {*self.in_use} - {*at_hand}, [*map(self.version, changed)])
            notes.append(
                f"The sound of {counted(len(changed), 'item')} has changed: {listing(changed, 5)}. "
                "Any answers given on the old sound are marked for review."
            )
        if moved or sets:
            self._save(sets, recordings=self._seen | found, sounds=sounds)
        elif self._seen | found != self._seen:  # The data set stays as it is.
            with self._lock:
                self._file.save(documents={"recordings": self._seen | found, "sounds": sounds})
                self._seen |= found
        return notes + problems

    def follow_mends(self, progress: Progress) -> list[str]:
        """Go on with the turns that the actions now make."""
        self.assemble()
        return self.refresh(progress) if len(self._unmeasured(self._seen)) else []

    def relocate(self, folder: Path, progress: Progress) -> list[str]:
        """Look for the recordings in another folder, by their contents where those are known."""
        if not (audio := self.dataset.audio):
            raise AlcurioError(f"{self.dataset.name} has no recordings.")
        wanted = self._wanted()
        if not (found := recordings.find(folder, wanted, progress, same_contents=True)):
            raise AlcurioError(f"The recordings are not in {folder}, under any name.")
        rest = {name: seen for name, seen in self._seen.items() if name not in found}
        for name, seen in rest.items():
            rest[name] = seen._replace(file=recordings.relative(audio.folder / seen.file, folder))
        self._save(recordings=rest | found, audio=self.places(folder, self._file.path))
        lost = [name for name, seen in rest.items() if not (folder / seen.file).is_file()]
        return [f"Still missing, or changed: {listing(lost, 5)}."] if lost else []

    def add(
        self, data: Dataset, progress: Progress, later: Container[str] = ()
    ) -> tuple[int, list[str]]:
        """Add the items that are new. Returns how many there were, and notes.

        The feature sets in `later` are not measured now.
        """
        check_encoder(self.dataset, data)
        data = with_features_named(data, self.dataset.feature_names)
        notes = [*self.refresh(progress), *data.notes]
        old, seen, documents = self.dataset, dict(self._seen), {}
        if audio := data.audio:
            folder = (old.audio or audio).folder
            files = {
                f: f and recordings.relative(audio.folder / f, folder) for f in set(audio.files)
            }
            now = {each.file: each for each in seen.values()}
            found = recordings.find(folder, {f: now.get(f) for f in files.values() if f}, progress)
            names = np.array([files[f] for f in audio.files], object)
            data = replace(data, audio=replace(audio, folder=folder, files=names))
            checksums = {each.file: each.checksum for each in (*seen.values(), *found.values())}
        data = new_items(old, self.versions, data, checksums if audio else {})
        if audio and self.mends:
            mended = [*self.mends, *map(self.version, self.mends)]
            rows = sorted(self.versions.rows[id] for id in mended if id in self.versions.rows)
            count, data = len(data), clear_of(take(self.versions, np.array(rows)), data, checksums)
            if count > len(data):
                notes.append(f"Left out {counted(count - len(data), 'turn')} where you mended one.")
        if not len(data):
            return 0, notes
        sets, problems = features_for(self, data, progress, later)
        notes += [*problems, *unlike(old, data)]
        if audio := data.audio:
            names = self._names_of(audio.files)
            seen |= {n: found[f] for f, n in zip(audio.files, names, strict=True) if f in found}
            data = replace(data, audio=replace(audio, files=names))
            documents = {"recordings": seen, "audio": self.places(audio.folder, self._file.path)}
        self._save(sets, replace(data, sample_of=0), **documents)
        return len(data), notes

    def replace_sample(self, data: Dataset, progress: Progress) -> list[str]:
        """Put a larger sample, or all of the folder, in place of the sample. Returns notes.

        An item that someone has worked on stays under its id, even if its file is renamed or gone.
        """
        notes = self.refresh(progress)
        with self._lock:
            if not self.dataset.sample_of:  # Another thread was quicker.
                return notes
            (sample,) = self._file.items.values()
            rows = sorted(sample.rows[id] for id in self.mentioned() & sample.rows.keys())
            data, lost = in_place_of(take(self.versions, np.array(rows, np.intp)), data)
            items = replace(data, features=np.empty((len(data), 0)), feature_names=())
            items = concatenate([items, replace(lost, notes=())]) if len(lost) else items
            assert items.audio
            audio = replace(items.audio, files=self._names_of(items.audio.files))
            sets = sets_in(data)
            self._save(sets, replace(items, audio=audio), features=[each.name for each in sets])
        return [*(() if data.sample_of else data.notes), *notes, *self.refresh(progress)]

    def measure(self, name: str, progress: Progress, **how: Any) -> list[str]:
        """Measure every item, and use those features. `how` goes to `extract`."""
        if name not in FEATURE_SETS or is_audio_missing(self.dataset) or not self.dataset.audio:
            why = f"{self.dataset.name} has no recordings at hand to measure."
            raise AlcurioError(
                why if name in FEATURE_SETS else f'There is no feature set "{name}".'
            )
        notes, names = self.refresh(progress), with_companions([name])
        sets, problems = measure_rows(
            self.versions, np.arange(len(self.versions)), names, progress, **how
        )
        extras = [TABLE] if TABLE in self.in_use[1:] else []  # such as the dialogue variables
        self._save(sets, features=names + extras, features_chosen=True)
        return notes + problems

    def use(self, data: Dataset) -> list[str]:
        """Use the features of a data set whose ids are the project's."""
        sets = sets_in(replace(data, ids=np.array(list(map(self.version, data.ids)), object)))
        self._save(sets, features=[each.name for each in sets], features_chosen=True)
        lacking = [id for id in self.dataset.ids if id not in data.rows]
        return [f"{data.name} has no features for {listing(lacking, 5)}."] if lacking else []

    def _changed_sounds(
        self, rows: Ints, sets: Sequence[FeatureSet], found: Mapping[str, Seen]
    ) -> tuple[dict[str, Any], list[str]]:
        """The document `sounds` once some rows' files have changed, and the items that sound new.

        New tags change a file but not its sound, so the rows' new features, in `sets`, decide.
        """
        sounds, changed = dict(self._file.documents.get("sounds", {})), []
        if not len(rows):
            return sounds, []
        suspects, remeasured = take(self.versions, rows), {id for each in sets for id in each.ids}
        before, _ = side_by_side(suspects, self.sets, self.in_use)
        after, _ = side_by_side(suspects, [*self.sets, *sets], self.in_use)
        items = {self.version(id): id for id in self.dataset.ids}
        for row, version, old, new in zip(rows.tolist(), suspects.ids, before, after, strict=True):
            first, present = self._sounds_of(version)
            if not (version in remeasured and np.allclose(new, old, equal_nan=True)):
                present = self._fingerprint(row, found[self._names[row]])
                changed += [items[version]] if version in items else []
            sounds[version] = first, present
        return sounds, changed

    def _names_of(self, files: Texts) -> Texts:
        """The name under which each recording is kept. One that was renamed keeps its first."""
        names = {name: f"./{name}" for name in self._seen}  # Such a name is taken.
        names |= {seen.file: name for name, seen in self._seen.items()}
        return np.array([names.get(file, file) for file in files], object)

    def _wanted(self) -> dict[str, Seen | None]:
        return {name: self._seen.get(name) for name in self._names.tolist() if name}

    def _unmeasured(self, at_hand: Container[str]) -> Ints:
        """The rows of `versions` that mended turns have now, and that lack features.

        A merge may bring a mend without them. An undo may go back to before a set was measured.
        """
        wanted = {self.version(id) for id, _ in self.ever_mended if id in self.dataset.rows}
        lacking: set[str] = set()
        for name in measurable(self) if wanted else ():
            lacking |= wanted.difference(*(each.ids for each in self.sets if each.name == name))
        rows = (self.versions.rows[version] for version in lacking)
        return np.array([row for row in rows if self._names[row] in at_hand], np.intp)

"""A project's items with their features and their audio: adding to them, and keeping them true."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from alcurio_gui.arrays import Ints
from alcurio_gui.data.combining import concatenate
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.likeness import unlike
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.labelling.annotations import new_id
from alcurio_gui.paths import RESOURCES
from alcurio_gui.phrases import counted, listing
from alcurio_gui.project import recordings
from alcurio_gui.project.feature_sets import (
    TABLE,
    FeatureSet,
    is_folder,
    measured,
    sets_in,
    side_by_side,
)
from alcurio_gui.project.growth import new_items
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.project.recordings import Seen
from alcurio_gui.speech.sets import FEATURE_SETS


class Collection:
    """Each change is worked out without the lock, which may take long, and then saved whole.

    It keeps these documents: `features`, the names of the sets in use; `audio`, where the audio's
    folder may be; `recordings`, each as it was last seen; `sounds`, the first and the present
    fingerprint of each item whose recording has changed; and `listed`, the recordings in the
    folder that need not be offered again.
    """

    def __init__(
        self, file: ProjectFile, lock: AbstractContextManager[Any], changed: Callable[[], None]
    ) -> None:
        self._file, self._lock, self._changed = file, lock, changed

    def begin(self, data: Dataset) -> None:
        """Take the first items."""
        data = replace(data, ids=np.array(list(map(str, data.ids)), dtype=object))
        sets = sets_in(data)
        self._save(
            sets,
            data,
            features=[each.name for each in sets],
            audio=[data.audio.folder.as_posix()] if data.audio else [],
            listed=list(recordings.sounds_in(data.audio.folder))
            if data.audio and is_folder(data)
            else [],
            id=new_id(after=""),
        )

    def assemble(self) -> None:
        """Make `dataset` from what the file holds."""
        documents = self._file.documents
        items = concatenate([part for _, part in sorted(self._file.items.items())])
        self._sets = [each for _, each in sorted(self._file.features.items())]
        self._seen = {name: Seen(*seen) for name, seen in documents.get("recordings", {}).items()}
        if audio := items.audio:
            self._names = audio.files  # under which the recordings were added
            files = [self._seen[n].file if n in self._seen else n for n in audio.files.tolist()]
            home = self._file.path.parent if self._file.path else Path()
            folders = [(home / place).resolve() for place in documents["audio"]]
            folders += [RESOURCES / "demo"] if items.synthetic else []  # It moves with Alcurio.
            places = (replace(audio, folder=f, files=np.array(files, object)) for f in folders)
            items = min((replace(items, audio=each) for each in places), key=is_audio_missing)
        values, names = side_by_side(items, self._sets, documents["features"])
        self.dataset = replace(items, features=values, feature_names=names)
        self._changed()

    @property
    def in_use(self) -> list[str]:
        """The names of the feature sets that the models learn from."""
        return list(self._file.documents["features"])

    def lost_features(self) -> list[str]:
        """A note if the file is damaged where it held a feature set that is in use."""
        lost = set(self.in_use) - {each.name for each in self._sets}
        advice = "The answers are whole. Change the features, to measure or read them again."
        return [f"The project's {listing(lost)} features are damaged. {advice}"] if lost else []

    def sounds(self, id: str) -> Sequence[str]:
        """The fingerprints of an item's first sound and of its present one, if they are known."""
        if kept := self._file.documents.get("sounds", {}).get(id):
            return list(kept)
        row = self.dataset.rows[id]
        seen = self._seen.get(self._names[row]) if self.dataset.audio else None
        return [self._fingerprint(row, seen) if seen else ""] * 2

    def has_changed(self, id: str) -> bool:
        """Whether an item's recording is there, but not as it was last seen."""
        audio = self.dataset.audio
        if not (audio and (seen := self._seen.get(self._names[self.dataset.rows[id]]))):
            return False
        return recordings.look_at(audio.folder, seen.file, seen) not in (None, seen)

    def unlisted(self) -> list[str]:
        """The recordings that have appeared in the folder that the project was read from."""
        if not (audio := self.dataset.audio) or not is_folder(self.dataset):
            return []
        known = {*audio.files, *self._file.documents.get("listed", ())}
        return sorted(set(recordings.sounds_in(audio.folder)) - known)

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
        sets, problems = self._measure(self.dataset, rows, self.in_use, progress)
        before = after = self.dataset.features
        if sets:
            after, _ = side_by_side(self.dataset, [*self._sets, *sets], self.in_use)
        sounds, changed = dict(self._file.documents.get("sounds", {})), []
        remeasured = {id for each in sets for id in each.ids}
        for row, id in zip(rows.tolist(), self.dataset.ids[rows], strict=True):
            first, present = self.sounds(id)
            # New tags change a file, but not its sound.
            if not (id in remeasured and np.allclose(after[row], before[row], equal_nan=True)):
                present = self._fingerprint(row, found[self._names[row]])
                changed.append(id)
            sounds[id] = first, present
        if changed:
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

    def add(self, data: Dataset, progress: Progress) -> tuple[int, list[str]]:
        """Add the items that are new. Returns how many there were, and notes."""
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
        data = new_items(old, data, checksums if audio else {})
        if not len(data):
            return 0, notes
        sets, problems = self._features_for(data, progress)
        notes += [*problems, *unlike(old, data)]
        if audio := data.audio:
            # A recording that has since been renamed keeps its first name as its key.
            keys = {f: f"./{f}" if f in seen and seen[f].file != f else f for f in audio.files}
            seen |= {key: found[file] for file, key in keys.items() if file in found}
            names = np.array([keys[file] for file in audio.files], object)
            data = replace(data, audio=replace(audio, files=names))
            documents = {"recordings": seen, "audio": self.places(audio.folder, self._file.path)}
        self._save(sets, data, **documents)
        return len(data), notes

    def measure(self, name: str, progress: Progress, **how: Any) -> list[str]:
        """Measure every item, and use those features. `how` goes to `extract`."""
        if name not in FEATURE_SETS or is_audio_missing(self.dataset) or not self.dataset.audio:
            why = f"{self.dataset.name} has no recordings at hand to measure."
            raise AlcurioError(
                why if name in FEATURE_SETS else f'There is no feature set "{name}".'
            )
        notes, names = self.refresh(progress), [name, "builtin"] if name == "whisper" else [name]
        sets, problems = self._measure(
            self.dataset, np.arange(len(self.dataset)), names, progress, **how
        )
        extras = [TABLE] if TABLE in self.in_use[1:] else []  # such as the dialogue variables
        self._save(sets, features=names + extras)
        return notes + problems

    def use(self, data: Dataset) -> list[str]:
        """Use the features of a data set whose ids are the project's."""
        sets = sets_in(data)
        self._save(sets, features=[each.name for each in sets])
        lacking = [id for id in self.dataset.ids if id not in data.rows]
        return [f"{data.name} has no features for {listing(lacking, 5)}."] if lacking else []

    def places(self, folder: Path, project: Path | None) -> list[str]:
        """Relative to the project, so that both can move; and in full, so that it can alone."""
        return [
            *([recordings.relative(folder, project.parent)] if project else []),
            folder.as_posix(),
        ]

    def _features_for(self, new: Dataset, progress: Progress) -> tuple[list[FeatureSet], list[str]]:
        """The sets in use for new items: from their table, or else from their audio."""
        columns = {name: column for column, name in enumerate(new.feature_names)}
        own = {each.name: each.version for each in sets_in(new)}
        sets: list[FeatureSet] = []
        notes: list[str] = []
        for name, last in {
            each.name: each for each in self._sets if each.name in self.in_use
        }.items():
            missing = [column for column in last.columns if column not in columns]
            if not missing:
                values = new.features[:, [columns[column] for column in last.columns]]
                sets.append(FeatureSet(name, own.get(name, ""), new.ids, last.columns, values))
            elif name != TABLE and new.audio and not is_audio_missing(new):
                found, problems = self._measure(new, np.arange(len(new)), [name], progress)
                sets, notes = sets + found, notes + problems
            elif name == self.in_use[0]:
                raise AlcurioError(
                    f"{new.name} lacks features that the project uses: {listing(missing, 5)}. "
                    "Measure it in the same way. Nothing was added."
                )
            else:
                notes.append(f"{new.name} lacks {listing(missing, 5)}, which count as average.")
        newer = {each.name for each in sets if each.version and self._is_outdated(each.name)}
        if newer and not is_audio_missing(self.dataset) and self.dataset.audio:
            rows = np.arange(len(self.dataset))
            sets += self._measure(self.dataset, rows, sorted(newer), progress)[0]
            notes.append("The earlier items were measured again, so that all are measured alike.")
        return sets, notes

    def _is_outdated(self, name: str) -> bool:
        versions = {id: each.version for each in self._sets if each.name == name for id in each.ids}
        return set(versions.values()) != {FEATURE_SETS[name].version}

    def _measure(
        self, items: Dataset, rows: Ints, names: Sequence[str], progress: Progress, **how: Any
    ) -> tuple[list[FeatureSet], list[str]]:
        found = [
            measured(items, rows, n, progress, **how) for n in names if n != TABLE and len(rows)
        ]
        return [each for each, _ in found], list({note: 0 for _, notes in found for note in notes})

    def _wanted(self) -> dict[str, Seen | None]:
        return {name: self._seen.get(name) for name in self._names.tolist() if name}

    def _fingerprint(self, row: int, seen: Seen) -> str:
        audio = self.dataset.audio
        assert audio
        return (
            f"{seen.checksum}@{audio.starts[row]:.3f}-{audio.ends[row]:.3f}#{audio.channels[row]}"
        )

    def _save(
        self,
        sets: Sequence[FeatureSet] = (),
        items: Dataset | None = None,
        **documents: Any,
    ) -> None:
        with self._lock:
            file, new = self._file, {"items": {}, "features": {}}  # type: ignore[var-annotated]
            id = max([*file.items, *file.features], default="")
            if items:
                bare = replace(items, features=np.empty((len(items), 0)), feature_names=())
                new["items"][id := new_id(after=id)] = bare
            for each in sets:
                new["features"][id := new_id(after=id)] = each
            file.save(documents=documents, **new)
            self.assemble()


def is_audio_missing(dataset: Dataset) -> bool:
    """Whether the data names recordings, and none of a sample of them is there."""
    if not (audio := dataset.audio):
        return False
    sample = audio.files[:: len(audio.files) // 50 + 1]
    return not any(name and (audio.folder / name).is_file() for name in sample)

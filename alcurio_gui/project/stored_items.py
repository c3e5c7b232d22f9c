"""A project's items as its file holds them, and the data set that they make."""

import copy
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from alcurio_gui.data.combining import concatenate
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import in_force, new_id
from alcurio_gui.labelling.guidelines import EXAMPLE
from alcurio_gui.paths import RESOURCES
from alcurio_gui.phrases import listing
from alcurio_gui.project import recordings
from alcurio_gui.project.feature_sets import TABLE, FeatureSet, side_by_side
from alcurio_gui.project.mends import every_version, joined_in, mended, mends_in
from alcurio_gui.project.project_file import ProjectFile
from alcurio_gui.project.recordings import Seen, is_audio_missing

_MEASURED = ("features", "recordings", "sounds")  # the documents that measuring changes


class StoredItems:
    """`dataset` has the items as they are now, with their features.

    `versions` has no features. It has the items as they were read, and after them every place that
    a mended turn has had. Features and fingerprints are kept by the ids of `versions`.

    It keeps these documents: `features`, the names of the sets in use; `features_chosen`, whether
    the user has settled on those; `audio`, where the audio's folder may be;
    `recordings`, each as it was last seen; `sounds`, the first and the present
    fingerprint of each version whose recording has changed; and `listed`, the recordings in the
    folder that need not be offered again.
    """

    def __init__(
        self,
        file: ProjectFile,
        lock: AbstractContextManager[Any] | None = None,
        changed: Callable[[], None] = lambda: None,
    ) -> None:
        """`lock` is held for each change, and `changed` is called after it."""
        self._file, self._lock, self._changed = file, lock or nullcontext(), changed

    def assemble(self) -> None:
        """Make `dataset` from what the file holds."""
        documents, actions = self._file.documents, self._file.actions.values()
        read = concatenate([part for _, part in sorted(self._file.items.items())])
        self.sets = [each for _, each in sorted(self._file.features.items())]
        self._seen = {name: Seen(*seen) for name, seen in documents.get("recordings", {}).items()}
        # After a crash, the journal may have brought back a mend of an item that was lost.
        standing = in_force(actions)
        ever, now = (
            [(id, mend) for id, mend in mends_in(some) if mend.source in read.rows]
            for some in (actions, standing)
        )
        self.ever_mended, self.mends = ever, dict(now)
        versions = every_version(read, ever)
        if versions.audio:
            self._names = versions.audio.files  # under which the recordings were added
        self.versions = self._located(versions)
        items, names = mended(self._located(read) if ever else self.versions, self.mends)
        sets = [*map(self._for_mended, self.sets), *self.sets] if self.mends else self.sets
        named = replace(items, ids=names) if self.mends else items
        values, columns = side_by_side(named, sets, self.in_use)
        name = f"{items.name} (sample)" if items.sample_of else items.name
        self.dataset = replace(items, name=name, features=values, feature_names=columns)
        if self.mends and "turn_rank" in columns:
            from alcurio_gui.project.mended_dialogues import update_dialogue_variables

            update_dialogue_variables(self.dataset, read, self.mends, joined_in(standing))
        self._changed()

    @property
    def in_use(self) -> list[str]:
        """The names of the feature sets that the models learn from."""
        return list(self._file.documents["features"])

    def lost_features(self) -> list[str]:
        """A note if the file is damaged where it held a feature set that is in use."""
        lost = set(self.in_use) - {each.name for each in self.sets}
        advice = "The answers are whole. Change the features, to measure or read them again."
        return [f"The project's {listing(lost)} features are damaged. {advice}"] if lost else []

    def version(self, id: str) -> str:
        """An item's id among `versions`, as it is now."""
        return self.mends[id].version(id) if id in self.mends else id

    def sounds(self, id: str) -> Sequence[str]:
        """The fingerprints of an item's first sound and of its present one, if they are known."""
        now = self._sounds_of(self.version(id))
        is_moved = id in self.mends and id in self.versions.rows
        return [self._sounds_of(id)[0], now[1]] if is_moved else now

    def has_changed(self, id: str) -> bool:
        """Whether an item's recording is there, but not as it was last seen."""
        audio, row = self.versions.audio, self.versions.rows[self.version(id)]
        if not (audio and (seen := self._seen.get(self._names[row]))):
            return False
        return recordings.look_at(audio.folder, seen.file, seen) not in (None, seen)

    def places(self, folder: Path, project: Path | None) -> list[str]:
        """Relative to the project, so that both can move; and in full, so that it can alone."""
        return [
            *([recordings.relative(folder, project.parent)] if project else []),
            folder.as_posix(),
        ]

    def store(
        self, sets: Sequence[FeatureSet] = (), items: Dataset | None = None, **documents: Any
    ) -> None:
        """Save some features, items and documents together. They count from the next `assemble`.

        The items are added to the project's, or replace them if those are a sample.
        """
        file, parts, features = self._file, {}, {}
        id = new_id(after=max([*file.items, *file.features], default=""))
        if items:
            key = next((key for key, part in file.items.items() if part.sample_of), id)
            parts[key] = replace(items, features=np.empty((len(items), 0)), feature_names=())
        for each in sets:
            features[id := new_id(after=id)] = each
        file.save(documents=documents, items=parts, features=features)

    def draft(self) -> Self:
        """A copy in memory, in which a change can be prepared while the project is in use."""
        draft = copy.copy(self)
        StoredItems.__init__(draft, self._file.draft())
        return draft

    def sets_beyond(self, other: Self) -> list[FeatureSet]:
        """The feature sets that a draft has gained over the items that it was made from."""
        stored = sorted(self._file.features.items())
        return [each for key, each in stored if key not in other._file.features]

    def take_over(self, draft: Self, **documents: Any) -> None:
        """Go on with a draft's items, and save some documents. Its features must be stored."""
        file, new = self._file, draft._file
        parts = {key: part for key, part in new.items.items() if part is not file.items[key]}
        about = {name: new.documents[name] for name in _MEASURED if name in new.documents}
        file.save(documents=about | documents, items=parts)
        self.sets = [each for _, each in sorted(file.features.items())]
        self._seen, self._names = draft._seen, draft._names
        self.versions, self.dataset = draft.versions, draft.dataset
        self._changed()

    def mentioned(self) -> set[str]:
        """The ids of the items that have been asked, answered for or edited."""
        actions = self._file.actions.values()
        ids = {id for action in actions for each in action.annotations for id in each.items}
        ids |= {edit.part.removeprefix(EXAMPLE) for action in actions for edit in action.edits}
        ids |= {mend.source for _, mend in self.ever_mended}
        for entry in self._file.log.values():
            match entry:
                case {"query": [[*items], *_]}:
                    ids.update(items)
        return ids & self.dataset.rows.keys()

    def _save(
        self, sets: Sequence[FeatureSet] = (), items: Dataset | None = None, **documents: Any
    ) -> None:
        with self._lock:
            self.store(sets, items, **documents)
            self.assemble()

    def _located(self, items: Dataset) -> Dataset:
        """The items with their recordings' present names, in the folder that has them."""
        if not (audio := items.audio):
            return items
        files = [self._seen[n].file if n in self._seen else n for n in audio.files.tolist()]
        home = self._file.path.parent if self._file.path else Path()
        folders = [(home / place).resolve() for place in self._file.documents["audio"]]
        folders += [RESOURCES / "demo"] if items.synthetic else []  # It moves with Alcurio.
        places = (replace(audio, folder=f, files=np.array(files, object)) for f in folders)
        return min((replace(items, audio=each) for each in places), key=is_audio_missing)

    def _for_mended(self, features: FeatureSet) -> FeatureSet:
        """What a mended turn keeps of a set: only that which Alcurio cannot measure again."""
        rows = np.flatnonzero([features.name == TABLE and id in self.mends for id in features.ids])
        ids = np.array([self.version(id) for id in features.ids[rows]], object)
        return replace(features, ids=ids, values=features.values[rows])

    def _sounds_of(self, version: str) -> list[str]:
        if kept := self._file.documents.get("sounds", {}).get(version):
            return list(kept)
        row = self.versions.rows[version]
        seen = self._seen.get(self._names[row]) if self.versions.audio else None
        return [self._fingerprint(row, seen) if seen else ""] * 2

    def _fingerprint(self, row: int, seen: Seen) -> str:
        audio = self.versions.audio
        assert audio
        return (
            f"{seen.checksum}@{audio.starts[row]:.3f}-{audio.ends[row]:.3f}#{audio.channels[row]}"
        )

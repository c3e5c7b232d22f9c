"""Mending the turns of a project's recordings."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from alcurio_gui.data.dataset import MIXED, Audio
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.labelling.annotations import MENDED, RETIRED, Edit
from alcurio_gui.labelling.given import staying_blind
from alcurio_gui.labelling.session import Session
from alcurio_gui.project.collection import Collection
from alcurio_gui.project.feature_sets import TABLE
from alcurio_gui.project.measuring import features_of_turns
from alcurio_gui.project.mends import Mend, as_items
from alcurio_gui.speech.audio import ClipError, probe
from alcurio_gui.speech.sets import SHORTEST


class Turns:
    """Each change is one action, which the project's `undo` takes back. Times are in seconds.

    A turn keeps its id and its answers. Those given on another stretch are marked for review.
    """

    def __init__(
        self,
        items: Collection,
        session: Session,
        keep: Callable[[], None],
        notify: Callable[..., None],
    ) -> None:
        """`keep` puts an unsaved project on disk, and `notify` tells the user something."""
        self._items, self._session, self._keep, self._notify = items, session, keep, notify
        self.progress: Progress = unwatched
        session.on_mend = self._follow

    def move(self, id: str, start: float | None = None, end: float | None = None) -> None:
        """Give a turn another start, another end, or both."""
        old = self._turn(id)
        new = _placed(old, old.start if start is None else start, old.end if end is None else end)
        if new != old:
            self._mend("the moving of a boundary", {id: new})

    def split(self, id: str, at: float) -> str:
        """Cut a turn in two, and return the second part's id.

        The first part keeps the turn's id, its answers and its transcript.
        """
        turn = self._turn(id)
        if not turn.start < at < turn.end:
            raise AlcurioError(
                f"The turn runs from {turn.start:g} to {turn.end:g} s, so it cannot be split at "
                f"{at:g} s."
            )
        second = _placed(turn, at, turn.end)._replace(transcript="")
        new = self._free_id(second)
        self._mend("the splitting of a turn", {id: _placed(turn, turn.start, at), new: second})
        return new

    def join(self, id: str, other: str) -> str:
        """Make one turn of two neighbours on a channel, and return its id.

        That is `id`, unless only `other` has answers. The other turn is retired with its own.
        """
        first, second = sorted(map(self._turn, (id, other)), key=lambda turn: turn.start)
        lane = self._lane(self._file(first), first.channel)
        if id == other or not {id, other} <= lane.keys():
            raise AlcurioError("Only two turns on one channel of one recording can be joined.")
        if any(first.start < start < second.start for start in lane.values()):
            raise AlcurioError("There is another turn between these two. Join that one first.")
        if first.speaker and second.speaker and first.speaker != second.speaker:
            raise AlcurioError("These turns have different speakers, so they cannot be joined.")
        is_other_kept = self._is_answered(other) and not self._is_answered(id)
        kept, gone = (other, id) if is_other_kept else (id, other)
        words = f"{first.transcript} {second.transcript}".strip()
        whole = _placed(self._turn(kept), first.start, max(first.end, second.end))
        self._mend("the joining of two turns", {kept: whole._replace(transcript=words)}, [gone])
        return kept

    def add(self, file: str | Path, start: float, end: float, channel: int | None = None) -> str:
        """Add a turn to one of the project's recordings, and return its id.

        `file` is as in an export, or a whole path. `channel` counts from 0, and None mixes all.
        """
        audio = self._audio
        path = audio.folder / file
        name = next((f for f in set(audio.files.tolist()) if audio.folder / f == path), None)
        if not name:
            raise AlcurioError(f'The project has no recording "{file}".')
        rows, place = np.flatnonzero(audio.files == name), MIXED if channel is None else channel
        if place == MIXED and MIXED not in audio.channels[rows]:
            raise AlcurioError(f"The turns of {file} are on single channels. Say which, from 0.")
        speakers = {self._turn(id).speaker for id in self._lane(name, place)}
        speaker = speakers.pop() if len(speakers) == 1 else ""
        like = self._items.dataset.ids[rows[0]]  # New turns come last, so this one was read.
        turn = _placed(Mend(like, 0, 0, place, speaker, ""), start, end)
        self._mend("the adding of a turn", {(id := self._free_id(turn)): turn})
        return id

    def delete(self, id: str) -> None:
        """Retire a turn with its answers."""
        self._turn(id)
        self._keep()
        self._session.edit("the deleting of a turn", [Edit(RETIRED, id, True)])

    def _follow(self) -> None:
        self._notify(*self._items.follow_mends(self.progress))

    @property
    def _audio(self) -> Audio:
        if not (audio := self._items.dataset.audio):
            raise AlcurioError(f"{self._items.dataset.name} has no recordings.")
        return audio

    def _turn(self, id: str) -> Mend:
        dataset, audio = self._items.dataset, self._audio
        row = dataset.rows.get(id)
        if row is None or id in self._session.retired or not audio.files[row]:
            raise AlcurioError(f'{dataset.name} has no turn "{id}".')
        if id in self._items.mends:
            return self._items.mends[id]
        clip = audio.clip(row)
        end = probe(clip.path).duration if clip.end is None else clip.end
        speaker, words = (
            "" if t is None else t[row] for t in (dataset.speakers, dataset.transcripts)
        )
        return Mend(id, clip.start, end, int(audio.channels[row]), speaker, words)

    def _file(self, turn: Mend) -> str:
        return str(self._audio.files[self._items.dataset.rows[turn.source]])

    def _lane(self, file: str, channel: int) -> dict[str, float]:
        """The start of each turn on one channel of a recording, by id."""
        audio, ids = self._audio, self._items.dataset.ids
        rows = np.flatnonzero((audio.files == file) & (audio.channels == channel))
        return {
            ids[row]: audio.starts[row] for row in rows if ids[row] not in self._session.retired
        }

    def _is_answered(self, id: str) -> bool:
        return any(id in items for each in self._session.answers.values() for items in each.votes)

    def _free_id(self, turn: Mend) -> str:
        """One that no turn has ever had, so that no earlier answer can fall to it."""
        taken = {*self._items.dataset.rows, *(id for id, _ in self._items.ever_mended)}
        channel = "" if turn.channel == MIXED else f"#{turn.channel + 1}"
        id = f"{self._file(turn)}@{turn.start:.10g}{channel}"
        ids = itertools.chain([id], (f"{id} ({number})" for number in itertools.count(2)))
        return next(each for each in ids if each not in taken)

    def _mend(self, summary: str, turns: Mapping[str, Mend], retired: Sequence[str] = ()) -> None:
        items, session = self._items, self._session
        if items.in_use[:1] == [TABLE]:
            raise AlcurioError(
                "The features came from a table, so a mended turn could not be measured. "
                "Change them first to a set that Alcurio measures."
            )
        self._keep()
        if any(items.has_changed(turn.source) for turn in turns.values()):
            self._notify(*items.refresh(self.progress))
        new = as_items(items.versions, {turn.version(id): turn for id, turn in turns.items()})
        assert new.audio
        try:
            length = probe(new.audio.clip(0).path).duration
            if any(t.start < 0 or t.end > length + SHORTEST for t in turns.values()):
                raise AlcurioError(f"A turn must lie within its recording, of {length:.3f} s.")
            sets, notes = features_of_turns(items, new, self.progress)
        except ClipError as error:  # Its own message would show a name that may be hidden.
            raise AlcurioError(f"That turn cannot be measured: {error.reason}.") from error
        edits = [Edit(MENDED, id, list(turn)) for id, turn in turns.items()]
        edits += [Edit(RETIRED, id, True) for id in retired]
        edits += staying_blind(session.questions.values(), items.dataset)
        with session.lock:
            items.store(sets)
            session.edit(summary, edits)
        self._notify(*notes)


def _placed(turn: Mend, start: float, end: float) -> Mend:
    """The turn at other times, to the millisecond."""
    if not (math.isfinite(end - start) and end - start >= SHORTEST):
        raise AlcurioError(
            f"A turn lasts at least {SHORTEST} s, so it cannot run from {start:g} to {end:g} s."
        )
    return turn._replace(start=round(float(start), 3), end=round(float(end), 3))

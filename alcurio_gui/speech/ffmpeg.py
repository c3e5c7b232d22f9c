"""The files that FFmpeg reads: MP3, M4A, WebM and the like, and any that states no length."""

import bisect
import contextlib
import functools
import hashlib
import itertools
import json
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from cachetools import LRUCache

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.paths import cache_folder
from alcurio_gui.speech import landmarks
from alcurio_gui.speech.decoding import DecodingError
from alcurio_gui.speech.landmarks import Landmarks
from alcurio_gui.speech.packets import Track, samples_of

_LONG = 60  # seconds; the landmarks of a shorter recording are not worth a file in the cache

_lock = threading.Lock()
_known: LRUCache[str, Landmarks] = LRUCache(32)
# Opening a long MP4 file reads its whole table, so the last few tracks are kept for the next clip.
_idle: LRUCache[str, Track] = LRUCache(2)


class MediaFile:
    """A `Decoder`. With `ignore_length`, a WAV file is read to its end whatever its header says."""

    def __init__(self, path: Path, ignore_length: bool = False) -> None:
        self._open = functools.partial(Track, path, ignore_length)
        self._key = _key(path)
        with _lock:
            self._track = _idle.pop(self._key, None)
            known = _known.get(self._key)
        self._marks = known or self._find_landmarks()
        with _lock:
            _known[self._key] = self._marks
        self.rate, self.channels, self.length, self.fault = self._marks[:4]

    def blocks(self, first: int, last: int) -> Iterator[Floats]:
        position, packets = self._packets_before(first)
        assert self._track
        for packet in packets:
            for frame in self._track.decode(packet):
                if position + frame.samples > first:
                    block = samples_of(frame, self.channels)
                    yield block[max(0, first - position) : last - position]
                position += frame.samples
            if position >= last:
                return

    def close(self) -> None:
        if track := self._track:
            track.release()
            with _lock:
                _idle[self._key] = track

    def _find_landmarks(self) -> Landmarks:
        saved = cache_folder() / "landmarks" / f"{self._key}.json"
        with contextlib.suppress(OSError, ValueError, TypeError):
            return Landmarks(*json.loads(saved.read_bytes()))
        track = self._restart()
        try:
            found = landmarks.find(track)
        finally:
            track.release()
        if found.length > _LONG * found.rate:
            # If the cache cannot be written, they are only found again.
            with contextlib.suppress(AlcurioError), writing(saved) as draft:
                draft.write_text(json.dumps(found), encoding="utf-8")
        return found

    def _packets_before(self, sample: int) -> tuple[int, Iterator[Any]]:
        """The packets from a landmark at or before a sample, and the number of its first sample."""
        marks = self._marks
        mark = bisect.bisect_right(marks.samples, sample) - 1
        # A decoder settles over the second before the landmark. A seek may land late, and where
        # timestamps start afresh it may land anywhere: counting from the start is always right.
        for earlier in (mark - 1, mark - 8):
            if earlier >= 0 and (packets := self._run_up(earlier, mark)):
                return marks.samples[mark], packets
        return 0, self._restart().packets()

    def _run_up(self, start: int, mark: int) -> Iterator[Any] | None:
        """The packets from landmark `mark` on, after decoding from landmark `start`, if found."""
        track, marks = self._track or self._restart(), self._marks
        with contextlib.suppress(DecodingError):
            track.seek(marks.offsets[start], marks.timestamps[start])
            packets, has_run_up = track.packets(), False
            for packet in packets:
                offset = packet.pos or 0
                if offset >= marks.offsets[mark]:
                    is_found = offset == marks.offsets[mark] and has_run_up
                    return itertools.chain([packet], packets) if is_found else None
                has_run_up = has_run_up or 0 < offset <= marks.offsets[mark - 1]
                if packet.pos is None or offset >= marks.offsets[mark - 1]:
                    with contextlib.suppress(DecodingError):  # It may lean on one that was skipped.
                        track.decode(packet)
        return None

    def _restart(self) -> Track:
        """Open the file afresh: only then does FFmpeg drop the encoder's delay in every format."""
        if self._track:
            self._track.release()
        self._track = self._open()
        return self._track


def _key(path: Path) -> str:
    """Changes with the file, and with the code that finds its landmarks."""
    status = path.stat()
    version = status.st_size, status.st_mtime_ns, status.st_ctime_ns, _code()
    return hashlib.sha256(os.fsencode(path.absolute()) + repr(version).encode()).hexdigest()[:32]


@functools.cache
def _code() -> str:
    files = (Path(__file__).with_name(name) for name in ("landmarks.py", "packets.py"))
    return av.__version__ + hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()

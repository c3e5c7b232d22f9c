"""The files that libsndfile reads exactly, such as WAV, AIFF, FLAC and Ogg."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import soundfile

from alcurio_gui.arrays import Floats
from alcurio_gui.speech.decoding import DecodingError

_BLOCK = 1 << 18  # samples
_RUN_UP = 8192  # samples that a lossy decoder needs after a seek, to settle
_LONGEST_OGG_PAGE = 65_307  # bytes
_UNKNOWN_LENGTH = 2**63 - 1  # samples
_UNKNOWN_SIZE = 0x7F00_0000  # programs that write to a pipe promise this many bytes or more
_WRONG_SIZE = re.compile(
    r"(data|SSND|Data Size|riff|Riff size) *: (?P<promised>\d+) \(should be (?P<found>\d+)\)"
)
_NO_CHUNK_AFTER_DATA = re.compile(r"^data : \d+\n(\*\*\*|Have 0 marker)", re.MULTILINE)


class SoundFile:
    """A `Decoder`. Opening raises soundfile's own error for a format that it does not know."""

    def __init__(self, path: Path) -> None:
        # soundfile refuses a name that is not valid UTF-8, as from an old archive, unless as bytes.
        self._file = file = soundfile.SoundFile(os.fsencode(path) if os.name == "posix" else path)
        self._path, self._log = path, file.extra_info
        self.rate, self.channels, self.length = file.samplerate, file.channels, file.frames
        self.fault = "truncated" if self._is_truncated() else ""

    def is_exact(self) -> bool:
        """Whether `length` is the number of samples that the file holds."""
        if self._file.subtype.startswith("MPEG"):  # libsndfile guesses it, and stops there.
            return False
        if self.fault:
            return True
        # FFmpeg copies a browser's uneven timestamps into Ogg, where they pass for sample counts.
        if self._file.subtype == "OPUS" and "Vendor: Lavf" in self._log:
            return False
        has_length = 0 < self.length < _UNKNOWN_LENGTH
        return has_length and not self.outgrew_header() and not self._is_chained()

    def outgrew_header(self) -> bool:
        """Whether sound goes on past a WAV file's stated end, as when its recorder was killed."""
        if self._file.format not in ("WAV", "WAVEX", "RF64"):
            return False
        if not self.length:
            return True
        if not _NO_CHUNK_AFTER_DATA.search(self._log):
            return False
        with self._path.open("rb") as raw:
            raw.seek(8 + int.from_bytes(raw.read(8)[4:], "little"))
            rest = raw.read(4096)
        # Less than this is padding to the size of a disk's block.
        return len(rest) == 4096 and not rest.lstrip(b"\0").startswith((b"ID3", b"APETAGEX"))

    def blocks(self, first: int, last: int) -> Iterator[Floats]:
        file = self._file
        try:
            position = max(0, first - _RUN_UP) if file.seekable() else 0  # GSM cannot seek.
            if position:
                file.seek(position)
            file.seekable = lambda: False  # or soundfile would seek again after every read
            while position < last:
                block = file.read(min(_BLOCK, last - position), dtype="float32", always_2d=True)
                if not len(block):
                    return
                yield block[max(0, first - position) :]
                position += len(block)
        except soundfile.LibsndfileError as error:
            cause = error.error_string.removeprefix("Error : ").rstrip(".")
            raise DecodingError(f"truncated or damaged ({cause})") from error

    def close(self) -> None:
        self._file.close()

    def _is_chained(self) -> bool:
        """Whether an Ogg file ends in another stream than its first, where libsndfile stops."""
        if self._file.format != "OGG":
            return False
        with self._path.open("rb") as raw:
            first_page = raw.read(18)
            raw.seek(max(0, raw.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE))
            tail = raw.read()
        last_page = tail[tail.rfind(b"OggS\0") :]
        return last_page[14:18] != first_page[14:18]  # the stream's serial number

    def _is_truncated(self) -> bool:
        """Whether the header promises more sound than there is, which libsndfile only logs."""
        if self._file.format == "NIST":
            with self._path.open("rb") as raw:
                count = re.search(rb"sample_count -i (\d+)", raw.read(1024))
            return count is not None and int(count[1]) > self.length
        if size := _WRONG_SIZE.search(self._log):
            return int(size["found"]) + 1 < int(size["promised"]) < _UNKNOWN_SIZE
        return all(sign in self._log for sign in ("lacks an end-of-stream", "Junk after"))

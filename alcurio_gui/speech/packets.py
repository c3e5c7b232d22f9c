"""The sound track of a file that FFmpeg reads, decoded packet by packet."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.speech.decoding import DecodingError

# FFmpeg also knows playlists, which would have it open other files and addresses.
_FORMATS = "aac,ac3,aiff,amr,asf,au,avi,caf,eac3,flac,matroska,mov,mp3,mpegts,ogg,w64,wav"
# These are bare rows of packets. To find a timestamp, FFmpeg would read from the start.
_BARE = "aac", "amr", "mp3"
# They may carry these between and after their packets, and FFmpeg hands them to the decoder.
_TAGS = b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN"
_STRICT = {"err_detect": "crccheck+explode"}  # or a decoder would paper over damage

# A demuxer skips over damage, and says so only in its log.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)


class Track:
    """A file's main sound track. Between `release` and the next read it holds no file open."""

    def __init__(self, path: Path, ignore_length: bool = False) -> None:
        self.path, self._file = path, _File(path, path.stat().st_size)
        options = {"ignore_length": "1"} if ignore_length else {}
        try:
            self.container = _open(self._file, options)
        except av.FFmpegError as error:
            mp4_began = self._file.head()[4:8] == b"ftyp"
            raise DecodingError(
                "truncated or damaged (its index is missing)"
                if mp4_began
                else "unreadable (Format not recognised)"
            ) from error
        finally:
            self.release()
        self.stream: Any = self.container.streams.best("audio")
        if self.stream is None:
            raise DecodingError("no sound track")
        if self.stream.codec_context is None:
            raise DecodingError("unreadable (its codec is unknown)")
        self.stream.codec_context.thread_count = 1
        self.stream.codec_context.options = dict(_STRICT)
        self.format: str = self.container.format.name
        self.is_mp4 = "mp4" in self.format
        if self.is_mp4:  # Each track states its own length, so the others say nothing of this one.
            self._skip_other_tracks()
        self._decoder: Any = self.stream.codec_context
        self.reached = 0.0  # seconds: the latest time in any track that has been read

    def seek(self, offset: int, timestamp: int) -> None:
        """Go to the packet that has this offset in bytes and this timestamp, or to before it."""
        self._skip_other_tracks()
        with _reported():
            if self.format in _BARE:
                self.container.seek(offset, unsupported_byte_offset=True)
            else:
                self.container.seek(timestamp, stream=self.stream)
        if (old := self._decoder).name == "aac":
            # AAC fills some bands with random noise, and a seek does not reset its generator.
            self._decoder = new = av.CodecContext.create("aac", "r")
            new.extradata, new.options = old.extradata, dict(_STRICT)
            new.sample_rate, new.layout = old.sample_rate, old.layout

    def packets(self) -> Iterator[Any]:
        """The packets from here on. The last is empty, and makes the decoder give what it holds."""
        packets, index = self.container.demux(), self.stream.index
        while True:
            with _reported(), av.logging.Capture() as log:
                packet = next(packets, None)
            if complaints := [text for _, source, text in log if source == self.format]:
                raise DecodingError(f"truncated or damaged ({complaints[0].strip()})")
            if packet is None:
                return
            if packet.pts is not None:
                end = packet.pts + (packet.duration or 0)
                base = packet.time_base
                self.reached = max(self.reached, end * base.numerator / base.denominator)
            if packet.stream.index == index:
                yield packet

    def decode(self, packet: Any) -> list[Any]:
        """A packet's frames of sound."""
        if self.format == "mp3" and packet.size:
            content = bytes(packet).lstrip(b"\0")
            if not content or content.startswith(_TAGS):
                return []
            if len(content) < packet.size:  # The decoder would skip a hole of zeros.
                raise DecodingError("truncated or damaged (a part is missing)")
        try:
            with av.logging.Capture():
                return list(self._decoder.decode(packet))
        except av.FFmpegError as error:
            if self.format == "aac" and bytes(packet).startswith(_TAGS):
                return []
            raise DecodingError("truncated or damaged (a part cannot be decoded)") from error

    def stated_end(self) -> float:
        """The seconds that the file's header promises, or 0."""
        if self.is_mp4:
            return float((self.stream.duration or 0) * self.stream.time_base)
        if "matroska" in self.format:
            # Web pages fill it in from the wall clock, and the demuxer reports a cut by itself.
            return 0.0
        if self.format == "caf":  # Here FFmpeg's count of frames is one of samples.
            return float(self.stream.frames * self.stream.time_base)
        # Given the true size, FFmpeg would put a guess from the bit rate in place of the header's
        # word. So the size is unknown, or a token for MP3, whose header it reads only with one.
        file = _File(self.path, size=1 if self.format == "mp3" else 0)
        try:
            return float(_open(file, {}).duration or 0) / av.time_base
        except av.FFmpegError:
            return 0.0
        finally:
            file.release()

    def release(self) -> None:
        self._file.release()

    def _skip_other_tracks(self) -> None:
        for other in self.container.streams:
            if other.index != self.stream.index:
                other.discard = av.stream.Discard.all


def samples_of(frame: Any, channels: int) -> Floats:
    """A frame as float32 (samples, channels), from −1 to 1."""
    form, count = frame.format, frame.layout.nb_channels
    kind = np.dtype(av.audio.frame.format_dtypes[form.name])
    if form.is_planar:
        samples = np.array([np.frombuffer(each, kind, frame.samples) for each in frame.planes]).T
    else:
        samples = np.frombuffer(frame.planes[0], kind, frame.samples * count).reshape(-1, count)
    if kind.kind != "f":
        samples = samples / 2 ** (form.bits - 1) - (kind.kind == "u")
    if count != channels:  # A call may change from mono to stereo as it goes.
        samples = samples.mean(axis=1, keepdims=True).repeat(channels, axis=1)
    return samples.astype(np.float32, copy=False)


def _open(file: Any, options: dict[str, str]) -> Any:
    # The file object has no name, so FFmpeg goes by the content alone.
    with av.logging.Capture():
        return av.open(file, "r", container_options={"format_whitelist": _FORMATS, **options})


@contextlib.contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise DecodingError(f"truncated or damaged ({error.strerror})") from error


class _File:
    """A file that opens again when it is read. Windows lets nobody move one that is kept open."""

    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size, self._position = path, size, 0
        self._file: BinaryIO | None = None

    def read(self, size: int) -> bytes:
        self._file = self._file or self._path.open("rb", buffering=0)
        self._file.seek(self._position)
        content = self._file.read(size)
        self._position += len(content)
        return content

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if origin + offset < 0:
            return -1
        self._position = origin + offset
        return self._position

    def tell(self) -> int:
        return self._position

    def head(self) -> bytes:
        self.seek(0)
        return self.read(8)

    def release(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

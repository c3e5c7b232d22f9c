"""What the two readers of sound files, libsndfile and FFmpeg, have in common."""

from collections.abc import Iterator
from typing import Protocol

from alcurio_gui.arrays import Floats


class DecodingError(Exception):
    """Why a file, or a part of it, gives no sound. The message leaves out the file's name."""


class Decoder(Protocol):
    """An open sound file."""

    rate: int
    channels: int
    length: int  # samples in each channel
    fault: str  # why the sound stops before the recording's true end, or ""

    def blocks(self, first: int, last: int) -> Iterator[Floats]:
        """The samples from `first` to before `last`, in float32 blocks of (samples, channels)."""
        ...

    def close(self) -> None: ...

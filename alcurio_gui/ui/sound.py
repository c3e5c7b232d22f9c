"""Playback. QtMultimedia is imported on use: it is slow to load, and may lack its libraries."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QIODevice, QObject, QTimer, Signal

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import audio

# Seconds of silence after each sound. Some devices stop before they have played their last buffer.
_TAIL = 0.1
# A device that is unplugged may report nothing, and merely take no more sound.
_STALL_MS = 2_000  # long enough for wireless headphones to wake
_PIECE = 0.25  # seconds decoded at once


class _Stream(QIODevice):
    """Bytes that are made as the device asks for them, so that any length starts at once."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        super().__init__()
        self.problem = ""  # why the bytes ran out early
        self._pieces, self._waiting, self._has_ended = pieces, bytearray(), False
        self.open(QIODevice.OpenModeFlag.ReadOnly | QIODevice.OpenModeFlag.Unbuffered)

    def isSequential(self) -> bool:
        return True

    def bytesAvailable(self) -> int:
        return len(self._waiting) if self._has_ended else 1 << 30

    def readData(self, size: int) -> bytes:
        while len(self._waiting) <= size and not self._has_ended:
            try:
                self._waiting += next(self._pieces)
            except StopIteration:
                self._has_ended = True
            except audio.ClipError as error:
                self._has_ended, self.problem = True, error.reason
        taken = bytes(self._waiting[:size])
        del self._waiting[:size]
        return taken

    def close(self) -> None:
        self._pieces = iter(())  # This lets go of the file.
        super().close()


class Player(QObject):
    """Plays one sound at a time. Its owner calls `stop` before it goes."""

    started = Signal()
    ended = Signal()  # the sound was played to its end
    failed = Signal(str)  # the device stopped before the end; says so in words

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._sink: Any = None
        self._stream = _Stream(iter(()))
        self._volume = 1.0
        self._device = ""
        self._processed = 0  # microseconds, when last looked at
        self._watch = QTimer(self, interval=_STALL_MS)
        self._watch.timeout.connect(self._check_progress)

    @staticmethod
    def why_not() -> str:
        """Why there can be no sound, or ""."""
        try:
            from PySide6.QtMultimedia import QMediaDevices
        except ImportError as error:
            return f"There is no sound, because a system library is missing: {error}."
        if QMediaDevices.defaultAudioOutput().isNull():
            return "There is no sound, because no speaker or headphones were found."
        return ""

    @property
    def is_playing(self) -> bool:
        return self._sink is not None

    @property
    def position(self) -> float:
        """The seconds played so far."""
        return self._sink.processedUSecs() / 1e6 if self._sink else 0.0

    def set_volume(self, level: float) -> None:
        """From 0 to 1, in steps that sound even."""
        self._volume = level**2
        if self._sink:
            self._sink.setVolume(self._volume)

    def play(self, clip: audio.Clip) -> None:
        """Play a clip in place of whatever is playing. An AlcurioError says why it cannot."""
        self.stop()
        pieces = audio.pieces(clip, _PIECE)
        first, rate = next(pieces)
        self._play(itertools.chain([first], (samples for samples, _ in pieces)), rate)

    def play_samples(self, samples: Floats, rate: int) -> None:
        """The same for one channel of samples, from −1 to 1."""
        self.stop()
        size = round(_PIECE * rate)
        self._play((samples[k : k + size] for k in range(0, len(samples), size)), rate)

    def _play(self, pieces: Iterable[Floats], rate: int) -> None:
        if why_not := self.why_not():
            raise AlcurioError(why_not)
        from PySide6.QtMultimedia import QAudio, QAudioFormat, QAudioSink, QMediaDevices, QtAudio

        device, form = QMediaDevices.defaultAudioOutput(), QAudioFormat()
        self._device = device.description()
        form.setSampleFormat(QAudioFormat.SampleFormat.Float)
        form.setChannelCount(1)
        form.setSampleRate(rate)
        if not device.isFormatSupported(form):
            form.setChannelCount(device.preferredFormat().channelCount())
            form.setSampleRate(device.preferredFormat().sampleRate())
        pieces = itertools.chain(pieces, [np.zeros(round(_TAIL * rate), np.float32)])
        if form.sampleRate() != rate:
            pieces = _resampled(pieces, rate, form.sampleRate())
        channels = form.channelCount()
        self._stream = _Stream(
            each.astype(np.float32).repeat(channels).tobytes() for each in pieces
        )
        self._sink = sink = QAudioSink(device, form, self)
        _ = QAudio.State  # PySide cannot deliver the signal below until this name has been used.
        sink.stateChanged.connect(self._check)
        sink.setVolume(self._volume)
        sink.start(self._stream)
        if sink.error() != QtAudio.Error.NoError:
            self.stop()
            raise AlcurioError(f"There is no sound: {self._device} could not be opened.")
        self._processed = 0
        self._watch.start()
        self.started.emit()

    def stop(self) -> None:
        self._watch.stop()
        sink, self._sink = self._sink, None
        if sink:
            sink.stateChanged.disconnect(self._check)
            sink.reset()
            sink.deleteLater()
        self._stream.close()

    def _check(self) -> None:
        from PySide6.QtMultimedia import QtAudio

        if not self._sink or self._sink.state() == QtAudio.State.ActiveState:
            return
        # Some systems call it an underrun when the samples come to their end.
        has_no_error = self._sink.error() in (QtAudio.Error.NoError, QtAudio.Error.UnderrunError)
        if not (has_no_error and self._stream.atEnd()):
            self._fail()
            return
        self._watch.stop()
        sink, self._sink = self._sink, None
        sink.stateChanged.disconnect(self._check)
        sink.stop()  # Unlike `reset`, this lets the device play what it still holds.
        sink.deleteLater()
        if self._stream.problem:
            self.failed.emit(f"The sound stopped early: its recording is {self._stream.problem}.")
        else:
            self.ended.emit()

    def _check_progress(self) -> None:
        before, self._processed = self._processed, self._sink.processedUSecs()
        if self._processed == before:
            self._fail()

    def _fail(self) -> None:
        self.stop()
        self.failed.emit(
            f"The sound stopped before its end: {self._device} failed or was unplugged. "
            "Check it, and play the sound again."
        )


def _resampled(pieces: Iterable[Floats], rate: int, to: int) -> Iterator[Floats]:
    """At another rate, with no click where two pieces meet."""
    import av

    resampler = av.AudioResampler("flt", "mono", to)
    for piece in filter(len, pieces):
        frame = av.AudioFrame.from_ndarray(piece.astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = rate
        yield from (
            np.asarray(each.to_ndarray()[0], np.float32) for each in resampler.resample(frame)
        )

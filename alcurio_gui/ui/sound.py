"""Playback. QtMultimedia is imported on use: it is slow to load, and may lack its libraries."""

from typing import Any

import numpy as np
from PySide6.QtCore import QBuffer, QObject, QTimer, Signal

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import audio

# Seconds of silence after each sound. Some devices stop before they have played their last buffer.
_TAIL = 0.1
# A device that is unplugged may report nothing, and merely take no more sound.
_STALL_MS = 2_000  # long enough for wireless headphones to wake


class Player(QObject):
    """Plays one sound at a time. Its owner calls `stop` before it goes."""

    started = Signal()
    ended = Signal()  # the sound was played to its end
    failed = Signal(str)  # the device stopped before the end; says so in words

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._sink: Any = None
        self._buffer = QBuffer(self)
        self._seconds = 0.0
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
        return min(self._sink.processedUSecs() / 1e6, self._seconds) if self._sink else 0.0

    def play(self, clip: audio.Clip) -> None:
        """Play a clip in place of whatever is playing. An AlcurioError says why it cannot."""
        self.stop()
        self.play_samples(*audio.read(clip))

    def play_samples(self, samples: Floats, rate: int) -> None:
        """The same for one channel of samples, from −1 to 1."""
        self.stop()
        if why_not := self.why_not():
            raise AlcurioError(why_not)
        from PySide6.QtMultimedia import QAudio, QAudioFormat, QAudioSink, QMediaDevices, QtAudio

        self._seconds = len(samples) / rate
        device, form = QMediaDevices.defaultAudioOutput(), QAudioFormat()
        self._device = device.description()
        form.setSampleFormat(QAudioFormat.SampleFormat.Float)
        form.setChannelCount(1)
        form.setSampleRate(rate)
        if not device.isFormatSupported(form):
            form.setChannelCount(device.preferredFormat().channelCount())
            form.setSampleRate(device.preferredFormat().sampleRate())
        samples = audio.resample(np.pad(samples, (0, round(_TAIL * rate))), rate, form.sampleRate())
        self._buffer.setData(samples.astype(np.float32).repeat(form.channelCount()).tobytes())
        self._buffer.open(QBuffer.OpenModeFlag.ReadOnly)
        self._sink = sink = QAudioSink(device, form, self)
        _ = QAudio.State  # PySide cannot deliver the signal below until this name has been used.
        sink.stateChanged.connect(self._check)
        sink.start(self._buffer)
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
        self._buffer.close()

    def _check(self) -> None:
        from PySide6.QtMultimedia import QtAudio

        if not self._sink or self._sink.state() == QtAudio.State.ActiveState:
            return
        # Some systems call it an underrun when the samples come to their end.
        is_well = self._sink.error() in (QtAudio.Error.NoError, QtAudio.Error.UnderrunError)
        if not (is_well and self._buffer.atEnd()):
            self._fail()
            return
        self._watch.stop()
        sink, self._sink = self._sink, None
        sink.stateChanged.disconnect(self._check)
        sink.stop()  # Unlike `reset`, this lets the device play what it still holds.
        sink.deleteLater()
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

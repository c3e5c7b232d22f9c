"""Playback. QtMultimedia is imported on use: it is slow to load, and may lack its libraries."""

from typing import Any

import numpy as np
from PySide6.QtCore import QBuffer, QObject, Signal

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import audio

# Seconds of silence after each sound. Some devices stop before they have played their last buffer.
_TAIL = 0.1


class Player(QObject):
    """Plays one sound at a time. Its owner calls `stop` before it goes."""

    started = Signal()
    ended = Signal()  # the sound was played to its end

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._sink: Any = None
        self._buffer = QBuffer(self)
        self._seconds = 0.0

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
            raise AlcurioError(f"There is no sound: {device.description()} could not be opened.")
        self.started.emit()

    def stop(self) -> None:
        sink, self._sink = self._sink, None
        if sink:
            sink.stateChanged.disconnect(self._check)
            sink.reset()
            sink.deleteLater()
        self._buffer.close()

    def _check(self) -> None:
        from PySide6.QtMultimedia import QtAudio

        if self._sink and self._sink.state() != QtAudio.State.ActiveState:
            sink, self._sink = self._sink, None
            sink.stateChanged.disconnect(self._check)
            sink.stop()  # Unlike `reset`, this lets the device play what it still holds.
            sink.deleteLater()
            self.ended.emit()

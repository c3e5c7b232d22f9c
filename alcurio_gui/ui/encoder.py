"""A line beside the window's tabs that offers the encoder, and then follows its work."""

import weakref
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.interrupts import may_stop
from alcurio_gui.project.project import Project
from alcurio_gui.project.upgrade import Ready, Upgrade, consent, remember_consent
from alcurio_gui.speech import weights
from alcurio_gui.ui import dialogs
from alcurio_gui.ui.widgets.basics import button, label
from alcurio_gui.ui.widgets.layouts import row
from alcurio_gui.ui.worker import Worker, nothing

_TITLE = "The speech encoder"
_ABOUT = (
    "With a speech encoder, Alcurio needs far fewer answers. It measures the recordings in the "
    "background while you label, and every answer is kept."
)
_LATER = "File ▸ Change the features starts it at any time."
_TICK_MS = 250


def may_download(parent: QWidget) -> bool:
    """Whether the encoder is here, or else the user agrees to its download."""
    if weights.is_ready() or consent():
        return True
    return bool(dialogs.choose(parent, _TITLE, weights.notice(), {"yes": "download it"}))


class EncoderLine(QWidget):
    """It has a worker of its own, so nothing waits for it, and quitting loses nothing."""

    taken_over = Signal()
    said = Signal(str)
    failed = Signal(Exception)

    def __init__(self, project: Project, is_labelling: Callable[[], bool]) -> None:
        """The features change only while `is_labelling`, so that no other view loses its data."""
        super().__init__()
        self.upgrade, self._is_labelling = Upgrade(project), is_labelling
        self._state = "idle"  # or offering, working, ready, taking over or stopped
        self._ready: Ready | None = None
        self._successor: Callable[[], Dataset | None] = lambda: None
        self._status = "", 0, 0
        self._project = project
        self._looked_at: object = None  # the data set that was last found to lack nothing

        self.text = label(style="muted")
        self.text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.accept = button("Use it…", _ABOUT, self.ask, "link")
        self.refuse = button("No thanks", f"Do not offer it again. {_LATER}", self._refuse, "link")
        self.retry = button("Try again", "Go on from where it stopped.", self.ask, "link")
        self.cancel = button("Cancel", f"Stop measuring. {_LATER}", self.stop, "link")
        self.setLayout(layout := row(self.text, self.accept, self.refuse, self.retry, self.cancel))
        layout.setStretch(0, 1)

        self._outcome: Ready | bool | Exception | None = None  # of the worker's latest command
        self.worker = Worker(nothing, self)
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._enter("idle")

    @property
    def successor(self) -> Dataset | None:
        """The data set that it has handed to the project, or is about to."""
        return self._successor()

    def ask(self) -> None:
        """Start, once the user knows of any download and has said where to get the encoder."""
        folder = None
        if self._state in ("working", "ready", "taking over"):
            return
        if not weights.is_ready():
            choices = {"download": "download it", "folder": "use a folder that holds it…"}
            way = dialogs.choose(self.window(), _TITLE, f"{_ABOUT}\n\n{weights.notice()}", choices)
            if way == "folder":
                folder = dialogs.ask_folder(self.window(), f"The folder of {weights.MODEL}")
            if not (folder or way == "download"):
                return
        # Whoever points to a folder has not agreed to a download, should the copy fail.
        if not folder:
            remember_consent(True)
        self._start(folder)

    def stop(self) -> None:
        """Keep the present features. What has been downloaded or measured is not lost."""
        self.worker.cancel(self.upgrade.decline)
        self._ready, self._looked_at = None, self._project.dataset
        self._enter("idle")

    def shut(self) -> None:
        self._timer.stop()
        self.worker.close()

    def _refuse(self) -> None:
        remember_consent(False)
        self._enter("idle")
        self.said.emit(f"Going on without the encoder. {_LATER}")

    def _start(self, folder: Path | None = None) -> None:
        def work() -> Ready | None:
            if folder:
                weights.install(folder, self._report)
                remember_consent(True)
            return self.upgrade.prepare(self._report)

        self._status = "Starting", 0, 0
        self._send("working", work)

    def _send(self, state: str, work: Callable[[], Ready | bool | None]) -> None:
        def command() -> None:
            try:
                self._outcome = work()
            except Exception as error:
                self._outcome = error

        self.worker.send(command)
        self._enter(state)

    def _report(self, doing: str, done: int, total: int) -> None:
        self._status = doing, done, total
        may_stop()

    def _tick(self) -> None:
        if self._state in ("working", "taking over") and self.worker.is_idle:
            self._finish()
        elif self._state == "ready" and (ready := self._ready) and self._is_labelling():
            self._ready, self._successor = None, weakref.ref(ready.after)
            self._send("taking over", lambda: self.upgrade.take_over(ready))
        elif self._state in ("idle", "offering"):
            self._look()
        self._show()

    def _look(self) -> None:
        """Once labelling has begun, and whenever the items have changed, see what they lack."""
        project = self._project
        is_begun = self._is_labelling() and project.session.is_answering
        if project.dataset is self._looked_at or not (is_begun and self.worker.is_idle):
            return
        self._looked_at, upgrade, is_wanted = project.dataset, self.upgrade, consent()
        if not upgrade.is_due:
            self._enter("idle")
        elif is_wanted or (upgrade.is_begun and (weights.is_ready() or not upgrade.needs_encoder)):
            self._start()
        else:
            self._enter("offering" if is_wanted is None or upgrade.is_begun else "idle")

    def _finish(self) -> None:
        outcome, self._outcome = self._outcome, None
        if isinstance(outcome, Exception):
            self._enter("stopped")
            self.failed.emit(outcome)
        elif isinstance(outcome, Ready):
            self._ready = outcome
            self._enter("ready")
        elif outcome is False:  # The items changed meanwhile. What was measured is in the cache.
            self._start()
        else:
            self._enter("idle")
            if outcome:
                self.taken_over.emit()

    def _enter(self, state: str) -> None:
        megabytes = sum(part.size for part in weights.PARTS) / 1e6
        self._state = state
        self._size = "" if weights.is_ready() else f" ({megabytes:.0f} MB download)"
        self._show()

    def _show(self) -> None:
        state = self._state
        if state == "offering" and not self._is_labelling():
            state = "idle"
        doing, done, total = self._status
        progress = f"{doing}: {done:,} of {total:,}" if done < total else f"{doing}…"
        texts = {
            "offering": f"With a speech encoder, far fewer answers will do{self._size}.",
            "working": progress if "encoder" in doing else f"Encoder  ·  {progress}",
            "ready": "" if self._is_labelling() else "The encoder takes over when you go to Label.",
            "stopped": "The encoder has stopped. Labelling goes on.",
        }
        self.text.setText(texts.get(state, ""))
        self.accept.setVisible(state == "offering")
        self.refuse.setVisible(state == "offering")
        self.retry.setVisible(state == "stopped")
        self.cancel.setVisible(state in ("working", "stopped"))

"""A line beside the window's tabs that follows what is measured in the background.

That is first the rest of a folder that was opened on a sample, and then, if wanted, the encoder.
"""

import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.interrupts import may_stop
from alcurio_gui.phrases import counted
from alcurio_gui.project.preferences import consent, remember_consent
from alcurio_gui.project.project import Project
from alcurio_gui.project.upgrade import Ready, Upgrade
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.source import Source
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


class MeasuringLine(QWidget):
    """It has a worker of its own, so nothing waits for it, and quitting loses nothing."""

    taken_over = Signal(str, list)  # a message, and notes
    said = Signal(str)
    failed = Signal(Exception)

    def __init__(self, project: Project, is_labelling: Callable[[], bool]) -> None:
        """The encoder takes over only while `is_labelling`, so that no view loses its data."""
        super().__init__()
        self.upgrade, self._is_labelling = Upgrade(project), is_labelling
        self._state = "idle"  # or offering, working, ready, taking over, stopped or paused
        self._ready: Ready | None = None
        self._successor: Callable[[], Dataset | None] = lambda: None
        self._status = "", 0, 0
        self._question: NeedsChoice | None = None  # that the rest of the folder has raised
        self._choices: dict[str, Any] = {}  # the user's answers to such questions
        self._project = project
        self._looked_at: object = None  # the data set that was last found to lack nothing

        self.text = label(style="muted")
        self.text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.accept = button("Use it…", _ABOUT, self.ask, "link")
        self.refuse = button("No thanks", f"Do not offer it again. {_LATER}", self._refuse, "link")
        self.retry = button("Try again", "Go on from where it stopped.", self.ask, "link")
        self.resume = button("Go on", "Measure the rest of the folder.", self._resume, "link")
        self.cancel = button("Cancel", "Stop measuring. Nothing is lost.", self.stop, "link")
        buttons = self.accept, self.refuse, self.retry, self.resume, self.cancel
        self.setLayout(layout := row(self.text, *buttons))
        layout.setStretch(0, 1)

        self._outcome: Ready | bool | Exception | None = None  # of the worker's latest command
        self.worker = Worker(nothing, self)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        # Reading on at once would hold up the first question.
        self._timer.start(6 * _TICK_MS if self._is_sample else _TICK_MS)
        self._enter("idle")

    @property
    def successor(self) -> Dataset | None:
        """The data set that it has handed to the project, or is about to."""
        return self._successor()

    def ask(self) -> None:
        """Start the encoder, once the user knows of any download and has said where to get it."""
        folder = None
        if self._state in ("working", "ready", "taking over") and not self._is_sample:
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
        """Keep the present items and features. What has been downloaded or measured is kept."""
        self.worker.cancel(nothing if self._is_sample else self.upgrade.decline)
        self._ready, self._looked_at = None, self._project.dataset
        self._enter("paused" if self._is_sample else "idle")

    def settle(self, question: NeedsChoice) -> None:
        """Put a question about the rest of the folder to the user, and go on with their answer."""
        source = Source().taking({**self._project.dataset.origin, **self._choices})
        if answered := dialogs.settle(self.window(), question, source):
            self._choices[question.setting] = getattr(answered, question.setting)
            self._start()

    def shut(self) -> None:
        self._timer.stop()
        self.worker.close()

    @property
    def _is_sample(self) -> bool:
        return bool(self._project.dataset.sample_of)

    def _resume(self) -> None:
        if self._question:
            self.settle(self._question)
        else:
            self._start()

    def _refuse(self) -> None:
        remember_consent(False)
        self._enter("idle")
        self.said.emit(f"Going on without the encoder. {_LATER}")

    def _start(self, folder: Path | None = None) -> None:
        def work() -> Ready | None:
            if folder:
                weights.install(folder, self._report)
                remember_consent(True)
            # The user has not been asked about the encoder, should the sample be gone by now.
            is_done = is_sample and not self._is_sample
            return None if is_done else self.upgrade.prepare(self._report, **self._choices)

        is_sample, self._status, self._question = self._is_sample, ("Starting", 0, 0), None
        self._send("working", work)

    def _send(self, state: str, work: Callable[[], Ready | bool | None]) -> None:
        def command() -> None:
            try:
                self._outcome = work()
            except Exception as error:
                self._outcome = error

        self.worker.cancel(command)
        self._enter(state)

    def _report(self, doing: str, done: int, total: int) -> None:
        self._status = doing, done, total
        may_stop()

    def _tick(self) -> None:
        self._timer.setInterval(_TICK_MS)
        if self._state in ("working", "taking over") and self.worker.is_idle:
            self._finish()
        elif self._state == "ready" and (ready := self._ready):
            if self._is_labelling() or ready.before.sample_of:
                self._successor = weakref.ref(ready.draft.dataset)
                self._send("taking over", lambda: self.upgrade.take_over(ready))
        elif self._is_sample:
            if self._state == "idle":
                self._start()
        elif self._state in ("idle", "offering", "paused"):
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
        outcome, ready, self._outcome, self._ready = self._outcome, self._ready, None, None
        if isinstance(outcome, NeedsChoice):  # A dialog would catch the keys of the next answer.
            self._question = outcome
            self._enter("paused")
            self.said.emit(f"{outcome.question} Press Go on to answer.")
        elif isinstance(outcome, Exception):
            self._enter("paused" if self._is_sample else "stopped")
            self.failed.emit(outcome)
        elif isinstance(outcome, Ready):
            self._ready = outcome
            self._enter("ready")
        elif ready and outcome:
            self._enter("idle")
            self.taken_over.emit(_news(ready), ready.notes)
        elif ready and not ready.before.sample_of:  # The items changed. The cache has the features.
            self._start()
        else:
            self._enter("idle")

    def _enter(self, state: str) -> None:
        megabytes = sum(part.size for part in weights.PARTS) / 1e6
        needs_download = state == "offering" and not weights.is_ready()
        self._state, self._size = state, f" ({megabytes:.0f} MB download)" if needs_download else ""
        self._show()

    def _show(self) -> None:
        state = self._state
        dataset = self._project.dataset
        is_offered_elsewhere = state == "offering" and not self._is_labelling()
        if is_offered_elsewhere or (state == "paused" and not dataset.sample_of):
            state = "idle"
        doing, done, total = self._status
        progress = f"{doing}: {done:,} of {total:,}" if done < total else f"{doing}…"
        texts = {
            "offering": f"With a speech encoder, far fewer answers will do{self._size}.",
            "working": progress if "encoder" in doing else f"Encoder  ·  {progress}",
            "ready": "" if self._is_labelling() else "The encoder takes over when you go to Label.",
            "stopped": "The encoder has stopped. Labelling goes on.",
        }
        sample = f"A sample so far: {len(dataset):,} of {dataset.sample_of:,} clips"
        sample += f"  ·  {progress}" if state == "working" else ""
        self.text.setText(sample if dataset.sample_of else texts.get(state, ""))
        self.accept.setVisible(state == "offering")
        self.refuse.setVisible(state == "offering")
        self.retry.setVisible(state == "stopped")
        self.resume.setVisible(state == "paused")
        self.cancel.setVisible(state in ("working", "stopped"))


def _news(ready: Ready) -> str:
    """What to tell the user once a draft has taken over. A larger sample is not worth a word."""
    after = ready.draft.dataset
    if not ready.before.sample_of:
        return "Now learning from the speech encoder too. Every answer is kept."
    return (
        "" if after.sample_of else f"The whole folder is measured: {counted(len(after), 'item')}."
    )

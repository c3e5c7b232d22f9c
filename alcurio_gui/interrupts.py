"""Following long work, and stopping it with no argument threaded through it."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Told what is being done, how much is done and how much there is. It raises to cancel the work.
Progress = Callable[[str, int, int], None]

_QUIET, _TICK = 0.25, 0.1  # seconds before a bar appears, and between its updates
_UNCOUNTED = "{desc}… {elapsed}"

_should_stop: ContextVar[Callable[[], bool] | None] = ContextVar("should_stop", default=None)


class Interrupted(BaseException):
    """The work is no longer wanted. Like KeyboardInterrupt, it passes `except Exception`."""


@contextmanager
def interruptible(should_stop: Callable[[], bool]) -> Iterator[None]:
    """Within this block and thread, `may_stop` raises once `should_stop` says so."""
    token = _should_stop.set(should_stop)
    try:
        yield
    finally:
        _should_stop.reset(token)


def may_stop() -> None:
    """Call this in a long loop, at a point where stopping leaves everything consistent."""
    if (should_stop := _should_stop.get()) and should_stop():
        raise Interrupted


def unwatched(doing: str, done: int, total: int) -> None:
    """The `Progress` of work that nobody follows."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, in a terminal or a notebook, once the work has taken a while.

    A thread draws it, so that a step with no total to count still shows its name and its time.
    """
    if not (sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield unwatched
        return
    latest = ("Working", 0, 0)
    is_over = threading.Event()

    def follow(doing: str, done: int, total: int) -> None:
        nonlocal latest
        latest = doing, done, total

    def draw() -> None:
        if is_over.wait(_QUIET):
            return
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # Its monitor is a thread that never ends.
        with tqdm(desc=latest[0], leave=False, bar_format=_UNCOUNTED) as bar:

            def make_room(record: logging.LogRecord) -> bool:
                bar.clear()
                return True

            logging.getLogger(__package__).addFilter(make_room)
            while not is_over.wait(_TICK):
                doing, done, total = latest
                if (doing, total) != (bar.desc, bar.total or 0):  # The time left starts afresh.
                    bar.desc, bar.bar_format = doing, None if total else _UNCOUNTED
                    bar.reset(total)
                    bar.initial = done
                bar.n = done
                bar.refresh()
            logging.getLogger(__package__).removeFilter(make_room)

    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield follow
    finally:
        is_over.set()
        drawing.join()

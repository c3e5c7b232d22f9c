"""Following long work, and stopping it with no argument threaded through it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Told what is being done, how much is done and how much there is. It raises to cancel the work.
Progress = Callable[[str, int, int], None]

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
    """A bar on standard error, in a terminal or a notebook, once the work has taken a while."""
    if not (sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield unwatched
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # Its monitor is a thread that never ends.
    with tqdm(leave=False, delay=0.5) as bar:

        def show(what: str, done: int, total: int) -> None:
            bar.desc, bar.total = what, total
            bar.update(done - bar.n)

        yield show

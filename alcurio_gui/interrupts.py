"""A way to stop long work that needs no argument threaded through it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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

"""Processes that work hard: pools of them, and their memory."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

# One thread each: there is a process on every core, and no sum depends on how work is spread.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def process_pool(count: int, start: Callable[..., None], *arguments: object) -> Any:
    """A loky executor whose processes each call `start`, and end if this process is killed."""
    from loky import ProcessPoolExecutor

    initargs = os.getpid(), start, arguments
    return ProcessPoolExecutor(count, initializer=_begin, initargs=initargs, env=_ONE_THREAD)


def _begin(parent: int, start: Callable[..., None], arguments: tuple[object, ...]) -> None:
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    start(*arguments)


def _end_with(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)


def keep_freed_memory() -> None:
    """Spare a run from asking the system for its scratch arrays anew at every step.

    glibc hands freed memory back at once, unless it has seen a larger block freed (see mallopt's
    dynamic threshold). In a fresh process that costs a run a third of its time.
    """
    np.empty(30 << 20, np.uint8)

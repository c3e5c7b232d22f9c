"""Pools of worker processes."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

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

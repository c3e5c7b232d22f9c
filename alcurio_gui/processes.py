"""Processes that work hard: pools of them, and their memory."""

import mmap
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

# One thread each: there is a process on every core, and no sum depends on how work is spread.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def usable_cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


class SharedArray:
    """An array in a temporary file. A process that is started with it gets it as a mapped array.

    The system removes the file when the last process lets go of it, however that process ends.
    """

    def __init__(self, values: NDArray[Any]) -> None:
        order = "F" if values.flags.f_contiguous else "C"
        self._layout = {"shape": values.shape, "dtype": values.dtype, "order": order}
        self._file = tempfile.TemporaryFile(prefix="alcurio-")  # noqa: SIM115
        try:
            self._file.write(values.ravel("A").data if values.size else b"\0")
            self._file.flush()
        except OSError:
            self.close()
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        if sys.platform == "win32":
            return _mapped, (self._file.name, self._layout)
        from multiprocessing.reduction import DupFd

        return _mapped, (DupFd(self._file.fileno()), self._layout)

    def close(self) -> None:
        with suppress(OSError):  # On a full disk, what is left in the buffer fails again.
            self._file.close()


def _mapped(file: Any, layout: dict[str, Any]) -> NDArray[Any]:
    if sys.platform == "win32":
        descriptor = os.open(file, os.O_RDONLY | os.O_BINARY | os.O_TEMPORARY)
    else:
        descriptor = file.detach()
    with os.fdopen(descriptor, "rb"):
        return np.ndarray(buffer=mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ), **layout)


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

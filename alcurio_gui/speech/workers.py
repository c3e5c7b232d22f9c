"""The workers that measure clips: a thread, processes on this computer, or a Dask cluster."""

import contextlib
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from dataclasses import dataclass
from typing import Any, TypeVar

from alcurio_gui.errors import AlcurioError
from alcurio_gui.processes import process_pool

T = TypeVar("T")

MEASURING = "Measuring clips"


@dataclass(frozen=True)
class Pool:
    """Some workers. `count` says how many there are now, which on a cluster may change."""

    executor: Executor
    count: Callable[[], int]

    def results(
        self,
        work: Callable[..., T],
        tasks: Iterable[tuple[Any, ...]],
        report: Callable[[str], None],
    ) -> Iterator[T]:
        """`work(*task)` for each task, in the order in which they finish.

        Only two tasks for each worker are handed out at a time, which bounds memory.
        """
        waiting = iter(tasks)
        running: set[Future[T]] = set()
        while True:
            workers = self.count()
            drawn = itertools.islice(waiting, max(0, 2 * max(workers, 1) - len(running)))
            running |= {self.executor.submit(work, *task) for task in drawn}
            if not running:
                return
            report(MEASURING if workers else "Waiting for the cluster's workers")
            finished, running = wait(running, 0.05, FIRST_COMPLETED)
            yield from (task.result() for task in finished)


@contextlib.contextmanager
def in_thread() -> Iterator[Pool]:
    """One thread of this process. Leaving waits for the task that it is at."""
    executor = ThreadPoolExecutor(1)
    try:
        yield Pool(executor, lambda: 1)
    finally:
        executor.shutdown(cancel_futures=True)


@contextlib.contextmanager
def in_processes(jobs: int | None, clips: int, background: bool) -> Iterator[Pool]:
    """Processes that start with the first task, and are killed on leaving, whatever they are at."""
    import loky

    count = jobs or loky.cpu_count()
    if background:
        count = min(count, loky.cpu_count() - 1)
    count = max(1, min(count, clips))
    executor = process_pool(count, _start, background)
    try:
        yield Pool(executor, lambda: count)
    except BrokenExecutor as error:
        raise AlcurioError(
            "A process that was measuring clips stopped, perhaps for want of memory. "
            "What was measured is kept: try again, with fewer jobs."
        ) from error
    finally:
        executor.shutdown(kill_workers=True)


def _start(background: bool) -> None:
    import psutil

    # Decoders print their own warnings, which would garble the terminal. Errors still arrive.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if background:
        # Not the very lowest priority, which would never finish on a busy computer.
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            os.nice(10)


def connect(address: str) -> Any:
    """A client of the Dask scheduler at that address."""
    try:
        from distributed import Client

        return Client(address, timeout=10, set_as_default=False)
    except ImportError as error:
        raise AlcurioError('A cluster needs Dask: pip install ".[cluster]"') from error
    except (OSError, ValueError) as error:
        raise AlcurioError(f"No Dask scheduler answers at {address}: {error}") from error


@contextlib.contextmanager
def on_cluster(address: str) -> Iterator[Pool]:
    """The workers of a Dask cluster. Its scheduler gives a dead worker's tasks to the others."""
    from cachetools.func import ttl_cache

    client = connect(address)
    from distributed import KilledWorker

    lost = AlcurioError(
        f"The Dask scheduler at {address} stopped answering. What was measured is kept: try again."
    )

    @ttl_cache(ttl=1)
    def threads() -> int:
        if client.status != "running":
            raise lost
        try:
            return sum(client.nthreads().values())
        except (OSError, RuntimeError) as error:
            raise lost from error

    try:
        yield Pool(client.get_executor(pure=False), threads)
    except KilledWorker as error:
        raise AlcurioError(
            "Several of the cluster's workers stopped on the same clips. Each needs Alcurio "
            "installed, and 1 GB of memory. What was measured is kept."
        ) from error
    except CancelledError as error:
        raise lost from error
    finally:
        client.close()

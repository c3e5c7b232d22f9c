"""A lock whose holder can tell that another thread is waiting for it."""

import threading


class SessionLock:
    """Re-entrant, and used in a `with` block. Long work that can wait gives way to `is_wanted`."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._waiting: set[int] = set()  # of threads

    @property
    def is_wanted(self) -> bool:
        return bool(self._waiting)

    def __enter__(self) -> None:
        self._waiting.add(thread := threading.get_ident())
        try:
            self._lock.acquire()
        finally:
            self._waiting.discard(thread)

    def __exit__(self, *_: object) -> None:
        self._lock.release()

"""The exception that carries a message for the user."""

from collections.abc import Iterable


class AlcurioError(Exception):
    """A problem that the user can mend. The message says what happened, where, and what to do."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message: "a, b, c and 9 more"."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest

"""Loading Qt, which only the window and the figures need."""

from collections.abc import Iterator
from contextlib import contextmanager

from alcurio_gui.errors import AlcurioError


@contextmanager
def needing_qt() -> Iterator[None]:
    """Import Qt within this block, to have a missing library explained."""
    try:
        yield
    except ImportError as error:
        raise AlcurioError(
            f"Qt cannot start: {error}. On Linux, install its system libraries; "
            "`python3 packaging/start.py` does that."
        ) from error

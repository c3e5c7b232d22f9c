"""The exception that carries a message for the user."""


class AlcurioError(Exception):
    """A problem that the user can mend. The message says what happened, where, and what to do."""

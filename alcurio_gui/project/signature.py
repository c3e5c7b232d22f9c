"""The name that the window signs answers with, remembered from one day to the next."""

import json
from contextlib import suppress

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import write_json
from alcurio_gui.labelling.session import Session
from alcurio_gui.paths import data_folder

_FILE = "annotator.json"


def remember_name(name: str) -> None:
    with suppress(AlcurioError):  # The project has it anyway.
        write_json(data_folder() / _FILE, {"name": name})


def recall_name(session: Session) -> None:
    """Sign in as last time, unless the project names its annotator or was begun without a name."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, AlcurioError):
        name = json.loads((data_folder() / _FILE).read_bytes())["name"].strip()
        is_new_here = not answers_of(session, name)
        if not (session.is_named or (is_new_here and answers_of(session, session.annotator))):
            session.sign_in(name)


def answers_of(session: Session, name: str) -> int:
    """How many votes are signed with a name."""
    name = session.ledger.name(name)
    return sum(name in votes for each in session.answers.values() for votes in each.votes.values())

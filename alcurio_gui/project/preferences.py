"""What the window remembers from one day to the next, as JSON files in the user's data folder.

No project depends on them. One that cannot be read or written costs a question at most.
"""

import json
from contextlib import suppress
from typing import Any

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import write_json
from alcurio_gui.labelling.session import Session
from alcurio_gui.paths import data_folder


def recall(topic: str) -> dict[str, Any]:
    """What was remembered about a topic. A plain list, as 0.2.0 wrote, gives keys with ""."""
    try:
        found = json.loads((data_folder() / f"{topic}.json").read_bytes())
        return found if isinstance(found, dict) else dict.fromkeys(found, "")
    except (OSError, ValueError, TypeError):
        return {}


def remember(topic: str, values: dict[str, Any]) -> None:
    with suppress(AlcurioError, UnicodeError):
        write_json(data_folder() / f"{topic}.json", values)


def consent() -> bool | None:
    """Whether the user wants the encoder for their projects. None until they have said."""
    wanted = recall("encoder").get("wanted")
    return None if wanted is None else wanted is True


def remember_consent(is_wanted: bool) -> None:
    remember("encoder", {"wanted": is_wanted})


def remember_name(name: str) -> None:
    remember("annotator", {"name": name})


def recall_name(session: Session) -> None:
    """Sign in as last time, unless the project names its annotator or was begun without a name."""
    name = recall("annotator").get("name")
    if session.is_named or not (isinstance(name, str) and name.strip()):
        return
    if answers_of(session, name.strip()) or not answers_of(session, session.annotator):
        session.sign_in(name)


def answers_of(session: Session, name: str) -> int:
    """How many votes are signed with a name."""
    name = session.ledger.name(name)
    return sum(name in votes for each in session.answers.values() for votes in each.votes.values())

"""Work for a process that is going to be killed."""

import secrets

import numpy as np

import alcurio_gui.labelling.kinds.pairs  # noqa: F401 (so that no process has to load it)
from alcurio_gui import Project
from tests.labelling import calls


def work_for_ever(path, pipe):
    """Answers and adds in turn. Sends each id once that has been confirmed."""
    with Project.open(path) as project:
        pipe.send("open")
        while True:
            project.tell(id := project.ask().id, "a")
            pipe.send((True, id))
            project.add(calls(1, ids=np.array([id := secrets.token_hex(4)], dtype=object)))
            pipe.send((False, id))

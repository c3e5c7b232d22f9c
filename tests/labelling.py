"""A simulated person, and recordings for them to hear."""

import numpy as np
import soundfile

from alcurio_gui import Project
from tests.problems import blobs


def answer(project, times):
    """Answer as the data would. Returns the ids that were asked."""
    data, asked = project.dataset, []
    truth = data.labels["label"]
    for _ in range(times):
        asked.append(id := project.ask().id)
        project.tell(id, truth.classes[truth.codes[data.ids.tolist().index(id)]])
    return asked


def answer_for_ever(path, pipe):
    """Sends each id once its answer has been confirmed."""
    with Project.open(path) as project:
        while True:
            pipe.send(*answer(project, 1))


def calls(items=200, **more):
    return blobs(items, is_test=None, **more)


def recordings(folder, count=12, seconds=0.4):
    """Tones whose files' names give their class away."""
    folder.mkdir(parents=True)
    time = np.arange(int(16_000 * seconds)) / 16_000
    for k in range(count):
        tone = np.sin(2 * np.pi * (130 + 110 * (k % 2) + 3 * k) * time)
        soundfile.write(folder / f"secret-{'xy'[k % 2]}{k}.wav", 0.3 * tone, 16_000)
    return folder

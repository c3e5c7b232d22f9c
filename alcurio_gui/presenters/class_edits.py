"""What an edit of the classes would do, in words, before it is made."""

from collections import defaultdict

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.phrases import listing

_MOST_NAMES = 8


def fate_of_answers(before: Classes, after: Classes) -> str:
    """Which classes' answers get another name, and which are deleted."""
    now = {
        name: after.classes.get(after.current(key) or "") for key, name in before.classes.items()
    }
    return _changes("Your answers", now, "deleted")


def fate_of_labels(question: Classes, dataset: Dataset) -> str:
    """Which of the data's own labels count under another name, and which not at all."""
    matches = question.matches(dataset).items()
    now = {name: question.classes.get(key or "") for name, key in matches}
    return _changes("The data's labels", now, "left out")


def _changes(subject: str, new_names: dict[str, str | None], if_none: str) -> str:
    olds: dict[str | None, list[str]] = defaultdict(list)
    for old, new in new_names.items():
        if old != new:
            olds[new].append(old)
    parts = [
        f"{listing(names, most=_MOST_NAMES)} {f'as “{new}”' if new else if_none}"
        for new, names in olds.items()
    ]
    return f"{subject}: {'; '.join(parts)}." if parts else ""

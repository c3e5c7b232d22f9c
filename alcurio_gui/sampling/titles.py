"""Short names and captions for set-ups."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from alcurio_gui.data.task import Task
from alcurio_gui.phrases import counted
from alcurio_gui.sampling.setup import Policy, Setup
from alcurio_gui.settings import Settings


def titles(setups: Sequence[Setup]) -> list[str]:
    """Each set-up's strategy, with only those settings that tell it from the others."""
    facts = [_facts(setup.policy, setup, setup.preparation) for setup in setups]
    names = []
    for setup, own in zip(setups, facts, strict=True):
        telling = {k: v for k, v in own.items() if any(other.get(k, v) != v for other in facts)}
        telling.pop("", None)
        name = ", ".join([own[""], *_phrases(telling)])
        for (_, old), (labels, new) in pairwise(setup.policies):
            before = _facts(old)
            changed = {k: v for k, v in _facts(new).items() if before.get(k, v) != v}
            name += f" → {', '.join(_phrases(changed)) or 'branch'} from {labels:,}"
        names.append(name)
    return [
        n if names.count(n) == 1 else f"{n} ({names[: k + 1].count(n)})"
        for k, n in enumerate(names)
    ]


def caption(setup: Setup, task: Task, caveats: Sequence[str] = ()) -> str:
    """The caption of a figure of one run: its `disclosures`, and how its test set was chosen."""
    is_held_out = len(task.rows) < len(task.dataset)
    split = task.split if is_held_out else "scored on all items, with no voices kept apart"
    has_split_to_tell = len(task.test) and not task.dataset.truth
    return " · ".join(
        filter(None, [disclosures(setup, task, caveats), split if has_split_to_tell else ""])
    )


def disclosures(setup: Setup, task: Task, caveats: Sequence[str] = ()) -> str:
    """What a reader needs to judge a result, such as labels read in advance or items left out."""
    parts = (["synthetic speech"] if task.dataset.synthetic else []) + setup.foreknowledge()
    if len(task.left_out):
        where = "near the middle" if setup.preparation.margin else "rated exactly in the middle"
        parts.append(f"{where}, {counted(len(task.left_out), 'item')} left out")
    return " · ".join([*parts, *filter(None, caveats)])


def _facts(policy: Policy, *more: Settings) -> dict[str, Any]:
    """Every setting by its label. The strategy's name has the empty label."""
    facts: dict[str, Any] = {"": policy.strategy.name, "model": policy.model.spec}
    for part in (policy.strategy, policy, *more):
        facts |= {s.label.lower(): getattr(part, name) for name, s in part.declared().items()}
    return facts


def _phrases(facts: dict[str, Any]) -> list[str]:
    def text(value: object) -> str:
        if isinstance(value, tuple):
            return " × ".join(value) or "none"
        return (
            f"{value:g}"
            if isinstance(value, float)
            else str(value).replace("True", "on").replace("False", "off")
        )

    return [text(v) if k in ("", "model") else f"{k} {text(v)}" for k, v in facts.items()]

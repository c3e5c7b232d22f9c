"""A run's log as JSON lines: its set-up, then each question and cut in order."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from alcurio_gui.files import writing
from alcurio_gui.presenters.explain import cut_axis, in_units
from alcurio_gui.sampling.picks import Best, FromZone
from alcurio_gui.sampling.simulation import Simulation


def events(simulation: Simulation) -> Iterator[dict[str, Any]]:
    """The log of every answered batch."""
    run, task = simulation.run, simulation.task
    yield {"event": "setup", **run.setup.flat(every=True)}
    aucs = dict(zip(simulation.positions, simulation.aucs, strict=True))
    for batch in run.batches:
        answered = zip(batch.questions, batch.answers, strict=True)
        for label, (question, answer) in enumerate(answered, batch.start + 1):
            event = {"event": "question", "label": label, "id": task.id(question.item)}
            event |= {k: v for k, v in question._asdict().items() if k != "item"}
            if isinstance(question, FromZone) and batch.known.partition:
                scores = map(_number, question.scores)
                event["scores"] = dict(zip(batch.known.partition.zones, scores, strict=True))
            elif isinstance(question, Best):
                event["utility"] = _number(question.utility)
                event["runners_up"] = {task.id(i): _number(u) for i, u in question.runners_up}
            yield event | {"answer": task.classes[answer]}
        yield {"event": "trained", "labels": batch.end, "auc": aucs.get(batch.end)}
        for id, place in batch.cuts.items():
            assert batch.grown
            cut = batch.grown.cuts[id]
            scale, offset = in_units(run.setup, task, place.feature)
            yield {
                "event": "cut",
                "labels": batch.end,
                "zone": id,
                "children": [cut.left, cut.right],
                **place._asdict(),
                "feature": cut_axis(run.setup, task, place.feature).name,
                "value": place.value * scale + offset,
            }


def write_log(path: Path, simulation: Simulation) -> None:
    with writing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(
            json.dumps(event, ensure_ascii=False) + "\n" for event in events(simulation)
        )


def _number(value: float) -> float | str:
    """JSON has no infinity."""
    return value if math.isfinite(value) else str(value)

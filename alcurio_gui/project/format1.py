"""Reading a project of format 1, where an answer was a row number in one table of features.

The ids that it gives out follow from the file, so copies of one project stay alike.
"""

import json
import sqlite3
import zlib
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from typing import Any

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.labelling.annotations import REPLACED, Action, Annotation, Document, Edit, How
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.reasons import space_of
from alcurio_gui.phrases import counted
from alcurio_gui.project.feature_sets import sets_in
from alcurio_gui.project.format2 import Contents
from alcurio_gui.project.packing import arrays_from, unpack
from alcurio_gui.readers.source import Source

_SETTINGS = (
    *("strategy", "model", "sigma", "decision"),
    *("per_speaker", "components", "plane", "seed"),
)
_PAIR_VALUES = {"a": "A", "b": "B", "same": "about the same", "unsure": "unsure"}


def read(db: sqlite3.Connection) -> Contents:
    documents = {name: json.loads(text) for name, text in db.execute("SELECT * FROM documents")}
    packed = documents.pop("dataset")
    arrays = arrays_from(db.execute("SELECT number, npy, crc FROM arrays ORDER BY rowid"))
    data: Dataset = unpack(packed, arrays)
    details = dict(data.details)
    data = replace(data, dialogues=details.pop("dialogue", None), details=details)
    sets = [replace(each, version="1") for each in sets_in(data)]
    documents |= {"id": _id(0, packed), "features": [each.name for each in sets], "recent": []}
    contents = Contents(documents, features={_id(k, packed): s for k, s in enumerate(sets, 1)})
    setup = documents.get("bookmark", {}).get("setup", {})
    origin = {name: value for name, value in setup.items() if name in Source.declared()}
    if data.inputs and not (data.audio and data.audio.folder.name == data.name):
        origin["data"] = str(data.inputs[0])
    items = replace(data, features=data.features[:, :0], feature_names=(), origin=origin)
    contents.items[documents["id"]] = items

    keys: dict[tuple[str, str], dict[int | None, Any]] = {}
    for target, kind, text in db.execute("SELECT * FROM runs ORDER BY rowid").fetchall():
        key, settings, parts = f"{kind}:{target.casefold()}", json.loads(text), {"name": target}
        if kind == "classes":
            numbers, names = zip(*settings["classes"], strict=True)
            question = Classes(target, {"blind": True}).renamed([("", name) for name in names])
            keys[target, kind] = dict(zip(numbers, question.classes, strict=True))
            parts |= question.parts
            aim = settings["aim"] | {"find": settings["aim"]["find"].casefold()}
            settings = {name: settings["setup"][name] for name in _SETTINGS} | aim
        edits = tuple(Edit(key, part, value) for part, value in parts.items())
        contents.actions[_id(0, edits)] = Action(_id(0, edits), "", "", edits=edits)
        documents["recent"].append(key)
        documents[f"settings/{key}"] = settings
        query = "SELECT json FROM log WHERE target = ? AND kind = ? ORDER BY place"
        log = [json.loads(text) for (text,) in db.execute(query, (target, kind))]
        for k, each in enumerate(_queries(log, data, space_of(data, settings))):
            contents.log[_id(k, key)] = {"question": key, "annotator": "", "query": each}
    _add_answers(
        contents, db.execute("SELECT * FROM answers ORDER BY number").fetchall(), data, keys
    )
    return contents


def _queries(log: list[Document], data: Dataset, space: str) -> list[list[Any]]:
    """Format 1 put cuts with the question that they followed; format 2 puts them with the next."""
    queries: list[list[Any]] = []
    logged = 0
    cuts: list[Any] = []
    for labels, entry in enumerate(log, 1):
        if "pair" in entry:
            queries.append([data.ids[entry["pair"]].tolist(), entry["how"], 0.0, None])
            continue
        (kind, fields), made = entry["question"], entry["cuts"] or {}
        if kind in ("Best", "Drawn"):  # A strategy without zones ended them.
            logged, cuts = 0, []
        why = {"reason": [kind, fields], "policy": entry["policy"], "space": space}
        why["cuts"] = [logged, cuts]
        queries.append([[data.ids[fields["item"]]], entry["how"], entry["weight"], why])
        logged += len(cuts)
        cuts = [[labels, int(zone), list(place.values())] for zone, place in made.items()]
    if cuts:
        why["cuts"][1] += cuts
    return queries


def _add_answers(
    contents: Contents, rows: list[Any], data: Dataset, keys: dict[tuple[str, str], dict[Any, Any]]
) -> None:
    """An import was a run of rows with one time, and so was its undo. Each becomes one action.

    An item had one answer, whoever gave it. So an answer replaces those given under other names.
    """
    queries = [(entry["question"], *entry["query"]) for entry in contents.log.values()]
    weights = {(key, *items): weight for key, items, _, weight, _ in queries if weight}
    owners: dict[int, str] = {}  # the action of each row
    earlier: dict[tuple[str, ...], list[Annotation]] = defaultdict(list)  # by question and items
    batches = groupby(
        rows, lambda row: (*row[1:3], row[4] == "undo", row[10], row[5] == "imported" or row)
    )
    for (target, kind, is_undo, *_), grouped in batches:
        batch, key = list(grouped), f"{kind}:{target.casefold()}"
        first = batch[0]
        id = _id(first[0] + 1, first)
        said: list[Annotation] = []
        for number, _, _, item, verdict, how, label, other, note, who, time, _ in batch:
            owners[number] = id
            items = tuple(data.ids[[item] if other is None else [item, other]])
            if is_undo:
                continue
            if kind == "classes":
                value = keys[target, kind].get(label, verdict)
            else:
                value = _PAIR_VALUES.get(verdict) or f"{'AB'[label]} is unusable"
            weight = weights.get((key, *items), 0.0)
            said.append(
                Annotation(
                    key, items, value, How(how), who, note, time, "", weight, f"{id}-{number}"
                )
            )
        edits: list[Edit] = []
        for new in said:
            old = earlier[key, *sorted(new.items)]
            edits += [Edit(REPLACED, o.id, True) for o in old if o.annotator != new.annotator]
            old.append(new)
        summary = "an earlier answer" if len(said) < 2 else counted(len(said), "imported answer")
        undoes = owners[first[-1]] if is_undo else ""
        contents.actions[id] = Action(id, "", summary, tuple(said), tuple(edits), undoes)
    if rows:  # The project goes on with the kind of question that was answered last.
        recent = contents.documents["recent"]
        recent.sort(key=lambda key: key.startswith(rows[-1][2]))


def _id(number: int, content: object) -> str:
    return f"{number:017}-{zlib.crc32(json.dumps(content).encode()):08x}"

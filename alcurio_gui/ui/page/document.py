"""Writing a page: its contents, style and script in one file that asks for nothing else."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from string import Template

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare, writing
from alcurio_gui.interrupts import Progress, may_stop, unwatched
from alcurio_gui.paths import RESOURCES
from alcurio_gui.presenters.lessons import Lesson
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.presenters.web_page import WebPage
from alcurio_gui.readers.source import Source
from alcurio_gui.ui.page.contents import Contents
from alcurio_gui.ui.page.run_values import SIDE, Shared, Values, spread
from alcurio_gui.ui.theme import DARK, LIGHT, Theme

MOST_BYTES = 5_000_000
_ICONS = ("reset", "back", "play", "pause", "forward")


def write_page(
    path: Path,
    lesson: Lesson,
    datasets: Mapping[Source, Dataset],
    page: WebPage,
    progress: Progress = unwatched,
) -> None:
    """`datasets` has the data of each source that the lesson names.

    Where the page would be too large, its runs keep fewer positions.
    """
    for dataset in datasets.values():
        spare(dataset.inputs, path)
    contents = Contents(datasets, page, progress).of(lesson)
    contents |= {"side": SIDE, "themes": {each.name: _colours(each) for each in (LIGHT, DARK)}}
    progress("Packing", 0, 0)
    while len(content := _document(contents)) >= MOST_BYTES:
        may_stop()
        if all(len(run["moments"]) <= 2 for run in contents["runs"]):
            raise AlcurioError(
                f"These {len(contents['runs'])} runs do not fit into a page of "
                f"{MOST_BYTES // 10**6} MB. Use fewer steps or values, or leave out the audio."
            )
        share = 0.85 * MOST_BYTES / len(content)
        for run in contents["runs"]:
            count = len(run["moments"])
            run["moments"] = [run["moments"][k] for k in spread(count, max(int(count * share), 2))]
    with writing(path) as draft:
        draft.write_bytes(content)


def _document(contents: Values) -> bytes:
    """Users' text is only in the packed data and the escaped title, so it cannot be markup."""
    style = _resource("page/page.css")
    script = "\n".join(_resource(f"page/{name}.js") for name in ("map", "panels", "page"))
    text = Template(_resource("page/page.html")).substitute(
        {name: _resource(f"icons/{name}.svg").strip() for name in _ICONS},
        title=html.escape(contents["title"]),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=_packed(contents),
    )
    return text.encode(errors="replace")


def _packed(contents: Values) -> str:
    """Two lines of JSON, zipped: the shared values, and the contents with {"$": n} for each."""
    numbers: dict[str, int] = {}

    def refer(shared: Shared) -> Values:
        return {"$": numbers.setdefault(shared.text, len(numbers))}

    text = json.dumps(contents, default=refer, separators=(",", ":"), allow_nan=False)
    lines = f"[{','.join(numbers)}]\n{text}"
    return base64.b64encode(gzip.compress(lines.encode(), compresslevel=6, mtime=0)).decode()


def _colours(theme: Theme) -> Values:
    """The theme's named colours, and RGBA rows for each code of each coding."""
    codes = LEVELS * len(theme.classes)
    counts = {Coding.PLAIN: 1, Coding.AMOUNT: LEVELS, Coding.CLASSES: codes, Coding.ERRORS: codes}
    return asdict(theme) | {
        role: {
            coding.name: theme.colours(coding, count, role).astype(int).tolist()
            for coding, count in counts.items()
        }
        for role in ("dot", "area")
    }


def _resource(name: str) -> str:
    return (RESOURCES / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()

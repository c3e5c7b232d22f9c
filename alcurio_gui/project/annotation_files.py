"""A question's table as annotation files: one for each recording, written all or not at all."""

import hashlib
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from alcurio_gui.arrays import Columns
from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import make_folder, spare, writing
from alcurio_gui.interrupts import may_stop
from alcurio_gui.paths import data_folder
from alcurio_gui.phrases import listing
from alcurio_gui.project.annotation_formats import FORMATS
from alcurio_gui.project.audformat import write_database
from alcurio_gui.project.tier_writers import WRITERS, Turn
from alcurio_gui.readers.annotations.tiers import PREDICTED


def write_annotations(
    folder: Path, format: str, columns: Columns, dataset: Dataset, inputs: Iterable[Path]
) -> None:
    """Write an exported table, whose items are `dataset`'s. None of the `inputs` is replaced."""
    if format not in FORMATS:
        raise AlcurioError(f'The formats are {listing(FORMATS)}, not "{format}".')
    if "id" not in columns:
        raise AlcurioError("Annotation files hold items, not pairs or sums for each recording.")
    recordings = _recordings(columns, dataset)
    if not (dataset.audio and recordings):
        raise AlcurioError("This data names no recordings, so its answers fit only a table.")
    if format == "audformat":
        with _drafts(folder, inputs) as drafts:
            write_database(drafts, dataset.name, recordings)
        return
    suffix, write = WRITERS[format]
    with _drafts(folder, inputs) as drafts:
        for file, name in _names(recordings, suffix).items():
            may_stop()
            (drafts / name).parent.mkdir(parents=True, exist_ok=True)
            write(drafts / name, recordings[file], dataset.audio.folder / file, folder / name)


def _recordings(columns: Columns, dataset: Dataset) -> dict[str, list[Turn]]:
    """Each recording's turns in order of time, with a text or a number for each tier."""
    recordings = defaultdict(list)
    about = {"speaker": dataset.speakers, "transcript": dataset.transcripts}
    for cells in zip(*columns.values(), strict=True):
        row = {name: c for name, c in zip(columns, cells, strict=True) if c == c and c != ""}
        if not (file := row.get("file")):
            continue
        if "end" not in row:
            raise AlcurioError(f"{file} can't be read, so its length is unknown. Locate the audio.")
        answer = "rating" if "dimension" in row else "label"
        values = {answer: row.get("label"), PREDICTED: row.get("predicted", row.get("score"))}
        values |= {name: cell for name, cell in row.items() if name.startswith("p_")}
        values["note"] = None if "label" in row else row.get("verdict")  # unsure or unusable
        item = dataset.rows[row["id"]]
        values |= {name: texts[item] or None for name, texts in about.items() if texts is not None}
        channel = int(row["channel"]) - 1 if row.get("channel") else None
        turn = Turn(float(row["start"]), float(row["end"]), channel, values | {"id": row["id"]})
        recordings[file].append(turn)
    return {file: sorted(turns, key=lambda turn: turn[:2]) for file, turns in recordings.items()}


def _names(files: Iterable[str], suffix: str) -> dict[str, str]:
    """calls/7.wav gives calls/7.TextGrid, or calls/7.wav.TextGrid beside a calls/7.mp3."""
    inside = {}
    for file in files:  # A table may name its recordings from anywhere.
        parts = [part for part in file.split("/") if part not in ("", ".", "..")]
        is_absolute = file.startswith("/") or ":" in parts[0]
        inside[file] = PurePosixPath(*(parts[-1:] if is_absolute else parts)), parts
    counts = Counter(str(path.with_suffix("")).casefold() for path, _ in inside.values())
    names = {}
    for file, (path, parts) in inside.items():
        is_clear = counts[str(path.with_suffix("")).casefold()] == 1
        names[file] = (
            str(path.with_suffix("")) if is_clear else "/".join(parts).replace(":", "")
        ) + suffix
    if len({name.casefold() for name in names.values()}) < len(names):
        twice = Counter(name.casefold() for name in names.values()).most_common(1)[0][0]
        raise AlcurioError(f"Two recordings would both be written to {twice}. Rename one.")
    return names


@contextmanager
def _drafts(folder: Path, inputs: Iterable[Path]) -> Iterator[Path]:
    """Gives a folder to write to, whose files all move into `folder` once the block ends well."""
    make_folder(folder)
    try:
        with tempfile.TemporaryDirectory(prefix=".alcurio-", dir=folder) as scratch:
            (drafts := Path(scratch, "new")).mkdir()
            yield drafts
            moves = {d: folder / d.relative_to(drafts) for d in drafts.rglob("*") if d.is_file()}
            list_file = data_folder() / "exports" / _digest(os.fsencode(folder.resolve()))
            written = list_file.read_text(encoding="ascii").split() if list_file.exists() else []
            _check(list(moves.values()), inputs, written)
            _move(moves, Path(scratch))
            with suppress(AlcurioError), writing(list_file) as draft:
                digests = {*written, *(_digest(path.read_bytes()) for path in moves.values())}
                draft.write_text("\n".join(sorted(digests)), encoding="ascii")
    except OSError as error:
        raise AlcurioError(f"{folder} could not be written: {error.strerror or error}.") from error


def _check(paths: list[Path], inputs: Iterable[Path], written: list[str]) -> None:
    """Nobody was asked about each file, so only an untouched earlier export may be replaced."""
    namesakes, digests = defaultdict(list), set(written)
    for path in inputs:
        namesakes[path.name.casefold()].append(path)
    for path in filter(Path.exists, paths):
        spare(namesakes[path.resolve().name.casefold()], path)
        if _digest(path.read_bytes()) not in digests:
            raise AlcurioError(
                f"{path} exists, and is not as an export left it. Choose another folder."
            )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _move(moves: dict[Path, Path], aside: Path) -> None:
    """If one file can't be put in its place, those before it are taken back."""
    with ExitStack() as undo:
        for number, (draft, path) in enumerate(moves.items()):
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                undo.callback(path.replace(aside / str(number)).replace, path)
            undo.callback(draft.replace(path).unlink)
        undo.pop_all()

"""Lessons as TOML files. They hold text, names and numbers, and any tables of data, never code."""

import base64
import difflib
import hashlib
import re
import tomllib
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
import webencodings

from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import spare, writing
from alcurio_gui.paths import RESOURCES, cache_folder
from alcurio_gui.phrases import listing
from alcurio_gui.presenters.lessons import Lesson, Picks, Slide
from alcurio_gui.presenters.toml_lines import Keys, key_lines, line_of
from alcurio_gui.project.bookmark import MOST_BESIDE, Bookmark, View
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.studies.sweeps import sweepable

T = TypeVar("T")

SUFFIX = ".toml"
_MOST_BYTES = 10_000_000
_MOST_TABLE_BYTES = 5_000_000  # of all the tables in a lesson, unpacked
_MOST_STEPS = 200
_STEP_KEYS = (*Slide.declared(), "setup", "view", "others")


def built_in_lessons() -> list[Path]:
    return sorted((RESOURCES / "lessons").glob(f"*{SUFFIX}"))


def read_lesson(path: Path) -> Lesson:
    """A mistake raises an AlcurioError that names the file and the line."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise AlcurioError(f"{path} is over {_MOST_BYTES // 10**6} MB, so it is no lesson.")
        text = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
        document = tomllib.loads(text)
    except OSError as error:
        raise AlcurioError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AlcurioError(f"{path}, line {line}: This is not UTF-8. Save it as that.") from error
    except tomllib.TOMLDecodeError as error:
        what, _, where = str(error).rpartition(" (at ")
        found = re.search(r"line (\d+)", where)
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        advice = 'Write name = value, with a text in "straight quotes".'
        if odd := re.search(r"[^\S \t]", text.replace("\r\n", "\n").split("\n")[line - 1]):
            advice += f" The line also holds the invisible character U+{ord(odd[0]):04X}."
        raise AlcurioError(f"{path}, line {line}: {what}. {advice}") from error
    except RecursionError as error:
        raise AlcurioError(f"{path} is nested too deeply to be a lesson.") from error
    return _Reader(path, key_lines(text)).lesson(document)


def write_lesson(path: Path, lesson: Lesson, with_tables: bool = False) -> None:
    """Data beside or below the file is named relative to it; `with_tables` puts tables into it."""
    spare(data_of(lesson), path)
    folder = path.resolve().parent
    packed = [each for each in data_of(lesson) if with_tables and each.is_file()]

    def portable(name: str) -> str:
        whole = Path(name).expanduser().resolve()
        if whole in packed:
            return whole.name
        return (whole.relative_to(folder) if whole.is_relative_to(folder) else whole).as_posix()

    first: dict[str, Any] = {}
    setup, view, steps = None, View(), []
    for slide in lesson.slides:
        bookmark = slide.bookmark.on(slide.bookmark.setup.source.with_paths(portable))
        own, *others = bookmark.others if slide.race else (bookmark.setup, *bookmark.others)
        _refuse_users_code([own, *others])
        if setup is None:  # Every setting is written, so that the file outlives the defaults.
            setup = own.before(0)
            first = setup.flat(every=True)
        changes = {
            "setup": _differences(setup.flat(every=True), own.flat(every=True)),
            "view": _differences(view.settings(), bookmark.view.settings()),
        }
        setup, view = own.before(0), bookmark.view
        beside = [_differences(setup.flat(every=True), each.flat(every=True)) for each in others]
        step = slide.unusual() | changes | {"others": beside}
        steps.append({key: value for key, value in step.items() if value})
    parts = [tomli_w.dumps({"title": lesson.title, "setup": first})]
    parts += map(_step_text, steps)
    parts += [tomli_w.dumps({"tables": _packed(packed)})] if packed else []
    with writing(path) as draft:
        draft.write_text("\n".join(parts), encoding="utf-8")


def data_of(lesson: Lesson) -> list[Path]:
    """The files and folders that a lesson reads."""
    sources = (slide.bookmark.setup.source for slide in lesson.slides)
    paths = (path for s in sources if not s.is_built_in for path in (s.path, *s.joined))
    return list(dict.fromkeys(path.resolve() for path in paths))


def _step_text(step: dict[str, Any]) -> str:
    """Under a heading of its own, which tomli-w would leave out where the step is short."""
    return tomli_w.dumps({"steps": step}).replace("[steps]", "[[steps]]", 1)


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in new.items() if value != old.get(name)}


def _refuse_users_code(setups: list[Setup]) -> None:
    for policy in (policy for setup in setups for _, policy in setup.policies):
        if policy.has_users_code:
            raise AlcurioError(
                "A lesson holds no code, so it cannot use a strategy or a model of your own "
                f"({policy.strategy.name} with {policy.model.spec})."
            )


def _packed(tables: list[Path]) -> dict[str, str]:
    if len({table.name.casefold() for table in tables}) < len(tables):
        raise AlcurioError("Two of the lesson's tables have the same name. Rename one.")
    if sum(table.stat().st_size for table in tables) > _MOST_TABLE_BYTES:
        raise AlcurioError(
            f"A lesson holds up to {_MOST_TABLE_BYTES // 10**6} MB of tables. "
            "Save it without them, and send them along."
        )
    return {t.name: base64.b64encode(zlib.compress(t.read_bytes())).decode() for t in tables}


class _Reader:
    """Checks a document, and names the line of any mistake."""

    def __init__(self, path: Path, lines: dict[Keys, int]) -> None:
        self._path, self._lines = path, lines
        self._tables: dict[str, Path] = {}
        self._bytes_left = _MOST_TABLE_BYTES

    def lesson(self, document: dict[str, Any]) -> Lesson:
        self._check_keys(document, ("title", "setup", "steps", "tables"), ())
        title, steps = document.get("title"), document.get("steps")
        if not (isinstance(title, str) and title.strip()):
            raise self._mistake(("title",), 'A lesson starts with title = "Its name".')
        if not (isinstance(steps, list) and 0 < len(steps) <= _MOST_STEPS):
            advice = f"A lesson has 1 to {_MOST_STEPS} steps, each under a line [[steps]]."
            raise self._mistake(("steps",), advice)
        for name, content in self._table(document.get("tables", {}), ("tables",)).items():
            with self._at(("tables", name)):
                self._tables[name] = self._unpack(name, content)
        setup = self._changed(Setup(), _updated_setup, document.get("setup", {}), ("setup",))
        view, slides = View(), []
        for number, step in enumerate(steps):
            at = "steps", number
            self._check_keys(self._table(step, at), _STEP_KEYS, at)
            setup = self._changed(
                setup.before(0), _updated_setup, step.get("setup", {}), (*at, "setup")
            )
            view = self._changed(view, _updated_view, step.get("view", {}), (*at, "view"))
            slides.append(self._slide(step, Bookmark(setup, view=view), at))
        return Lesson(title.strip(), tuple(slides))

    def _slide(self, step: dict[str, Any], bookmark: Bookmark, at: Keys) -> Slide:
        setup, view, beside = bookmark.setup, bookmark.view, step.get("others", [])
        if not (isinstance(beside, list) and len(beside) < MOST_BESIDE):
            advice = f'others is a list of up to {MOST_BESIDE - 1}: [{{ strategy = "random" }}].'
            raise self._mistake((*at, "others"), advice)
        others = [
            self._changed(setup.before(0), _updated_setup, values, (*at, "others", number))
            for number, values in enumerate(beside)
        ]
        if any(other.source != setup.source for other in others):
            raise self._mistake((*at, "others"), "Runs side by side must share their data.")
        own = {key: value for key, value in step.items() if key in Slide.declared()}
        slide = self._changed(Slide(bookmark), Slide.taking, own, at)
        if not slide.text.strip():
            raise self._mistake((*at, "text"), 'Each step needs a text = "What to say".')
        if unknown := set(slide.controls) - set(offered := sweepable(setup)):
            advice = f"This step has no control {listing(unknown)}. It has {listing(offered, 30)}."
            raise self._mistake((*at, "controls"), advice)
        bookmark = Bookmark(setup, tuple(others), view)
        if slide.race:
            view = view.but(side_by_side=True, place=0)
            bookmark = Bookmark(setup.with_strategy(Picks()), (setup,), view)
        with self._at((*at, "setup")):
            bookmark = bookmark.on(setup.source.with_paths(self._located))
        return slide.but(bookmark=bookmark, origin=self._place(at))

    def _changed(
        self, old: T, change: Callable[[T, dict[str, Any]], T], values: object, at: Keys
    ) -> T:
        """`change(old, values)`. If that fails, the error names the first value at fault."""
        values = self._table(values, at)
        try:
            with self._at(at):
                return change(old, values)
        except AlcurioError:
            names = sorted(values, key=lambda name: name not in ("strategy", "model"))
            for count, name in enumerate(names, 1):
                with self._at((*at, name)):
                    change(old, {each: values[each] for each in names[:count]})
            raise

    def _table(self, value: object, at: Keys) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self._mistake(at, "Write this as a table: { name = value, name = value }.")
        return value

    def _check_keys(self, table: Mapping[str, Any], known: Collection[str], at: Keys) -> None:
        for key in (key for key in table if key not in known):
            like = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"Did you mean {like[0]}?" if like else f"Here go {listing(known, 30)}."
            raise self._mistake((*at, key), f'There is no "{key}". {advice}')

    def _located(self, name: str) -> str:
        return str(self._tables.get(name) or self._path.resolve().parent / Path(name).expanduser())

    def _unpack(self, name: str, packed: object) -> Path:
        """Write a table that the lesson holds to the cache folder, for the readers to open."""
        from alcurio_gui.readers.formats import SUFFIXES

        if re.search(r"[/\\:\0]", name) or Path(name).suffix.lower() not in SUFFIXES:
            raise AlcurioError(f'"{name}" is not the plain name of a table, such as calls.csv.')
        unpacker = zlib.decompressobj()
        content = unpacker.decompress(base64.b64decode(str(packed)), self._bytes_left + 1)
        self._bytes_left -= len(content)
        if self._bytes_left < 0 or not unpacker.eof:
            raise AlcurioError(f"{name} is cut short, or over {_MOST_TABLE_BYTES // 10**6} MB.")
        table = cache_folder() / "lessons" / hashlib.sha256(content).hexdigest()[:16] / name
        with writing(table) as draft:
            draft.write_bytes(content)
        return table

    @contextmanager
    def _at(self, at: Keys) -> Iterator[None]:
        """Give any error of the block the file and line of these keys."""
        try:
            yield
        except AlcurioError as error:
            raise self._mistake(at, str(error)) from error
        except (TypeError, ValueError, RuntimeError, zlib.error) as error:
            raise self._mistake(at, f"{at[-1]} cannot be read ({error}).") from error

    def _mistake(self, at: Keys, what: str) -> AlcurioError:
        return AlcurioError(f"{self._place(at)}: {what}")

    def _place(self, at: Keys) -> str:
        return f"{self._path}, line {line_of(self._lines, at)}"


def _updated_setup(setup: Setup, values: dict[str, Any]) -> Setup:
    """A lesson comes from someone else, so it may reach neither the network nor any code."""
    setup = setup.updated(values)
    _refuse_users_code([setup])
    source = setup.source
    if source.set == "whisper":
        raise AlcurioError("A lesson downloads no model. Give it a table of those features.")
    if any(
        re.match(r"[/\\]{2}", name) for name in (source.data, source.audio_folder, *source.join)
    ):
        raise AlcurioError("A lesson opens no network path. Put the data beside it.")
    return setup


def _updated_view(view: View, values: dict[str, Any]) -> View:
    return View.from_settings(view.settings() | values, "A view")

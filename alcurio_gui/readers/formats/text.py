"""A text file and its encoding."""

import codecs
import contextlib
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TextIO

import webencodings

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.source import Source

POINTER = "only a Git LFS pointer (fetch the real files with git lfs pull)"

_POINTER_START = b"version https://git-lfs.github.com/spec/"
_ENCODINGS = {
    "cp1252": "Windows, western Europe and the Americas",
    "cp1250": "Windows, central Europe",
    "cp1251": "Windows, Cyrillic",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "utf-16-le": "UTF-16 without a byte-order mark",
}


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str  # Python's name for it
    is_marked: bool  # by a byte-order mark, which leaves nothing to ask
    prefix: str  # what makes an answer about the encoding this file's alone, such as "a.csv="

    @classmethod
    def of(cls, path: Path, source: Source) -> Self:
        """A byte-order mark settles the encoding. Without one, it is the user's or UTF-8."""
        name = source.encoding_of(path)
        try:
            "".encode(name)  # Unlike `lookup`, it refuses codecs that are not for text.
        except (LookupError, ValueError) as error:
            raise AlcurioError(f'There is no encoding "{name}". Try utf-8 or cp1252.') from error
        stated = webencodings.Encoding(name, codecs.lookup(name))
        with path.open("rb") as file:
            _, settled = webencodings.iter_decode([file.read(3)], stated)
        return cls(path, settled.codec_info.name, settled is not stated, _prefix(path, source))

    @contextlib.contextmanager
    def opened(self) -> Iterator[TextIO]:
        """The text after any byte-order mark."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                if self.is_marked:
                    file.read(1)
                yield file
        except UnicodeError as error:
            raise self.refusal() from error
        except csv.Error as error:
            raise AlcurioError(f"{self.path.name} is not a table: {error}.") from error

    def refusal(self) -> AlcurioError:
        """What to say where the file is not text in its encoding."""
        name, encoding = self.path.name, self.encoding.upper()
        if self.is_marked:
            return AlcurioError(
                f"{name} is marked as {encoding}, but not all of it is. Save it again as UTF-8."
            )
        choices = {self.prefix + each: where for each, where in _ENCODINGS.items()}
        question = (
            f"{name} is not {encoding} text. If it is a workbook, name it .xlsx. Otherwise, which "
            "encoding was it saved in?"
        )
        return NeedsChoice("encoding", question, choices)


def read_text(path: Path, source: Source) -> str:
    with TextFile.of(path, source).opened() as file:
        return file.read()


def peek(path: Path, size: int = 4_000) -> str:
    """A file's first `size` bytes as text, or all with -1. It is only to tell the format by."""
    with naming_failures(path), path.open("rb") as file:
        return str(webencodings.decode(file.read(size), "utf-8")[0])


def first_lines(path: Path) -> list[str]:
    """Up to 20 of the first lines that are not blank, and at least one."""
    return [line for line in peek(path).splitlines() if line.strip()][:20] or [""]


@contextlib.contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read a file into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise AlcurioError(f"{path} could not be read: {error.strerror or error}.") from error


def is_pointer(path: Path) -> bool:
    """Whether Git LFS left this in the place of the file itself."""
    try:
        return path.stat().st_size < 1024 and path.read_bytes().startswith(_POINTER_START)
    except OSError:
        return False  # Whoever reads it will say why it can't be read.


def refuse_pointer(path: Path) -> None:
    if is_pointer(path):
        raise AlcurioError(f"{path.name} is {POINTER}.")


def _prefix(path: Path, source: Source) -> str:
    """What names the file in a rule for its encoding, or "" where it is the only one."""
    if path == source.path and not source.joined and "=" not in "".join(source.encoding):
        return ""
    has_namesake = sum(table.name == path.name for table in [source.path, *source.joined]) > 1
    return f"{path if has_namesake else path.name}="

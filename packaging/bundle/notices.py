"""The licences of whatever a bundle holds, found from the files that went into it."""

import importlib.metadata
import json
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import ffmpeg_terms
import spdx

_LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|(third.?party.?)?notice)[^.]*(\.(?!py).*)?")
_QT = ("pyside6", "shiboken6")  # Their wheels carry no licence texts.
_QT_TERMS = """\
Alcurio uses Qt and Qt for Python, copyright The Qt Company Ltd. and other contributors, unchanged
and under the GNU Lesser General Public License, version 3. That licence and the GNU General Public
License, which it extends, follow. The libraries are separate files, in the folders PySide6 and
shiboken6: you may replace them with your own versions, and debug the result.

Source code:            https://download.qt.io/official_releases/
Others' code inside Qt: https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def notices(sources: Iterable[Path]) -> str:
    """`sources` are the bundled files, where they lie on the computer that builds."""
    left = {path.resolve() for path in sources if path.is_file()}
    sections = {}
    crates: dict[str, str] = {}
    of_ffmpeg = ffmpeg_terms.libraries_among(left)
    sections["FFmpeg"] = _with_texts(
        *ffmpeg_terms.terms(of_ffmpeg, importlib.metadata.version("av"))
    )
    for package in importlib.metadata.distributions():
        files = {Path(str(file.locate())).resolve() for file in package.files or ()}
        if files & left:
            sections[f"{package.name} {package.version}"] = _terms(package, files)
            left -= files
            crates |= _crates(files)
    sections["Rust crates, compiled into some of the packages"] = _crate_terms(crates)
    qt = [_spdx(name) for name in ("LGPL-3.0", "GPL-3.0", "ICU")]
    sections["Qt"] = "\n\n".join([_QT_TERMS, *qt])

    home = Path(sys.base_prefix).resolve()
    licence = home if sys.platform == "win32" else Path(sysconfig.get_path("stdlib"))
    sections[f"Python {platform.python_version()}"] = _read(licence / "LICENSE.txt")
    if sys.platform == "linux":
        sections |= _debian(left)
    elif others := sorted({path.name for path in left if not path.is_relative_to(home)}):
        sections["The system's libraries, under its maker's terms"] = "\n".join(others)

    titles = sorted(sections, key=str.lower)
    contents = "\n".join(
        [ffmpeg_terms.HEADLINE, "This copy of Alcurio holds the following.\n", *titles]
    )
    return contents + "".join(f"\n\n\n{'=' * 80}\n{t}\n{'=' * 80}\n\n{sections[t]}" for t in titles)


def _terms(package: importlib.metadata.Distribution, files: set[Path]) -> str:
    if package.name.lower().startswith(_QT):
        return 'See "Qt".'
    texts = [_read(path) for path in sorted(files) if _LICENCE_FILE.fullmatch(path.name)]
    if not texts:
        raise LookupError(f"{package.name} comes with no licence text, so it cannot be bundled.")
    links = package.metadata.get_all("Project-URL") or package.metadata.get_all("Home-page") or []
    return "\n\n".join(filter(None, ["\n".join(links), *dict.fromkeys(texts)]))


def _crates(files: set[Path]) -> dict[str, str]:
    """The licence of each crate in a wheel's bill of materials, by its name and authors."""
    bills = (path for path in files if path.name.endswith(".cyclonedx.json"))
    parts = (part for path in bills for part in json.loads(_read(path)).get("components", ()))
    return {
        f"{part['name']} {part['version']}, by {part.get('author', 'its authors')}": " AND ".join(
            each["expression"] for each in part.get("licenses", ()) if "expression" in each
        )
        for part in parts
        if part.get("purl", "").startswith("pkg:cargo/")
    }


def _crate_terms(crates: dict[str, str]) -> str:
    named = {word for terms in crates.values() for word in re.findall(r"[\w.-]+", terms)}
    lines = [f"{crate}: {terms or 'as its package'}" for crate, terms in sorted(crates.items())]
    return _with_texts("\n".join(["Source code: https://crates.io.\n", *lines]), named)


def _with_texts(terms: str, licences: set[str]) -> str:
    known = sorted(licences & {each["id"] for each in spdx.licenses()})
    texts = [f"{name}\n\n{_spdx(name)}" for name in known]
    return "\n\n".join([terms, "Any licence not below: https://spdx.org/licenses.", *texts])


def _debian(files: set[Path]) -> Iterator[tuple[str, str]]:
    """The packages that the system's libraries come from, and the licences that those cite."""
    libraries = (path for path in files if re.match(r"lib(?!python).*\.so", path.name))
    # dpkg knows some of /usr/lib's files as /lib's.
    patterns = [f"*/{path.parent.name}/{path.name}" for path in libraries]
    found = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    for package in {line.partition(":")[0] for line in found.splitlines()}:
        terms = _read(Path("/usr/share/doc", package, "copyright"))
        form = "--showformat=${source:Package} ${source:Version}"
        source = subprocess.check_output(["dpkg-query", "--show", form, package], text=True)
        system = platform.freedesktop_os_release()["NAME"]
        yield package, f"Source code: {system}'s source package {source}\n\n{terms}"
        for cited in Path("/usr/share/common-licenses").iterdir():
            if re.search(rf"{re.escape(str(cited))}(?![\w-]|\.\d)", terms):
                yield str(cited), _read(cited)


def _spdx(name: str) -> str:
    (record,) = (each for each in spdx.licenses() if each["id"] == name)
    return str(spdx.License(record).template)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()

"""Set up whatever is missing, then open Alcurio or run its tests. It needs nothing but Python.

python3 packaging/start.py [ARGUMENTS FOR alcurio]
python3 packaging/start.py test [ARGUMENTS FOR pytest]
"""

from __future__ import annotations  # Python 3.8 must get as far as being told that it is too old.

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TEST_EXTRAS = "[dev,peers,cluster,opensmile]"

# What Qt needs on Linux, and the Debian or Ubuntu package that has each. These bring the rest.
LIBRARIES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libpulse.so.0": "libpulse0",
    "libva.so.2": "libva2",
    "libva-drm.so.2": "libva-drm2",
    "libXrandr.so.2": "libxrandr2",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
}
FONTS = ["fonts-dejavu-core", "fonts-inter"]
TEST_PROGRAMS = {
    "pulseaudio": "pulseaudio",
    "parec": "pulseaudio-utils",
    "chromedriver": "chromium-driver",  # It brings Chromium.
}


def missing_packages(testing: bool) -> list[str]:
    missing = []
    for library, package in LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    if missing or not any(Path("/usr/share/fonts").rglob("*.?tf")):
        missing += FONTS
    if not (PYTHON.exists() or importlib.util.find_spec("ensurepip")):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    return missing + [p for name, p in TEST_PROGRAMS.items() if testing and not shutil.which(name)]


def install_system_packages(packages: list[str]) -> None:
    """As root, do it. Otherwise show the command, and offer to run it."""
    if not shutil.which("apt-get"):
        print("Alcurio may need these, by their Debian names:", *packages, file=sys.stderr)
        return
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
    commands = [["apt-get", "update", "-qq"], install]
    if os.geteuid() != 0:
        commands = [["sudo", *command] for command in commands]
        line = " && ".join(map(shlex.join, commands))
        print(f"Alcurio needs some system packages:\n\n    {line}\n", file=sys.stderr)
        can_ask = sys.stdin.isatty() and shutil.which("sudo")
        if not (can_ask and input("Run this now? [y/N] ").strip().lower().startswith("y")):
            return
    for command in commands:
        subprocess.run(command, check=True, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})


def install_python_packages(extras: str) -> None:
    """Into .venv, at the locked versions, unless that has been done for these very files."""
    lock = ROOT / "requirements.lock"
    wanted = lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = HOME / f"installed-{hashlib.sha256(wanted + extras.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print("Installing into", HOME, "(once; it takes a minute or two)", file=sys.stderr)
    if not (PYTHON.exists() and subprocess.call([PYTHON, "-c", "import pip"]) == 0):
        venv.create(HOME, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--constraint", lock.name]
    subprocess.run([*pip, "--editable", f".{extras}"], check=True, cwd=ROOT)
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (This is what an older Python gets to see.)
        sys.exit("Alcurio needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    try:
        if sys.platform == "linux" and (packages := missing_packages(testing)):
            install_system_packages(packages)
        install_python_packages(TEST_EXTRAS * testing)
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed at: {shlex.join(map(str, error.cmd))}")
    except KeyboardInterrupt:
        return 130
    # Ctrl+C reaches the child too, which `call` would kill before it had closed its project.
    signal.signal(signal.SIGINT, lambda *_: None)
    if testing:
        os.environ["PYTHONUTF8"] = "1"  # The tests write their sample files without saying how.
        return subprocess.call([PYTHON, "-m", "pytest", "-q", "-n", "2", *arguments[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "alcurio_gui", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

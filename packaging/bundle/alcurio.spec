"""Alcurio as one folder that needs no Python: `pyinstaller packaging/bundle/alcurio.spec`."""

import re
import shutil
import sys
from importlib.metadata import requires, version
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_submodules, copy_metadata

HERE = Path(CONF["specpath"])
ROOT = HERE.parent.parent
sys.path[:0] = [str(HERE), str(ROOT)]

from icons import write_icons
from notices import notices

MAC, WINDOWS = sys.platform == "darwin", sys.platform == "win32"
DESKTOP = HERE.with_name("desktop")

# Commands, workspaces, strategies, models and workers are all imported by name.
BY_NAME = ["alcurio_gui", "loky", "skactiveml.pool", "sklearn"]
# Their compiled modules import each other, unseen.
BY_NAME += ["av", "openTSNE"]
# The versions of libraries go into the keys of cached results.
NEEDED = [re.split(r"[^\w.-]", line)[0] for line in requires("alcurio-gui") if ";" not in line]
VERSIONED = ["alcurio-gui", "scikit-activeml", *NEEDED]

# openSMILE is for research only, readline is GPL, and a cluster needs one Python on every machine.
LEFT_OUT = ["opensmile", "readline", "dask", "distributed"]
# The libraries can use these, but never do for Alcurio.
LEFT_OUT += ["hypothesis", "matplotlib", "mypy", "pandas", "pyarrow", "pytest", "tkinter"]
LEFT_OUT += ["IPython", "ipykernel", "rich", "setuptools"]

WORK = Path(CONF["workpath"])
write_icons(ROOT / "resources" / "icons" / "alcurio.svg", WORK)

analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    hiddenimports=[
        module
        for package in BY_NAME
        for module in collect_submodules(package, lambda name: ".tests" not in name)
    ],
    datas=[
        (str(ROOT / "resources"), "alcurio_gui/resources"),
        (str(ROOT / "docs" / "*.md"), "alcurio_gui/docs"),
        (str(ROOT / "docs" / "images"), "alcurio_gui/docs/images"),
        *(entry for name in VERSIONED for entry in copy_metadata(name)),
    ],
    excludes=LEFT_OUT,
    hookspath=[str(HERE / "hooks")],
    # The keys of cached results depend on the source code too.
    module_collection_mode={"alcurio_gui": "pyz+py"},
)
# This part of the C library works only with the rest, which is the user's.
analysis.binaries = [each for each in analysis.binaries if not each[0].startswith("libmvec.")]
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    [("X utf8", None, "OPTION")],
    exclude_binaries=True,
    name="alcurio",
    # One program is the window and the commands, so on Windows it hides a console of its own.
    console=not MAC,
    hide_console="hide-early" if WINDOWS else None,
    icon=str(WORK / "alcurio.ico") if WINDOWS else None,
)

bundled = analysis.pure + analysis.scripts + analysis.binaries + analysis.datas
terms = [ROOT / "LICENSE", WORK / "THIRD-PARTY-NOTICES.txt"]
terms[1].write_text(notices(Path(source) for _, source, _ in bundled), encoding="utf-8")

if MAC:
    inside = [(path.name, str(path), "DATA") for path in terms]
    kind = "local.alcurio.project"
    BUNDLE(
        COLLECT(program, analysis.binaries, analysis.datas, inside, name="Alcurio"),
        name="Alcurio.app",
        icon=str(WORK / "alcurio.icns"),
        bundle_identifier="local.alcurio.Alcurio",
        version=version("alcurio-gui"),
        info_plist={
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Alcurio project",
                    "CFBundleTypeRole": "Editor",
                    "LSItemContentTypes": [kind],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": kind,
                    "UTTypeDescription": "Alcurio project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["alcurio"]},
                }
            ],
        },
    )
else:
    folder = Path(COLLECT(program, analysis.binaries, analysis.datas, name="Alcurio").name)
    for path in terms:
        shutil.copy(path, folder)
    if WINDOWS:
        shutil.copy(DESKTOP / "install.cmd", folder)
    else:
        shutil.copytree(DESKTOP, folder / "desktop", ignore=shutil.ignore_patterns("*.cmd"))

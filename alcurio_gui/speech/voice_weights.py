"""Silero VAD's network, from its makers' package. That is not installed, as it needs PyTorch."""

import os
import zipfile
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress
from alcurio_gui.paths import cache_folder

LOCAL_FOLDER = "ALCURIO_VOICE"  # names the folder that holds the package, in place of the cache
PACKAGE = "silero_vad-6.3-py3-none-any.whl"
URL = (
    "https://files.pythonhosted.org/packages/45/e4/"
    f"5b8e7edbd7dd64c56a5f2b6794cef3479a9cf6953cd369386a94e5a45f21/{PACKAGE}"
)
_CHECKSUM = "sha256:4ac390372ab796e13051684f3f61bb87e2ee49ed947626285f4d55a19e6a3b90"
_NETWORK = "silero_vad/data/silero_vad_16k_sequence.onnx"


def folder() -> Path:
    return Path(os.environ.get(LOCAL_FOLDER) or cache_folder() / "models").expanduser()


def fetch(progress: Progress) -> Path:
    """The package, which is downloaded unless it is there and whole."""
    import pooch

    if not (folder() / PACKAGE).is_file():
        progress("Downloading the voice detector (7 MB)", 0, 0)
    try:
        return Path(pooch.retrieve(URL, _CHECKSUM, PACKAGE, folder()))
    except (OSError, ValueError) as error:
        raise AlcurioError(
            "The voice detector could not be downloaded. Try again, or choose --unit silence or "
            f"--unit table. Without a network, put {PACKAGE} from PyPI into {folder()}."
        ) from error


def network_in(package: Path) -> bytes:
    """The ONNX model."""
    with zipfile.ZipFile(package) as archive:
        return archive.read(_NETWORK)

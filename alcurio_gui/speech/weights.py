"""The weights of Whisper-small's first layers: downloading them once, and reading them.

The published file also holds six more layers and the decoder, so only some ranges of its bytes are
fetched. Each range is a part: a file of its own, which gets its name once its checksum is right.
"""

import contextlib
import hashlib
import math
import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from alcurio_gui.arrays import Floats
from alcurio_gui.errors import AlcurioError
from alcurio_gui.files import writing
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.paths import cache_folder

MODEL = "openai/whisper-small"
REVISION = "973afd24965f72e36ca33b3055d56a652f456b4d"
PUBLISHED_FILE = "model.safetensors"
LOCAL_FOLDER = "ALCURIO_WHISPER"  # the environment variable that names a folder to read instead
WIDTH = 768

Shapes = Mapping[str, tuple[int, ...]]  # of float32 tensors, in the order of their bytes

STEM: Shapes = {
    "conv1.bias": (WIDTH,),
    "conv1.weight": (WIDTH, 80, 3),
    "conv2.bias": (WIDTH,),
    "conv2.weight": (WIDTH, WIDTH, 3),
    "embed_positions.weight": (1500, WIDTH),
}
LAYER: Shapes = {
    "fc1.bias": (4 * WIDTH,),
    "fc1.weight": (4 * WIDTH, WIDTH),
    "fc2.bias": (WIDTH,),
    "fc2.weight": (WIDTH, 4 * WIDTH),
    "final_layer_norm.bias": (WIDTH,),
    "final_layer_norm.weight": (WIDTH,),
    "self_attn.k_proj.weight": (WIDTH, WIDTH),
    "self_attn.out_proj.bias": (WIDTH,),
    "self_attn.out_proj.weight": (WIDTH, WIDTH),
    "self_attn.q_proj.bias": (WIDTH,),
    "self_attn.q_proj.weight": (WIDTH, WIDTH),
    "self_attn.v_proj.bias": (WIDTH,),
    "self_attn.v_proj.weight": (WIDTH, WIDTH),
    "self_attn_layer_norm.bias": (WIDTH,),
    "self_attn_layer_norm.weight": (WIDTH,),
}


class Part(NamedTuple):
    """Some tensors that lie together in the published file."""

    file: str
    shapes: Shapes
    start: int  # the first byte
    sha256: str

    @property
    def size(self) -> int:
        return 4 * sum(map(math.prod, self.shapes.values()))

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def tensors(self, data: bytes) -> dict[str, Floats]:
        """The part's bytes as arrays, by their published names."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        flat = np.split(np.frombuffer(data, "<f4"), ends[:-1])
        return {
            name: values.reshape(shape)
            for (name, shape), values in zip(self.shapes.items(), flat, strict=True)
        }


PARTS = (
    Part(
        "stem.bin",
        STEM,
        614_378_632,
        "3f707e75939f1ffc492fb4a11bdf61de6966cf1ca29d2eaac421cb24558daf6d",
    ),
    Part(
        "layer1.bin",
        LAYER,
        626_814_088,
        "2f4faa65b7315d66f7f5874c5542a523f713f3785c049081767a92afea4169cd",
    ),
    Part(
        "layer2.bin",
        LAYER,
        655_162_504,
        "d3515c9499f9f395cb1e6494fed400aa025875b39c1d5038bcfbcc0a07054be8",
    ),
    Part(
        "layer3.bin",
        LAYER,
        740_207_752,
        "80ec3df4969203708d0e8696598e8817550c02cc910f553e4c3e7de1ba0d50c0",
    ),
    Part(
        "layer4.bin",
        LAYER,
        768_556_168,
        "76c9ad05107db38f25c2289e34bb87587285c94d473291f924b8bd2bc5ddf776",
    ),
    Part(
        "layer5.bin",
        LAYER,
        796_904_584,
        "38be00f3ecc644af450c06b99f1c06ed8e0ee37b4834da24407795aa2460f9de",
    ),
    Part(
        "layer6.bin",
        LAYER,
        825_253_000,
        "8e86fe61b88ccbad0547a16364a9c2170f4a2902cc2b6ac340fb9767b5d4024e",
    ),
)


def download_folder() -> Path:
    """Where downloaded and installed parts are kept."""
    return cache_folder() / "models" / f"whisper-small-{REVISION[:8]}"


def folder() -> Path:
    """Where the weights are read from."""
    return Path(os.environ.get(LOCAL_FOLDER) or download_folder()).expanduser()


def url() -> str:
    """The address of the published file."""
    return f"{_endpoint()}/{MODEL}/resolve/{REVISION}/{PUBLISHED_FILE}"


def is_ready() -> bool:
    """Whether the weights can be read without a download."""
    return _holds_weights(folder())


def notice() -> str:
    """What the user must be told before the download."""
    megabytes = sum(part.size for part in PARTS) / 1e6
    return (
        f"The first use downloads part of OpenAI's Whisper-small model ({megabytes:.0f} MB, Apache "
        f"2.0 licence) from {_host()}. No audio leaves this computer."
    )


def read() -> list[dict[str, Floats]]:
    """The tensors of the stem and then of each layer, checked against their checksums."""
    return [part.tensors(_checked(part, folder())) for part in PARTS]


def install(source: Path, progress: Progress = unwatched) -> None:
    """Copy the weights from a folder, in place of a download.

    The folder holds the published model.safetensors, or the parts from another computer.
    """
    for done, part in enumerate(PARTS):
        progress("Copying the encoder", done, len(PARTS))
        data = _checked(part, source)
        with writing(download_folder() / part.file) as draft:
            draft.write_bytes(data)


def download(progress: Progress = unwatched) -> None:
    """Fetch what is missing. `progress` is told megabytes, and may raise to cancel.

    What has arrived is kept for the next try. Several processes may call this at once.
    """
    if is_ready():
        return
    if os.environ.get(LOCAL_FOLDER):
        raise _no_weights_in(folder())
    target, cancelled = download_folder(), threading.Event()
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            _fetch_missing(target, cancelled)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    def report() -> None:
        arrived, total = _bytes_in(target), sum(part.size for part in PARTS)
        progress("Downloading the encoder (MB)", round(arrived / 1e6), round(total / 1e6))

    report()
    # In a thread, so that a connection that has stalled cannot hold up cancelling.
    threading.Thread(target=work, daemon=True).start()
    try:
        while wait([outcome], 0.05).not_done:
            report()
    finally:
        cancelled.set()
    outcome.result()
    report()


def _holds_weights(source: Path) -> bool:
    return (source / PUBLISHED_FILE).is_file() or all((source / p.file).is_file() for p in PARTS)


def _no_weights_in(source: Path) -> AlcurioError:
    return AlcurioError(
        f"{source} does not hold the encoder. It needs {PUBLISHED_FILE} from {MODEL}, "
        "or the .bin files that Alcurio downloaded on another computer."
    )


def _checked(part: Part, source: Path) -> bytes:
    """A part's bytes, from its own file or from the published one."""
    if not _holds_weights(source):
        raise _no_weights_in(source)
    is_alone = (source / part.file).is_file()
    path = source / (part.file if is_alone else PUBLISHED_FILE)
    try:
        with path.open("rb") as file:
            file.seek(0 if is_alone else part.start)
            data = file.read(part.size)
        if part.matches(data):
            return data
        if is_alone and source == download_folder():
            path.unlink(missing_ok=True)
            raise AlcurioError(f"{path} was damaged and is deleted. Try again, to download it.")
    except OSError as error:
        raise AlcurioError(f"{path} could not be read: {error.strerror}.") from error
    raise AlcurioError(f"{path} is damaged, or is not from {MODEL} as it is published.")


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _host() -> str:
    """The endpoint as messages name it, without any password that its address holds."""
    return urlsplit(_endpoint()).hostname or _endpoint()


def _unfinished(part: Part, target: Path) -> Path:
    return target / f"{part.file}.unfinished"


def _bytes_in(target: Path) -> int:
    total = 0
    for part in PARTS:
        for path in _unfinished(part, target), target / part.file:
            with contextlib.suppress(OSError):
                total += path.stat().st_size
                break
    return total


def _fetch_missing(target: Path, cancelled: threading.Event) -> None:
    import filelock
    import requests

    try:
        target.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(target / "download.lock"):
            for part in PARTS:
                if not (cancelled.is_set() or (target / part.file).exists()):
                    _fetch(part, target, cancelled)
    except requests.exceptions.SSLError as error:
        raise _not_downloaded("its certificate is not trusted") from error
    except requests.RequestException as error:
        raise _not_downloaded("the connection could not be made, or broke off") from error
    except OSError as error:
        raise AlcurioError(f"{target} cannot hold the encoder: {error.strerror}.") from error


def _fetch(part: Part, target: Path, cancelled: threading.Event) -> None:
    """Add the rest of a part to its unfinished file, and name it if it is right."""
    import requests

    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise _not_downloaded("HF_HUB_OFFLINE is set")
    path = _unfinished(part, target)
    with path.open("ab") as file:
        if file.tell() < part.size:
            with requests.get(
                url(),
                headers={
                    "Range": f"bytes={part.start + file.tell()}-{part.start + part.size - 1}",
                    "Accept-Encoding": "identity",
                },
                stream=True,
                timeout=(10, float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 30)),
            ) as response:
                if not response.ok:
                    raise _not_downloaded(f"it refused, with status {response.status_code}")
                if response.status_code != requests.codes.partial_content:
                    raise _not_downloaded("it did not send the part of the file that was asked for")
                for chunk in response.iter_content(1 << 16):
                    file.write(chunk)
                    if cancelled.is_set():
                        return
                    if file.tell() > part.size:
                        break
        if file.tell() < part.size:
            raise requests.ConnectionError
    if not part.matches(path.read_bytes()):
        path.unlink()
        raise _not_downloaded(f"{part.file} arrived with the wrong checksum and was deleted")
    path.replace(target / part.file)


def _not_downloaded(reason: str) -> AlcurioError:
    return AlcurioError(
        f"The encoder could not be downloaded from {_host()}: {reason}. Try again, which goes "
        f"on from where it stopped, or set {LOCAL_FOLDER} to a folder that holds {MODEL}."
    )

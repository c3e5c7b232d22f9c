"""Downloading the corpora that are open to all."""

import hashlib
import re
import threading
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.paths import cache_folder

_CREMA_D = "CheyneyComputerScience/CREMA-D/1658cd342dff90010aa843eaeebd53610a08b1dc"
_WAITS = 1.0, 3.0, 9.0  # seconds before each further try
_BUSY = 408, 429  # the HTTP statuses below 500 that say "try later"


@dataclass(frozen=True)
class Download:
    """A corpus in one zip archive."""

    title: str
    licence: str  # to be shown before the download starts
    megabytes: int
    url: str
    checksum: str

    def folder(self, parent: Path | None = None) -> Path:
        """Where the corpus is kept. It exists only once the download is whole and checked."""
        return (parent or cache_folder() / "corpora") / self.title

    def fetch(self, progress: Progress | None = None, parent: Path | None = None) -> Path:
        """The corpus's folder, downloaded unless it is there. `progress` may raise to cancel."""
        folder = self.folder(parent)
        if not folder.is_dir():
            draft = folder.with_name(f".{folder.name}-unfinished")
            try:
                self._fill(draft, progress or unwatched)
                draft.rename(folder)
            except (OSError, zipfile.BadZipFile) as error:  # requests raises OSError too
                raise AlcurioError(f"{self.title} could not be downloaded: {error}") from error
        return folder

    def _fill(self, folder: Path, progress: Progress) -> None:
        bar = _Bar(f"Downloading {self.title}", progress)
        archive = self._get(self.url, folder / "archive.zip", self.checksum, bar.wait, bar)
        with zipfile.ZipFile(archive) as members:
            for done, member in enumerate(members.infolist()):
                progress(f"Unpacking {self.title}", done, len(members.infolist()))
                # This drops ".." and roots from names and makes no links, so nothing can escape.
                members.extract(member, folder)
        archive.unlink()

    def _get(
        self,
        url: str,
        path: Path,
        checksum: str | None,
        pause: Callable[[float], None],
        bar: "_Bar | None" = None,
    ) -> Path:
        """Fetch a file unless it is there, with a `pause` and another try after a passing fault."""
        import pooch

        def is_right(file: Path) -> bool:
            algorithm, _, digest = (checksum or "").rpartition(":")
            return not digest or pooch.file_hash(str(file), algorithm or "sha256") == digest

        if path.exists() and is_right(path):
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        download = pooch.HTTPDownloader(progressbar=bar or False, chunk_size=1 << 16)
        # `pooch.retrieve` would go through a temporary file, which only its owner can read.
        part = path.with_name(f"{path.name}.part")
        for seconds in (*_WAITS, None):
            try:
                if bar:
                    bar.reset()
                download(url, str(part), None)
                if is_right(part):
                    return part.replace(path)
            except OSError as error:
                if seconds is None or not _may_pass(error):
                    raise
            finally:
                part.unlink(missing_ok=True)
            if seconds is not None:
                pause(seconds)
        raise AlcurioError(
            f"{self.title} could not be downloaded: {path.name} keeps arriving with the wrong "
            "checksum. Try again later. What arrived whole is kept."
        )


@dataclass(frozen=True)
class ClipByClip(Download):
    """CREMA-D, which has no archive. `url` is its table of votes, which names the clips."""

    clips_url: str
    clips_checksum: str  # the SHA-256 of what `sha256sum AudioWAV/*` prints, in sorted order
    pointers_url: str  # where Git LFS keeps a small file for each clip, with its own checksum

    def _fill(self, folder: Path, progress: Progress) -> None:
        import polars as pl

        doing = f"Downloading {self.title}"
        votes = folder / "processedResults/tabulatedVotes.csv"
        self._get(self.url, votes, self.checksum, _Bar(doing, progress).wait)
        names = pl.read_csv(votes, columns=["fileName"], glob=False).to_series().unique().sort()
        files = [f"AudioWAV/{Path(name).name}.wav" for name in names]

        def fetch(file: str, pause: Callable[[float], None], checksum: str | None = None) -> str:
            clip = self._get(f"{self.clips_url}/{file}", folder / file, checksum, pause)
            return f"{hashlib.sha256(clip.read_bytes()).hexdigest()}  {file}\n"

        def mend(file: str, pause: Callable[[float], None]) -> str:
            url = f"{self.pointers_url}/{file}"
            pointer = self._get(url, folder / f"{file}.pointer", None, pause)
            checksum = re.search(rb"oid (sha256:[0-9a-f]{64})", pointer.read_bytes())
            pointer.unlink()
            return fetch(file, pause, checksum[1].decode() if checksum else None)

        # The pointers double the requests, so they are fetched only to find a bad clip.
        for work, title in (fetch, doing), (mend, f"Looking for a damaged clip of {self.title}"):
            lines = _in_parallel(work, files, title, progress)
            if hashlib.sha256("".join(lines).encode()).hexdigest() == self.clips_checksum:
                return
        raise AlcurioError(
            f"{self.title} could not be downloaded: its clips have the wrong checksum. "
            f"Try again later. They are kept in {folder}."
        )


def _in_parallel(
    work: Callable[[str, Callable[[float], None]], str],
    files: list[str],
    doing: str,
    progress: Progress,
) -> list[str]:
    """`work(file, pause)` for each file, in order. An error or a cancellation ends every pause."""
    is_over = threading.Event()

    def pause(seconds: float) -> None:
        if is_over.wait(seconds):
            raise CancelledError

    workers = ThreadPoolExecutor(8)
    try:
        results: list[str] = []
        for task in [workers.submit(work, file, pause) for file in files]:
            while not wait([task], 0.1).done:
                progress(doing, len(results), len(files))
            results.append(task.result())
            progress(doing, len(results), len(files))
        return results
    finally:
        is_over.set()
        workers.shutdown(cancel_futures=True)


def _may_pass(error: OSError) -> bool:
    """Whether the fault is the network's or a busy server's, not a missing file or a full disk."""
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in _BUSY
    return isinstance(error, requests.RequestException)


@dataclass
class _Bar:
    """Passes on to a `Progress` what pooch tells a progress bar."""

    doing: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.progress(self.doing, min(self.done, self.total or self.done), self.total)

    def wait(self, seconds: float) -> None:
        """Pause, in a way that `progress` can cancel."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self.update(0)
            time.sleep(0.05)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


DOWNLOADS = {
    "emodb": Download(
        "EmoDB",
        "535 German clips by 10 actors, in 7 emotions. Burkhardt, Paeschke, Rolfes, Sendlmeier & "
        "Weiss (2005). Creative Commons Attribution 4.0: you may use and share it, giving credit. "
        "https://creativecommons.org/licenses/by/4.0/",
        40,
        "https://zenodo.org/records/7447302/files/emodb.zip",
        "md5:9d21362dbc5676ef3ab4745d83ced0db",
    ),
    "crema-d": ClipByClip(
        "CREMA-D",
        "7,442 English clips by 91 actors, in 6 emotions, with listeners' votes. Cao, Cooper, "
        "Keutmann, Gur, Nenkova & Verma (2014). Open Database License 1.0: you may use it, giving "
        "credit, and must share databases made from it on the same terms. "
        "https://opendatacommons.org/licenses/odbl/1-0/",
        610,
        f"https://raw.githubusercontent.com/{_CREMA_D}/processedResults/tabulatedVotes.csv",
        "sha256:774d9d759cb5caf2542758a39eca8c0f1d2777f9987ff5d5adf8066d192f377b",
        f"https://media.githubusercontent.com/media/{_CREMA_D}",
        "969267c6ce183a42342720a078227a8455f0bfbefa4031836f4a04b72a56736c",
        f"https://raw.githubusercontent.com/{_CREMA_D}",
    ),
    "ravdess": Download(
        "RAVDESS",
        "1,440 English clips by 24 actors, in 8 emotions. Livingstone & Russo (2018). Creative "
        "Commons Attribution-NonCommercial-ShareAlike 4.0: no commercial use; give credit, and "
        "share on the same terms. https://creativecommons.org/licenses/by-nc-sa/4.0/",
        208,
        "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip",
        "md5:bc696df654c87fed845eb13823edef8a",
    ),
}

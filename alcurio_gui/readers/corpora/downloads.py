"""Downloading the corpora that are open to all."""

import hashlib
import logging
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, unwatched
from alcurio_gui.paths import cache_folder

_CREMA_D = "CheyneyComputerScience/CREMA-D/1658cd342dff90010aa843eaeebd53610a08b1dc"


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
        archive = self._get(self.url, folder / "archive.zip", self.checksum, bar)
        with zipfile.ZipFile(archive) as members:
            for done, member in enumerate(members.infolist()):
                progress(f"Unpacking {self.title}", done, len(members.infolist()))
                # This drops ".." and roots from names and makes no links, so nothing can escape.
                members.extract(member, folder)
        archive.unlink()

    def _get(self, url: str, path: Path, checksum: str | None, bar: "_Bar | None" = None) -> Path:
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        downloader = pooch.HTTPDownloader(progressbar=bar or False, chunk_size=1 << 16)
        try:
            pooch.retrieve(url, checksum, path.name, path.parent, downloader=downloader)
        except ValueError as error:
            if "does not match the known hash" not in str(error):
                raise
            raise self._damaged() from error
        return path

    def _damaged(self) -> AlcurioError:
        return AlcurioError(
            f"{self.title} arrived with the wrong checksum and was deleted. Try again."
        )


@dataclass(frozen=True)
class ClipByClip(Download):
    """CREMA-D, which has no archive. `url` is its table of votes, which names the clips."""

    clips_url: str
    clips_checksum: str  # the SHA-256 of what `sha256sum AudioWAV/*` prints, in sorted order

    def _fill(self, folder: Path, progress: Progress) -> None:
        import polars as pl

        votes = self._get(self.url, folder / "processedResults/tabulatedVotes.csv", self.checksum)
        names = pl.read_csv(votes, columns=["fileName"], glob=False).to_series().unique().sort()
        (folder / "AudioWAV").mkdir(exist_ok=True)

        def line(name: str) -> str:
            file = f"AudioWAV/{Path(name).name}.wav"
            clip = self._get(f"{self.clips_url}/{file}", folder / file, None)
            return f"{hashlib.sha256(clip.read_bytes()).hexdigest()}  {file}\n"

        digest = hashlib.sha256()
        workers = ThreadPoolExecutor(8)
        try:
            for done, text in enumerate(workers.map(line, names), 1):
                digest.update(text.encode())
                progress(f"Downloading {self.title}", done, len(names))
        finally:
            workers.shutdown(cancel_futures=True)
        if digest.hexdigest() != self.clips_checksum:
            shutil.rmtree(folder)
            raise self._damaged()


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

import functools
import hashlib
import http.server
import os
import threading
import zipfile
from dataclasses import replace

import pytest

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.corpora import downloads
from alcurio_gui.readers.corpora.downloads import DOWNLOADS


@pytest.fixture
def mishaps():
    """For an address, what goes wrong with its next requests: a status, "cut" or other content."""
    return {}


@pytest.fixture
def asked():
    return []


@pytest.fixture
def site(tmp_path, monkeypatch, mishaps, asked):
    """A folder, and the loopback address at which it is served."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if not mishaps.get(self.path):
                super().do_GET()
            elif isinstance(mishap := mishaps[self.path].pop(), int):
                self.send_error(mishap)
            else:
                self.send_response(200)
                self.send_header("Content-Length", str(99 if mishap == "cut" else len(mishap)))
                self.end_headers()
                self.wfile.write(mishap.encode())

    monkeypatch.setattr(downloads, "_WAITS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "site").mkdir()
    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def archive(site):
    folder, address = site
    with zipfile.ZipFile(folder / "a.zip", "w") as members:
        members.writestr("wav/a.wav", bytes(200_000))
        members.writestr("../../escaped.txt", "out")
    checksum = sha256((folder / "a.zip").read_bytes())
    return replace(DOWNLOADS["emodb"], url=f"{address}/a.zip", checksum=checksum)


@pytest.fixture
def clips(site):
    folder, address = site
    (folder / "AudioWAV").mkdir()
    (folder / "pointers/AudioWAV").mkdir(parents=True)
    (folder / "votes.csv").write_bytes(votes := b"fileName\nb\na\nb\n")
    for name in "ab":
        (folder / f"AudioWAV/{name}.wav").write_text(name)
        pointer = f"version 1\noid sha256:{sha256(name.encode())}\nsize 1\n"
        (folder / f"pointers/AudioWAV/{name}.wav").write_text(pointer)
    listed = "".join(f"{sha256(name.encode())}  AudioWAV/{name}.wav\n" for name in "ab")
    return replace(
        DOWNLOADS["crema-d"],
        url=f"{address}/votes.csv",
        checksum=sha256(votes),
        clips_url=address,
        pointers_url=f"{address}/pointers",
        clips_checksum=sha256(listed.encode()),
    )


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_an_archive_unpacks_inside_its_folder_and_is_fetched_once(archive, site, tmp_path):
    told = []
    folder = archive.fetch(lambda *step: told.append(step), tmp_path / "to/corpora")
    assert files(tmp_path / "to") == ["corpora/EmoDB/escaped.txt", "corpora/EmoDB/wav/a.wav"]
    size = (site[0] / "a.zip").stat().st_size
    assert ("Downloading EmoDB", size, size) in told
    (site[0] / "a.zip").unlink()
    assert archive.fetch(parent=tmp_path / "to/corpora") == folder


def test_clips_come_with_their_votes(clips):
    expected = ["AudioWAV/a.wav", "AudioWAV/b.wav", "processedResults/tabulatedVotes.csv"]
    assert files(clips.fetch()) == expected


@pytest.mark.parametrize("mishap", [503, 429, "cut", "other bytes"])
@pytest.mark.parametrize(("kind", "file"), [("archive", "/a.zip"), ("clips", "/AudioWAV/b.wav")])
def test_a_passing_fault_is_tried_again(request, mishaps, asked, kind, file, mishap):
    mishaps[file] = [mishap, mishap]
    assert files(request.getfixturevalue(kind).fetch())
    assert asked.count(file) == 3


def test_one_bad_clip_is_fetched_again_and_the_rest_are_kept(clips, mishaps, asked):
    mishaps["/AudioWAV/b.wav"] = ["x"]
    folder = clips.fetch()
    assert {p.name: p.read_text() for p in (folder / "AudioWAV").iterdir()} == {
        "a.wav": "a",
        "b.wav": "b",
    }
    assert [asked.count(f"/AudioWAV/{name}.wav") for name in "ab"] == [1, 2]


@pytest.mark.parametrize(("kind", "file"), [("archive", "/a.zip"), ("clips", "/AudioWAV/b.wav")])
def test_the_wait_before_another_try_can_be_cancelled(request, monkeypatch, mishaps, kind, file):
    def cancel(*_):
        if not mishaps[file]:
            raise KeyboardInterrupt

    download, mishaps[file] = request.getfixturevalue(kind), [503]
    monkeypatch.setattr(downloads, "_WAITS", (3600,))
    with pytest.raises(KeyboardInterrupt):
        download.fetch(cancel)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_clips_are_as_readable_as_any_new_file(clips, site):
    assert (clips.fetch() / "AudioWAV/a.wav").stat().st_mode == (
        site[0] / "votes.csv"
    ).stat().st_mode


@pytest.mark.parametrize(
    ("kind", "file", "kept"),
    [("archive", "a.zip", []), ("clips", "AudioWAV/b.wav", ["a.wav", "tabulatedVotes.csv"])],
)
def test_a_changed_file_alone_is_deleted(request, site, kind, file, kept):
    download = request.getfixturevalue(kind)
    (site[0] / file).write_text("something else")
    with pytest.raises(AlcurioError, match="wrong checksum"):
        download.fetch()
    assert not download.folder().exists()
    assert [name.rpartition("/")[2] for name in files(download.folder().parent)] == kept


@pytest.mark.parametrize("kind", ["archive", "clips"])
def test_a_cancelled_download_leaves_no_corpus_and_can_be_finished(request, kind):
    class CancelledError(Exception):
        pass

    def cancel(*_):
        raise CancelledError

    download = request.getfixturevalue(kind)
    with pytest.raises(CancelledError):
        download.fetch(cancel)
    assert not download.folder().exists()
    assert files(download.fetch())


def test_a_missing_file_gives_a_message(clips, site, asked):
    (site[0] / "AudioWAV/a.wav").unlink()
    with pytest.raises(AlcurioError, match="CREMA-D could not be downloaded: 404"):
        clips.fetch()
    assert asked.count("/AudioWAV/a.wav") == 1


def test_crema_ds_checksums_are_those_of_the_real_corpus(real_data):
    folder, download = real_data / "crema-d", DOWNLOADS["crema-d"]
    lines = (folder / "AudioWAV.sha256").read_text().splitlines(keepends=True)
    listed = "".join(sorted(lines, key=lambda line: line[64:]))
    assert download.clips_checksum == sha256(listed.encode())
    votes = (folder / "processedResults/tabulatedVotes.csv").read_bytes()
    assert download.checksum == f"sha256:{sha256(votes)}"
    assert all(f'"{line[75:-5]}"'.encode() in votes[: len(votes) // 2] for line in lines[::500])

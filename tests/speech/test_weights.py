import hashlib
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from alcurio_gui.errors import AlcurioError
from alcurio_gui.speech import weights
from alcurio_gui.speech.extraction import FEATURE_SETS, extract

VALUES = np.random.default_rng(0).random(600_000, np.float32)
PUBLISHED = VALUES.tobytes()
SIZE = 800_000  # bytes in a part
STARTS = 400, 1_200_000
WHISPER = FEATURE_SETS["whisper"]


class Hub(BaseHTTPRequestHandler):
    """Serves ranges of a small file, unless its server has a `fault`."""

    def do_GET(self):
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        self.server.asked.append((first, last))
        assert weights.REVISION in self.path
        fault, body = self.server.fault, PUBLISHED[first : last + 1]
        self.send_response({"refuses": 403, "ignores ranges": 200}.get(fault, 206))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if fault in ("breaks off", "stalls"):
            self.wfile.write(body[: SIZE // 2])
            if fault == "stalls":
                self.server.released.wait(30)
        elif fault not in ("refuses", "ignores ranges"):
            self.wfile.write(body[::-1] if fault == "garbles" else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    shapes = {"bias": (1000,), "weight": (199, 1000)}
    parts = [
        weights.Part(f"{at}.bin", shapes, at, hashlib.sha256(PUBLISHED[at : at + SIZE]).hexdigest())
        for at in STARTS
    ]
    monkeypatch.setattr(weights, "PARTS", parts)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.fault, server.released = [], "", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in (weights.LOCAL_FOLDER, "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        yield server
        server.released.set()
        server.shutdown()


def assert_whole():
    assert WHISPER.is_ready()
    for tensors, start in zip(weights.read(), STARTS, strict=True):
        expected = VALUES[start // 4 :][: SIZE // 4]
        assert np.array_equal(tensors["bias"], expected[:1000])
        assert np.array_equal(tensors["weight"], expected[1000:].reshape(199, 1000))


def test_only_the_parts_are_downloaded_and_only_once(hub):
    told = []
    assert not WHISPER.is_ready()
    assert "(2 MB" in WHISPER.notice
    for _ in range(2):
        WHISPER.download(lambda _, done, total: told.append((done, total)))
    assert hub.asked == [(start, start + SIZE - 1) for start in STARTS]
    assert (told[0], told[-1]) == ((0, 2), (2, 2))
    assert WHISPER.notice == ""
    assert_whole()


def test_the_notice_comes_before_any_request(hub, caplog):
    def decline(*_):
        assert "downloads part of OpenAI's Whisper-small" in caplog.text
        raise InterruptedError

    with pytest.raises(InterruptedError):
        extract([], "whisper", progress=decline)
    assert hub.asked == []


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("refuses", "status 403"),
        ("breaks off", "broke off"),
        ("garbles", "wrong checksum"),
        ("ignores ranges", "did not send the part"),
    ],
)
def test_a_failed_download_is_explained_and_can_be_tried_again(hub, fault, reason):
    hub.fault = fault
    with pytest.raises(AlcurioError, match=f"{reason}.*Try again.*ALCURIO_WHISPER"):
        WHISPER.download()
    assert not WHISPER.is_ready()
    hub.fault = ""
    WHISPER.download()
    assert (hub.asked[1][0] > STARTS[0]) == (fault == "breaks off")
    assert_whole()


def test_being_offline_is_explained(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(AlcurioError, match=r"from 127\.0\.0\.1: the connection could not be made"):
        extract([], "whisper")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(AlcurioError, match="HF_HUB_OFFLINE is set"):
        extract([], "whisper")


def test_a_stalled_download_can_be_cancelled_and_resumes(hub):
    def cancel(*_):
        if weights._bytes_in(weights.folder()):
            raise InterruptedError

    hub.fault = "stalls"
    with pytest.raises(InterruptedError):
        WHISPER.download(cancel)
    hub.fault = ""
    hub.released.set()
    WHISPER.download()
    assert hub.asked[1][0] > STARTS[0]
    assert_whole()


def test_downloads_at_the_same_time_fetch_each_part_once(hub):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: WHISPER.download(), range(4)))
    assert len(hub.asked) == len(STARTS)
    assert_whole()


def test_a_part_damaged_on_disk_is_never_used_and_is_fetched_again(hub):
    WHISPER.download()
    (weights.folder() / "400.bin").write_bytes(bytes(SIZE))
    with pytest.raises(AlcurioError, match="damaged"):
        weights.read()
    WHISPER.download()
    assert len(hub.asked) == len(STARTS) + 1
    assert_whole()


@pytest.mark.parametrize("how", ["variable", "install"])
@pytest.mark.parametrize("holds", ["published file", "parts"])
def test_a_local_folder_serves_instead(hub, tmp_path, monkeypatch, how, holds):
    if holds == "parts":
        for start in STARTS:
            (tmp_path / f"{start}.bin").write_bytes(PUBLISHED[start : start + SIZE])
    else:
        (tmp_path / "model.safetensors").write_bytes(PUBLISHED)
    if how == "install":
        weights.install(tmp_path)
    else:
        monkeypatch.setenv("ALCURIO_WHISPER", str(tmp_path))
    WHISPER.download()
    assert hub.asked == []
    assert_whole()


def test_a_wrong_local_folder_is_refused_and_left_alone(hub, tmp_path, monkeypatch):
    with pytest.raises(AlcurioError, match="does not hold the encoder"):
        weights.install(tmp_path)
    monkeypatch.setenv("ALCURIO_WHISPER", str(tmp_path))
    with pytest.raises(AlcurioError, match="does not hold the encoder"):
        WHISPER.download()
    (tmp_path / "model.safetensors").write_bytes(PUBLISHED[::-1])
    with pytest.raises(AlcurioError, match="is not from openai/whisper-small"):
        weights.read()
    assert (tmp_path / "model.safetensors").exists()
    assert hub.asked == []

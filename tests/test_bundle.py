"""The bundle's notices, as far as they can be checked without building it."""

import importlib.metadata
import runpy
from pathlib import Path

import pytest

FFMPEG = runpy.run_path(str(Path(__file__).parents[1] / "packaging/bundle/ffmpeg_terms.py"))


def test_every_library_in_pyavs_wheel_has_its_licence_named():
    files = (Path(file.locate()) for file in importlib.metadata.files("av"))
    if not (libraries := FFMPEG["libraries_among"](files)):
        pytest.skip("This PyAV uses the system's FFmpeg.")
    text, licences = FFMPEG["terms"](libraries, "1")
    assert "FFmpeg: LGPL" in text
    assert "x264: GPL" in text  # Without it, the bundle need not be under the GPL.
    assert "GPL-3.0" in licences


def test_a_library_of_unknown_licence_stops_the_build():
    with pytest.raises(LookupError, match="libnew"):
        FFMPEG["terms"]([Path("av.libs/libnew-12ab.so.1")], "1")

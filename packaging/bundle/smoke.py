"""Try an installed Alcurio as a user would, away from the source. It needs only Python.

python packaging/bundle/smoke.py dist/Alcurio/alcurio
"""

import csv
import json
import math
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

INSIDE = Path(__file__).resolve().with_name("smoke_window.py")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_tones(folder: Path, count: int) -> None:
    folder.mkdir()
    for number in range(count):
        step = 2 * math.pi * (110 + 20 * number) / 16_000
        samples = [round(9_000 * math.sin(step * i)) for i in range(16_000)]
        with wave.open(str(folder / f"tón {number}.wav"), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            file.writeframes(struct.pack(f"<{len(samples)}h", *samples))


def forget_length(path: Path) -> None:
    """Make a WAV file like one from a pipe, so that FFmpeg has to read it."""
    content = path.read_bytes()
    path.write_bytes(content[:40] + bytes(4) + content[44:])


def try_out(program: Path, folder: Path) -> None:
    own = {"ALCURIO_CACHE": str(folder / "cache"), "ALCURIO_DATA": str(folder / "data")}
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, **own}

    def alcurio(line: str) -> bytes:
        print("alcurio", line, flush=True)
        command = [str(program), *line.split()]
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, timeout=300
        )
        errors = done.stderr.decode(errors="replace")
        assert not done.returncode, errors
        assert "Traceback" not in errors, errors  # A Qt callback can fail, and the exit code be 0.
        return done.stdout

    assert json.loads(alcurio("info demo --json"))["ratings"] == ["arousal", "valence"]

    study = "compare toy --strategy random --strategy curiosity --budget 30 --repeats 4"
    alcurio(f"{study} --model GaussianNB --jobs 2 --out study")
    ends = [row for row in rows(folder / "study/curves.csv") if row["labels"] == "30"]
    assert len(ends) == 8
    assert all(0 < float(row["auc"]) <= 1 for row in ends)

    write_tones(folder / "tones", 8)
    forget_length(folder / "tones" / "tón 0.wav")
    alcurio("features tones --jobs 2 --out tones.csv")
    assert [row["file"] for row in rows(folder / "tones.csv")] == [f"tón {n}.wav" for n in range(8)]

    for kind, mark in {"png": b"PNG", "svg": b"<svg", "pdf": b"%PDF", "gif": b"GIF8"}.items():
        alcurio(f"snapshot toy --labels 12 --out figure.{kind}")
        assert mark in (folder / f"figure.{kind}").read_bytes()[:500]

    alcurio("snapshot toy:pool=200,test=200 --budget 12 --out run.html")
    assert b"<script" in (folder / "run.html").read_bytes()

    shutil.copy(INSIDE, folder)
    alcurio(f"--plugin {INSIDE.name}")
    alcurio("export demo.alcurio --out labels.csv")
    labels = rows(folder / "labels.csv")
    assert sum(bool(row["label"]) for row in labels) == 6
    assert all(row["predicted"] for row in labels)
    for format, suffix in {"textgrid": "TextGrid", "eaf": "eaf"}.items():
        alcurio(f"export demo.alcurio --format {format} --out {format}")
        assert list((folder / format).rglob(f"*.{suffix}"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        try_out(Path(sys.argv[1]).absolute(), Path(temporary))
    print("All is well.")

"""Two-sided calls, made of the demo's synthetic voices."""

import csv
import functools

import numpy as np
import soundfile

from alcurio_gui.paths import RESOURCES
from alcurio_gui.speech import audio
from alcurio_gui.speech.silence import trimmed

RATE = 8_000


@functools.cache
def lines(voice, label="other"):
    """The samples and the words of some of a voice's turns."""
    with (RESOURCES / "demo" / "turns.csv").open(encoding="utf-8") as file:
        rows = [r for r in csv.DictReader(file) if r["speaker"] == f"voice{voice:02}"]
    found = []
    for row in [row for row in rows if row["label"] == label][:2]:
        clip = audio.Clip(RESOURCES / "demo" / row["file"], float(row["start"]), float(row["end"]))
        samples = trimmed(audio.resample(*audio.read(clip), RATE), RATE, 25, 0.1)
        found.append((samples, row["transcript"]))
    return found


def call(angry=(), turns=6):
    """The samples, and each turn's channel, start, end and words. Turn k starts at 1 + 4 k s."""
    sound, said = np.random.default_rng(0).normal(0, 1e-3, ((4 * turns + 2) * RATE, 2)), []
    for k in range(turns):
        own = lines(1 + k % 2, "angry" if k in angry else "other")
        samples, words = own[k // 2 % len(own)]
        samples, start = samples[: 3 * RATE], 1 + 4 * k
        sound[start * RATE :][: len(samples), k % 2] += samples
        said.append((k % 2, start, round(start + len(samples) / RATE, 3), words))
    return sound, said


def folder_of_calls(folder, **angry):
    """A call for each name, with the turns that are angry, and a table of all the turns."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "turns.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "dialogue", "channel", "start", "end", "transcript"])
        for number, (name, turns) in enumerate(angry.items()):
            sound, said = call(turns)
            soundfile.write(folder / f"{name}.wav", sound * 0.9**number, RATE)
            table.writerows((f"{name}.wav", name, "AB"[side], *rest) for side, *rest in said)
    return folder

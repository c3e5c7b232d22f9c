"""Make resources/demo: synthetic call-centre turns, simulated ratings, and their features.

    python packaging/make_demo.py             # after a change to the built-in features
    python packaging/make_demo.py --speak     # new audio too

`--speak` needs: pip install piper-tts pyworld "setuptools<80" huggingface-hub
"""

import argparse
import csv
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from tqdm import trange

from alcurio_gui.arrays import Floats
from alcurio_gui.data import demo
from alcurio_gui.speech.audio import RATE, Clip
from alcurio_gui.speech.extraction import extract

Row = dict[str, str]

CALLERS, TURNS, RATERS, RATERS_PER_TURN = 18, 56, 12, 5
ANGRY_FROM = 0.55
GAP: Floats = np.zeros(RATE // 10)  # between turns, so that the codec smears none into the next
OPUS_LEVEL = 0.936  # libsndfile's way to ask for 22 kbit/s
LINES = tomllib.loads(Path(__file__).with_name("demo_lines.toml").read_text(encoding="utf-8"))


def mood(temper: float, rng: np.random.Generator) -> tuple[float, float]:
    """Anger and joy, from 0 to 1. Joy is loud and high too, so loudness alone will not do."""
    kind = rng.choice(["cross", "glad", "calm"], p=[temper, 0.2, 0.8 - temper])
    if kind == "cross":
        return rng.uniform(0.25, 1), 0
    return (0, rng.uniform(0.2, 1)) if kind == "glad" else (rng.uniform(0, 0.25), 0)


def line(anger: float, joy: float, rng: np.random.Generator) -> str:
    odds = np.array([1, 0, 3 * joy] if joy else [1, 0.15 + 2.5 * anger, 0.15 * (anger < 0.15)])
    return str(rng.choice(LINES[rng.choice(list(LINES), p=odds / odds.sum())]))


def calls(rng: np.random.Generator) -> Iterator[tuple[Row, Floats]]:
    """Write each caller's recording, and yield each turn with its true arousal and valence."""
    from demo_voices import Caller

    for number in trange(CALLERS, desc="Callers"):
        caller, temper = Caller.drawn(number, rng), rng.uniform(0.15, 0.35)
        speaker, sounds = f"voice{number + 1:02}", [GAP]
        path = demo.FOLDER / f"{speaker}.opus"
        for turn in range(TURNS):
            anger, joy = mood(temper, rng)
            text = line(anger, joy, rng)
            sound = caller.say(text, anger, joy, rng)
            start = sum(map(len, sounds))
            sounds += [sound, GAP]
            row = {
                "id": f"{speaker}-{turn + 1:02}",
                "speaker": speaker,
                "file": path.name,
                "start": f"{start / RATE:.3f}",
                "end": f"{(start + len(sound)) / RATE:.3f}",
                "label": "angry" if anger >= ANGRY_FROM else "other",
                "transcript": text,
            }
            yield row, np.array([1.4 * anger + 1.1 * joy - 0.55, 0.7 * joy - anger + 0.15])
        recording = np.concatenate(sounds)
        soundfile.write(path, recording, RATE, "OPUS", format="OGG", compression_level=OPUS_LEVEL)


def ratings(turns: list[tuple[Row, Floats]], rng: np.random.Generator) -> Iterator[Row]:
    """A few simulated raters for each turn, each with a bias of their own, and some noise."""
    biases = rng.normal(0, 0.12, (RATERS, 2))
    for turn, truth in turns:
        for rater in np.sort(rng.choice(RATERS, RATERS_PER_TURN, replace=False)):
            felt = truth + biases[rater] + rng.normal(0, 0.22, 2)
            arousal, valence = (f"{value:.0f}" for value in np.interp(felt, [-1, 1], demo.SCALE))
            name = f"simulated{rater + 1:02}"
            yield {"id": turn["id"], "rater": name, "arousal": arousal, "valence": valence}


def write(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


def speak() -> None:
    rng = np.random.default_rng(0)
    turns = list(calls(rng))
    write(demo.TURNS, [row for row, _ in turns])
    write(demo.RATINGS, list(ratings(turns, rng)))


def measure() -> None:
    """From the compressed audio, so that the features are those of what the user hears."""
    turns = demo.columns(demo.TURNS)
    spans = zip(turns["file"], turns["start"], turns["end"], strict=True)
    found = extract([Clip(demo.FOLDER / file, float(a), float(b)) for file, a, b in spans])
    if found.problems:
        raise SystemExit(f"Some turns have no features: {found.problems}")
    np.savez_compressed(demo.FEATURES, names=found.names, values=found.values.astype(np.float16))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--speak", action="store_true", help="make the audio and ratings anew")
    if parser.parse_args().speak:
        speak()
    measure()

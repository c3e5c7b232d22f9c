"""How well turns are found in real calls: `python -m tests.benchmarks.turns [MUSIC_FOLDER]`.

The music is by default that of Debian's package asterisk-moh-opsound-wav.
"""

import json
import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from alcurio_gui.speech import audio
from alcurio_gui.speech.turns import by_silence, by_voice
from tests.problems import REAL_DATA

RATE = 8_000
SIDES = "agent", "caller"
COLLAR = 0.25  # seconds by which a transcribed boundary may be off


def calls(folder):
    """Each call's samples, as (samples, 2), and each side's spoken turns, as (turns, 2)."""
    for path in sorted((folder / "transcript").glob("*.json")):
        said, sides, spoken = json.loads(path.read_bytes()), [], []
        for side in SIDES:
            own = [turn for turn in said if turn["speaker_role"] == side]
            delay = max(0, own[0]["offset_ms"] - own[0]["start_ms"])
            samples, _ = soundfile.read(folder / side / f"{path.stem}.flac", dtype="float32")
            sides.append(np.pad(samples, (delay * RATE // 1000, 0)))
            worded = [t for t in own if re.sub(r"\[.*?\]", "", t["human_transcript"]).strip()]
            spans = [(t["start_ms"], t["start_ms"] + t["duration_ms"]) for t in worded]
            spoken.append((np.array(spans) + delay) / 1000)
        length = max(map(len, sides))
        yield np.column_stack([np.pad(s, (0, length - len(s))) for s in sides]), spoken


def with_crosstalk(sound, decibels=-20, delay=0.0):
    return sound + 10 ** (decibels / 20) * np.roll(sound[:, ::-1], round(delay * RATE), axis=0)


def conditions(sound, spoken, tune):
    """The call as it might have been recorded. `tune` is music at least as long, at level 1."""
    agent = np.concatenate([sound[int(a * RATE) : int(b * RATE), 0] for a, b in spoken[0]])
    music = np.column_stack([tune * agent.std(), np.zeros_like(tune)])
    under = sound + 10 ** (-10 / 20) * music[: len(sound)]
    hiss = np.random.default_rng(0).normal(0, agent.std() / 10 ** (15 / 20), sound.shape)
    return {
        "As recorded": sound,
        "Crosstalk at −20 dB": with_crosstalk(sound),
        "Crosstalk at −12 dB, 100 ms late": with_crosstalk(sound, -12, 0.1),
        "30 s of hold music, as loud as the agent": np.vstack([sound, music[: 30 * RATE]]),
        "Music throughout, 10 dB below the agent": under,
        "That music, and crosstalk at −20 dB": with_crosstalk(under),
        "Hiss, 15 dB below the agent": sound + hiss,
        "20 dB quieter": sound / 10,
    }


def covered(spans, by):
    """The share of each span that lies within others, to the nearest 10 ms."""
    inside = np.zeros(100_000, bool)
    for start, end in by:
        inside[max(0, round(start * 100)) : round(end * 100)] = True
    return np.array([inside[round(a * 100) : round(b * 100)].mean() for a, b in spans])


def tally(turns, spoken):
    """How many spoken turns are half covered, and of how many; how many turns are less than half
    speech, and of how many."""
    counts = np.zeros(4, int)
    for channel, truth in enumerate(spoken):
        found = [(turn.start, turn.end) for turn in turns if turn.channel == channel]
        hits, speech = covered(truth, found), covered(found, truth + np.array([-COLLAR, COLLAR]))
        counts += np.array([(hits >= 0.5).sum(), len(hits), (speech < 0.5).sum(), len(speech)])
    return counts


def main(music):
    tunes = [audio.resample(*audio.read(audio.Clip(p)), RATE) for p in sorted(music.glob("*.wav"))]
    methods = {
        "voice": lambda path: by_voice(path, [0, 1]),
        "silence": lambda path: by_silence(path, 0) + by_silence(path, 1),
    }
    counts, spent, seconds = {}, dict.fromkeys(methods, 0.0), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for number, (sound, spoken) in enumerate(calls(REAL_DATA / "harper-valley")):
            tune = np.resize(tunes[number % len(tunes)][(5 + 5 * number) * RATE :], len(sound))
            for condition, heard in conditions(sound, spoken, tune / tune.std()).items():
                soundfile.write(path := Path(folder, "call.wav"), heard.clip(-1, 1), RATE)
                seconds += len(heard) / RATE
                for method, find in methods.items():
                    start = time.process_time()
                    found = find(path)
                    spent[method] += time.process_time() - start
                    row = counts.setdefault(condition, dict.fromkeys(methods, 0))
                    row[method] = row[method] + tally(found, spoken)
    print("| The calls | Found by voice | False | Found by silence | False |")
    for condition, row in counts.items():
        cells = (f"{h / n:.0%} | {f / m:.0%} of {m}" for h, n, f, m in row.values())
        print(f"| {condition} | {' | '.join(cells)} |")
    print(f"{row['voice'][1]} spoken turns.")
    for method, total in spent.items():
        print(f"By {method}, an hour of both channels takes {3600 * total / seconds:.0f} s.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/asterisk/moh"))

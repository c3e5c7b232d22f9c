"""The cost of reading each kind of recording: `python -m tests.benchmarks.recordings`."""

import os
import tempfile
import time
import tracemalloc
from pathlib import Path

import av
import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from alcurio_gui.speech import audio, ffmpeg, sets, turns
from alcurio_gui.speech.audio import Clip
from tests.problems import REAL_DATA

KINDS = {  # codec, rate, the muxer's options
    "m4a": ("aac", 48_000, {}),
    "webm": ("libopus", 48_000, {"live": "1"}),
    "mp3": ("libmp3lame", 44_100, {"write_xing": "0"}),
}


def write(path, samples, repeats=1):
    codec, rate, options = KINDS[path.suffix[1:]]
    with av.open(str(path), "w", options=options) as file:
        stream = file.add_stream(codec, rate, layout="mono", bit_rate=64_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = audio.RATE, 0
        packets = [*stream.encode(frame), *stream.encode(None)]
        size = packets[1].duration
        for number in range(repeats * len(packets)):
            packet = av.Packet(bytes(packets[number % len(packets)]))
            packet.stream, packet.time_base = stream, packets[0].time_base
            packet.pts, packet.dts, packet.duration = number * size, number * size, size
            file.mux(packet)
    return path


def cpu(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def measure(paths, feature_set):
    for path in paths:
        sets.features(Clip(path), feature_set)


def short_clips(folder, paths):
    copies = {"wav": paths, "opus": [], **{kind: [] for kind in KINDS}}
    for path in paths:
        samples, rate = audio.read(Clip(path))
        soundfile.write(opus := folder / f"{path.stem}.opus", samples, rate, "OPUS", format="OGG")
        copies["opus"].append(opus)
        for kind in KINDS:
            copies[kind].append(write(folder / f"{path.stem}.{kind}", samples))
    spent = dict.fromkeys([("egemaps", "wav"), *(("builtin", kind) for kind in copies)], 0.0)
    for name, kind in spent:  # This loads the libraries.
        measure(copies[kind][:1], name)
    # In turns, so that a busy spell on the machine falls on all alike.
    for first in range(1, len(paths), 22):
        for name, kind in spent:
            spent[name, kind] += cpu(measure, copies[kind][first : first + 22], name)
    seconds = sum(audio.probe(path).duration for path in paths[1:])
    for (name, kind), total in spent.items():
        gain = spent["egemaps", "wav"] / total
        print(f"{name} on {kind:4} {seconds / total:5.0f} × real time {gain:5.1f} × eGeMAPS")


def long_recordings(folder, paths):
    minute = np.concatenate([audio.read(Clip(path))[0] for path in paths])[: 60 * audio.RATE]
    for kind in KINDS:
        path = write(folder / f"long.{kind}", minute, repeats=120)
        scan = cpu(audio.probe, path)
        ffmpeg._known.clear()  # as in a new process
        ffmpeg._idle.clear()
        starts = [7000, *np.random.default_rng(0).uniform(0, 7000, 1000)]
        first, *later = (1000 * cpu(audio.read, Clip(path, s, s + 1)) for s in starts)
        print(
            f"2 hours of {kind:4}: first opened in {scan:.2f} s; a second is read in {first:.0f} ms"
            f" at first, then in {np.median(later):.0f} ms (at most {max(later):.0f} ms)",
            flush=True,
        )
    tracemalloc.start()
    turns.by_silence(folder / "long.m4a")
    print(f"Finding turns in the m4a allocates {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")


if __name__ == "__main__":
    emodb = sorted((REAL_DATA / "emodb").rglob("*.wav"))[::8]
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1):
        os.environ["ALCURIO_CACHE"] = temporary
        short_clips(Path(temporary), emodb)
        long_recordings(Path(temporary), emodb)

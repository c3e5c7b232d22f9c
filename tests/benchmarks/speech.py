"""The feature sets against openSMILE: speed, recall of acted emotions, memory and latency.

python -m tests.benchmarks.speech [speed] [recall] [int8] [memory] [latency] [--jobs N]

Needs the `opensmile` extra, and EmoDB and CREMA-D in ALCURIO_TEST_DATA.
"""

import argparse
import contextlib
import os
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import opensmile
import soundfile
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from alcurio_gui.data.demo import demo
from alcurio_gui.speech import audio, sets, turns, weights, whisper
from alcurio_gui.speech.audio import RATE, Clip
from alcurio_gui.speech.extraction import FEATURE_SETS, extract
from tests.problems import REAL_DATA as DATA


def emodb():
    return [Clip(path) for path in sorted((DATA / "emodb").rglob("*.wav"))]


def crema(folder):
    for path in sorted((DATA / "crema-d").rglob("*.opus")):
        soundfile.write(folder / f"{path.stem}.wav", *soundfile.read(path))
        yield Clip(folder / f"{path.stem}.wav")


def cpu_seconds(work, clips):
    start = time.process_time()
    for clip in clips:
        work(clip)
    return time.process_time() - start


def speed(folder, _):
    clips = emodb()[::10]
    works = {name: lambda clip, name=name: sets.features(clip, name) for name in FEATURE_SETS}
    spent = dict.fromkeys(works, 0.0)
    for work in works.values():
        work(clips[0])
    # In turns, so that a busy spell on the machine falls on all alike.
    for first in range(0, len(clips), 9):
        for name, work in works.items():
            spent[name] += cpu_seconds(work, clips[first : first + 9])
    seconds = sum(audio.probe(clip.path).duration for clip in clips)
    print(f"Speed on one core, reading included: {len(clips)} WAV files, {seconds:.0f} s")
    for name, cpu in spent.items():
        print(
            f"  {name:8} {seconds / cpu:6.0f} × real time {spent['egemaps'] / cpu:6.1f} × eGeMAPS"
        )

    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02)
    for rate in (8000, 44100):
        copies = [Clip(folder / clip.path.name) for clip in clips]
        for clip, copy in zip(clips, copies, strict=True):
            soundfile.write(copy.path, audio.resample(*audio.read(clip), rate), rate)
        works["builtin"](copies[0])
        peer = cpu_seconds(lambda clip: smile(*audio.read(clip)), copies)
        gain = peer / cpu_seconds(works["builtin"], copies)
        print(f"  at {rate} Hz, builtin is {gain:.1f} × eGeMAPS at that rate ({len(copies)} files)")


def recall(folder, jobs):
    print("Unweighted average recall, and its gap to builtin [95%, resampling speakers]")
    for corpus, clips, speaker, emotion in [
        ("EmoDB", emodb(), slice(0, 2), slice(5, 6)),
        ("CREMA-D", list(crema(folder)), slice(0, 4), slice(9, 12)),
    ]:
        draws = {}
        for name in FEATURE_SETS:
            found = extract(clips, name, jobs)
            stems = [clip.path.stem for clip in clips if clip not in found.problems]
            who = np.unique([stem[speaker] for stem in stems], return_inverse=True)[1]
            what = np.unique([stem[emotion] for stem in stems], return_inverse=True)[1]
            model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=2000))
            guessed = cross_val_predict(
                model, found.values[found.usable], what, groups=who, cv=GroupKFold(5)
            )
            score, draws[name] = mean_recall(who, what, guessed == what)
            low, high = np.percentile(draws[name] - draws["builtin"], [2.5, 97.5])
            print(
                f"  {corpus:8} {name:8} {len(found.names):5} features {len(stems):5} clips"
                f"  {score:.3f}  [{low:+.3f}, {high:+.3f}]",
                flush=True,
            )


def mean_recall(who, what, right):
    """The score, and the same for 2,000 resamples of the speakers."""
    hits, counts = np.zeros((2, who.max() + 1, what.max() + 1))
    np.add.at(hits, (who, what), right)
    np.add.at(counts, (who, what), 1)
    speakers = len(hits)
    weights = np.random.default_rng(0).multinomial(speakers, [1 / speakers] * speakers, 2000)
    return (hits.sum(0) / counts.sum(0)).mean(), (weights @ hits / (weights @ counts)).mean(axis=1)


def int8(*_):
    print("Unweighted average recall from 25, 50 and 100 random labels, over 200 draws")
    crema_d = [Clip(path) for path in sorted((DATA / "crema-d").rglob("*.opus"))]
    trim = FEATURE_SETS["whisper"].trim
    for corpus, clips, emotion in [
        ("EmoDB", emodb()[::2], slice(5, 6)),
        ("CREMA-D", crema_d[::25], slice(9, 12)),
    ]:
        what = np.array([clip.path.stem[emotion] for clip in clips])
        sounds = [next(sets.pieces(clip, trim)) for clip in clips]
        for kind in ("int8", "float32"):
            measure = whisper.middle_layers(int8=kind == "int8").measure
            values = StandardScaler().fit_transform([measure(sound) for sound in sounds])
            scores = [f"{few_label_recall(values, what, n):.3f}" for n in (25, 50, 100)]
            print(f"  {corpus:8} {len(clips)} clips {kind:8}", *scores, flush=True)


def few_label_recall(values, what, labels):
    rng, scores = np.random.default_rng(0), []
    model = RidgeClassifier(alpha=values.shape[1] / 4, class_weight="balanced")
    for _ in range(200):
        known, rest = np.split(rng.permutation(len(what)), [labels])
        right = model.fit(values[known], what[known]).predict(values[rest]) == what[rest]
        scores.append(np.mean([right[what[rest] == each].mean() for each in set(what[rest])]))
    return np.mean(scores)


def memory(folder, _):
    minute = np.concatenate([audio.read(clip)[0] for clip in emodb()[:40]])[: 60 * RATE]
    sets.extractor("builtin")
    print("Peak memory allocated for one file")
    for minutes in (1, 120):
        path = folder / "long.wav"
        with soundfile.SoundFile(path, "w", RATE, 1) as file:
            for _ in range(minutes):
                file.write(minute)
        tracemalloc.start()
        sets.features(Clip(path), "builtin")
        features = tracemalloc.get_traced_memory()[1]
        tracemalloc.reset_peak()
        turns.by_silence(path)
        finding = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"  {minutes:4} min: features {features / 1e6:.0f} MB, turns {finding / 1e6:.0f} MB")


def latency(folder, jobs):
    path = folder / "noise.wav"
    soundfile.write(path, np.random.default_rng(0).integers(-999, 999, 3600 * RATE, np.int16), RATE)
    due = time.perf_counter() + 2

    def cancel(*_):
        if time.perf_counter() > due:
            raise InterruptedError

    with contextlib.suppress(InterruptedError):
        extract([Clip(path, start) for start in range(8)], "builtin", jobs, cancel)
    print(f"Cancelling amid hour-long clips takes {time.perf_counter() - due:.2f} s")

    clips = emodb()
    extract(clips, "builtin", jobs)
    for what, work in [
        (f"Reading {len(clips)} clips' features from the cache", lambda: extract(clips)),
        ("Opening the demo", demo),
    ]:
        start = time.perf_counter()
        work()
        print(f"{what} takes {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, recall, int8, memory, latency)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    weights.download()
    os.environ[weights.LOCAL_FOLDER] = str(weights.folder())
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        os.environ["ALCURIO_CACHE"] = scratch
        for name in options.parts:
            parts[name](Path(scratch), options.jobs)

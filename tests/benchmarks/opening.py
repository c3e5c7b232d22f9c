"""From opening a folder of 10,000 new clips to the first question, and on to the whole folder."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

import alcurio_gui as alcurio
from alcurio_gui.project.measuring import FIRST_SAMPLE
from alcurio_gui.readers.source import Source
from alcurio_gui.speech import audio
from alcurio_gui.studies.presets import opening
from alcurio_gui.ui.app import application, share_threads
from alcurio_gui.ui.window import Window
from tests.benchmarks.common import Row, ms, seconds
from tests.benchmarks.window import freezes
from tests.ui.driver import pause, settle, wait_until

CLIPS = 10_000


def write_clips(folder, count):
    """Stretches of 1.5 to 4.5 s from the demo's speech, each with a place and gain of its own."""
    demo, rng = alcurio.load("demo").audio, np.random.default_rng(0)
    turns = (audio.read(demo.clip(row)) for row in range(0, len(demo.files), 10))
    speech = np.concatenate([audio.resample(samples, rate) for samples, rate in turns])
    folder.mkdir()
    for number in range(count):
        length = int(rng.uniform(1.5, 4.5) * audio.RATE)
        clip = speech[rng.integers(len(speech) - length) :][:length] * rng.uniform(0.3, 1)
        soundfile.write(folder / f"speaker{number % 50}_{number}.wav", clip, audio.RATE)
    if hasattr(os, "sync"):  # Or else the project's first write would wait for all of these.
        os.sync()


def window(folder):
    application()
    collector = share_threads()
    shown = Window(opening(Source()))
    shown.show()
    settle(shown)

    def page():
        return getattr(shown.workspace, "page", None)

    def first_question():
        shown.open_path(folder)
        wait_until(page)
        shown.workspace.start.start.click()
        wait_until(lambda: page().card)

    def next_question():
        before = page().card.items
        shown.workspace.card.answers.buttons[len(waits) % 2].click()
        wait_until(lambda: page().card and page().card.items != before)

    start, taken = time.perf_counter(), seconds(first_question)
    yield Row(
        f"Window: from {CLIPS:,} new clips to the first question", "3 s", ms(taken), taken < 3
    )
    waits, project = [], shown.filing.project
    with freezes() as longest:
        while shown.dataset.sample_of:
            pause(1_500)
            waits.append(seconds(next_question))
        yield Row("Until all are measured", "", f"{time.perf_counter() - start:.0f} s")
        yield Row("Longest freeze meanwhile", "100 ms", ms(longest()), longest() < 0.1)
    waits += [seconds(next_question)]
    assert (len(project.dataset), len(project.labels)) == (CLIPS, len(waits))
    measured = f"median {ms(np.median(waits))}, worst {ms(max(waits))}"
    yield Row(f"The next question meanwhile, of {len(waits)}", "100 ms", measured, max(waits) < 0.1)
    shown.close()
    collector.timer.stop()


def script(folder):
    def first_question():
        with alcurio.Project.create(None, alcurio.load(folder, sample=FIRST_SAMPLE)) as project:
            project.ask()

    taken = seconds(first_question)
    yield Row("Script: the same, with `load(folder, sample=32)`", "3 s", ms(taken), taken < 3)


PARTS = window, script


def rows(parts):
    with tempfile.TemporaryDirectory() as os.environ["ALCURIO_DATA"]:
        write_clips(folder := Path(os.environ["ALCURIO_DATA"], "clips"), CLIPS)
        for part in parts:
            os.environ["ALCURIO_CACHE"] = str(folder.with_name(part.__name__))
            yield from part(folder)

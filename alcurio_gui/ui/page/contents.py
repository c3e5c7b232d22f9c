"""Everything that a page shows: its slides, their runs, and any sounds."""

import base64
import io
from collections.abc import Mapping
from itertools import chain, zip_longest

import numpy as np
import soundfile

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.interrupts import Progress, may_stop
from alcurio_gui.phrases import counted
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.lessons import Lesson, Slide
from alcurio_gui.presenters.web_page import WebPage, switches, without_race
from alcurio_gui.project.bookmark import Bookmark, View
from alcurio_gui.readers.source import Source
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.sampling.titles import titles
from alcurio_gui.speech import audio
from alcurio_gui.ui.page.run_values import RunValues, Values, spread

_MOST_MOMENTS = 320  # of one run
_FEWEST_MOMENTS = 40
_MOST_ITEM_MOMENTS = 10_000_000  # A large pool gets fewer moments, as each takes longer.
_SOUND_BYTES = 1_500_000
_LONGEST_SOUND = 10  # seconds
_NO_SOUND = "This page was saved without the recordings."
_NO_RACE = "To pick items yourself, open this lesson in Alcurio. This is the sampler's run."


class Contents:
    """Turns a lesson into JSON values. Slides that show the same run share it."""

    def __init__(
        self, datasets: Mapping[Source, Dataset], page: WebPage, progress: Progress
    ) -> None:
        self._datasets, self._page, self._progress = datasets, page, progress
        self._controllers: dict[Source, Controller] = {}
        self._numbers: dict[tuple[Setup, View], int] = {}
        self._runs: list[RunValues] = []

    def of(self, lesson: Lesson) -> Values:
        has_audio = any(each.audio for each in self._datasets.values())
        if self._page.with_audio and not has_audio:
            raise AlcurioError("This data has no recordings, so a page cannot hold its audio.")
        slides = [self._slide(without_race(slide)) for slide in lesson.slides]
        runs = [self._run(number) for number in range(len(self._runs))]
        sounds = self._sounds(runs) if self._page.with_audio else []
        heard = (
            f"The page holds the sound of {counted(len(sounds), 'item')}, up to "
            f"{_LONGEST_SOUND} seconds of each. Click a dot to hear it."
        )
        return {
            "title": lesson.title,
            "slides": slides,
            "runs": runs,
            "sounds": sounds,
            "heard": heard if sounds else _NO_SOUND if has_audio else "",
        }

    def _slide(self, slide: Slide) -> Values:
        setup, view = slide.bookmark.setup, slide.bookmark.view
        own = self._variant(slide, setup)
        frame = self._runs[own["lanes"][0]["run"]].last
        offered = []
        for switch in switches(slide, self._page, frame.sigma):
            options = []
            for text, other in switch.setups.items():
                try:
                    variant = None if other == setup else self._variant(slide, other)
                except AlcurioError:
                    if self._page.vary:
                        raise
                    continue  # A suggested value, such as a wide margin, may leave nothing to run.
                options.append({"text": text, "variant": variant})
            offered.append({"label": switch.label, "about": switch.about, "options": options})
        return {
            "text": slide.text,
            "layout": frame.scene.layout if view.layout == "auto" else view.layout,
            "truth": view.truth,
            "sideBySide": view.side_by_side,
            "own": own,
            "switches": offered,
        }

    def _variant(self, slide: Slide, setup: Setup) -> Values:
        """A slide with one set-up in place of its own, at the moment on which it opens."""
        view, setups, lanes = slide.bookmark.view, [setup, *slide.bookmark.others], []
        numbers = [self._number(each, view) for each in setups]
        for title, number in zip(titles(setups), numbers, strict=True):
            opening = self._runs[number].moment(view.labels, view.stage)
            lanes.append({"title": title, "run": number, "opening": opening})
        frame = self._runs[numbers[0]].last
        remark = slide.remark(frame) if slide.agreement else ""
        return {"lanes": lanes, "remark": _NO_RACE if slide.race else remark}

    def _number(self, setup: Setup, view: View) -> int:
        """A run's place in the page's list of runs. It is simulated the first time."""
        looks = View(axes=view.axes, tint=view.tint, measure=view.measure)
        if (setup, looks) not in self._numbers:
            self._progress(f"Simulating run {len(self._numbers) + 1}", 0, 0)
            bookmark, source = Bookmark(setup, view=looks), setup.source
            if source not in self._controllers:
                self._controllers[source] = Controller(self._datasets[source], bookmark)
            self._runs.append(RunValues(self._controllers[source], bookmark, self._page))
            self._numbers[setup, looks] = len(self._numbers)
        return self._numbers[setup, looks]

    def _run(self, number: int) -> Values:
        run = self._runs[number]
        most = _MOST_ITEM_MOMENTS // len(run.task.pool)
        most = min(max(most, _FEWEST_MOMENTS), _MOST_MOMENTS)
        positions, moments = spread(run.last.step.labels + 1, most).tolist(), []
        doing = f"Drawing run {number + 1} of {len(self._runs)}"
        for done, labels in enumerate(positions):
            may_stop()
            self._progress(doing, done, len(positions))
            moments.append(run.moment(labels))
        return run.whole() | {"moments": moments}

    def _sounds(self, runs: list[Values]) -> list[str]:
        """As many clips as fit, as base64 MP3, beginning with those that are asked earliest.

        Each of `runs` gains "sounds", which maps a dot's number to its clip's place in the result.
        """
        keys = [[(r.task.dataset, row) for row in r.task.rows[r.items]] for r in self._runs]
        asked = (
            [own[dot] for _, dot, _ in run["marks"]] for own, run in zip(keys, runs, strict=True)
        )
        wanted = chain(next(asked), *zip_longest(*asked), *keys)
        sounds: dict[tuple[Dataset, int], bytes] = {}
        size = 0
        for dataset, row in dict.fromkeys(filter(None, wanted)):
            may_stop()
            self._progress("Adding sound", size, _SOUND_BYTES)
            if sound := _mp3(dataset, row):
                if size + len(sound) > _SOUND_BYTES:
                    break
                sounds[dataset, row], size = sound, size + len(sound)
        if not sounds:
            raise AlcurioError("None of the recordings could be read, so the page has no audio.")
        numbers = {key: number for number, key in enumerate(sounds)}
        for own, run in zip(keys, runs, strict=True):
            run["sounds"] = {dot: numbers[key] for dot, key in enumerate(own) if key in numbers}
        return [base64.b64encode(sound).decode() for sound in sounds.values()]


def _mp3(dataset: Dataset, row: int) -> bytes:
    """The start of an item's sound, without its file's tags; nothing if it cannot be read."""
    if not (dataset.audio and dataset.audio.files[row]):
        return b""
    try:
        pieces = audio.pieces(dataset.audio.clip(row), _LONGEST_SOUND)
        samples, rate = next(pieces, (np.empty(0), audio.RATE))
    except audio.ClipError:
        return b""
    if not len(samples):
        return b""
    content = io.BytesIO()
    samples = audio.resample(samples[: _LONGEST_SOUND * rate], rate).clip(-1, 1)
    soundfile.write(content, samples, audio.RATE, format="MP3", compression_level=0.8)
    return content.getvalue()

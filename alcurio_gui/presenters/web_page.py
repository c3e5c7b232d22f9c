"""What goes into a web page of a run or a lesson: its slides, and the runs that each offers."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.presenters.explain import Narrator
from alcurio_gui.presenters.lessons import Lesson, Slide
from alcurio_gui.project.bookmark import Bookmark
from alcurio_gui.sampling.setup import Setup
from alcurio_gui.settings import Settings, setting
from alcurio_gui.studies.sweeps import parse_axis, sweepable

SUFFIX = ".html"


@dataclass(frozen=True)
class WebPage(Settings):
    """What a web page holds beside the run."""

    vary: tuple[str, ...] = setting(
        (),
        "A setting that a page's reader can switch, as in alpha=0,0.5,1, or just sigma for a few "
        "values around its own, or none. By default it is α, or else σ.",
        singly=True,
    )
    text: str = setting("", "A few sentences to stand above a page's map.")
    with_ids: bool = setting(False, "Puts the items' ids into a page.", label="Include ids")
    with_audio: bool = setting(
        False, "Puts recordings into a page, as many as fit.", label="Include audio"
    )


class Switch(NamedTuple):
    """A setting that the reader can switch."""

    label: str
    about: str
    setups: dict[str, Setup]  # by the value as it is shown; one is the slide's own


class AnonymousNarrator(Narrator):
    """Names no item, but unlike a blind narrator it keeps the model's numbers."""

    def item(self, item: int) -> str:
        return "an item"


def lesson_of(bookmark: Bookmark, dataset: Dataset, page: WebPage) -> Lesson:
    """One run as a lesson of one slide."""
    usual = [name for name in ("alpha", "sigma") if name in sweepable(bookmark.setup)]
    slide = Slide(bookmark, text=page.text, controls=tuple(usual[:1]))
    return Lesson(f"Active learning on {dataset.name}", (slide,))


def without_race(slide: Slide) -> Slide:
    """A page cannot learn from its reader's picks, so a race shows only the sampler's side."""
    if not slide.race:
        return slide
    bookmark = slide.bookmark
    rival = Bookmark(bookmark.others[0], view=bookmark.view.but(side_by_side=False))
    return replace(slide, bookmark=rival)


def switches(slide: Slide, page: WebPage, sigma: float | None) -> list[Switch]:
    """The settings on offer. `sigma` is the number that the slide's own σ comes to."""
    setup, offered = slide.bookmark.setup, []
    around = setup.updated({"sigma": float(f"{sigma:.2g}")}) if sigma else setup
    for spec in page.vary or slide.controls:
        if spec.strip().lower() == "none":
            continue
        declared, values = parse_axis(spec, around)
        own = setup.values()[declared.name]
        ordered = sorted({own, *values}, key=lambda value: (isinstance(value, str), value))
        setups = {_shown(value): setup.updated({declared.name: value}) for value in ordered}
        offered.append(Switch(declared.label, declared.help, setups | {_shown(own): setup}))
    return offered


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)

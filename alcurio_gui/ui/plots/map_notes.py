"""The map's legend and caption, and the look of the marks that the legend explains."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtGui import QColor, QPen

from alcurio_gui.phrases import counted
from alcurio_gui.presenters.axes import NEIGHBOUR_AXES
from alcurio_gui.presenters.explain import why_chosen
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.sampling.picks import Best
from alcurio_gui.sampling.strategy import UtilityStrategy, ZoneStrategy
from alcurio_gui.ui.plots.drawing import LegendEntry, dotted, outline, pen
from alcurio_gui.ui.plots.map_items import has_crosses
from alcurio_gui.ui.theme import Theme, faded

_MOST_CLASSES = 20  # that have a colour and a shape of their own


class Marks(NamedTuple):
    """The accent is for what the sampler does, and the text's colour for what the user picks."""

    model: QPen
    truth: QPen
    chosen_zone: QPen
    question: QPen
    runner_up: QPen
    selected_zone: QPen
    selected_item: QPen
    left_out: QColor

    @classmethod
    @functools.cache
    def of(cls, theme: Theme) -> "Marks":
        return cls(
            model=dotted(faded(theme.text, 0.85), 2),
            truth=pen(theme.muted, 1.4, dashed=True),
            chosen_zone=outline(theme.accent, 4),
            question=pen(theme.accent, 2.6),
            runner_up=pen(theme.accent, 1.3),
            selected_zone=pen(theme.text, 2.2, dashed=True),
            selected_item=pen(theme.text, 1.6),
            left_out=faded(theme.muted, 0.13),
        )


def legend(frame: Frame, lane: int, theme: Theme, is_figure: bool) -> list[LegendEntry]:
    """What stands over one map. Side by side, that is its run's name, and they share the key."""
    if len(frame.scenes) == 1:
        return key(frame, theme, is_figure)
    title, partition = frame.lanes[lane].title, frame.scenes[lane].step.partition
    title += f" · {counted(len(partition.zones), 'zone')}" if partition else ""
    return [LegendEntry(title, bold=lane == frame.current)]  # A hue here would read as a class.


def key(frame: Frame, theme: Theme, is_figure: bool) -> list[LegendEntry]:
    """An entry for each kind of mark. They keep their places from step to step."""
    scenes, marks, is_alone = frame.scenes.values(), Marks.of(theme), len(frame.scenes) == 1
    entries: list[LegendEntry] = []
    about_next = [LegendEntry("next item", ring=marks.question)]
    if any(isinstance(scene.step.policy.strategy, UtilityStrategy) for scene in scenes):
        about_next.append(LegendEntry("runners-up", ring=marks.runner_up))
    chosen_zone = None
    if zoned := next((scene for scene in scenes if scene.step.partition), None):
        count, chosen_zone = _zone_entries(zoned, theme, is_alone)
        entries += count, chosen_zone
    # The title of errors holds their count, which maps side by side leave out.
    tinted = {"errors" if each.tint == "errors" else each.key.title: each for each in scenes}
    for scene in tinted.values():
        entries += _tint_entries(scene, theme, is_alone)
    entries += about_next
    classes = frame.scene.task.classes
    entries += [LegendEntry(name, label=k) for k, name in enumerate(classes[:_MOST_CLASSES])]
    if rest := len(classes[_MOST_CLASSES:]):
        entries.append(LegendEntry(f"and {rest:,} more"))
    entries.append(LegendEntry("unlabelled", dots=(theme.colour(Coding.PLAIN, 0, "dot"),)))
    projected = [scene for scene in scenes if not scene.is_unfolded]
    if any(scene.plane.left_out.size for scene in projected):
        entries.append(LegendEntry("left out by margin", dots=(marks.left_out,) * 2))
    if any(not scene.blind for scene in projected):
        entries.append(LegendEntry("model's boundary", line=marks.model))
    if any(scene.cut_lines and not scene.boxes for scene in projected):
        entries.append(LegendEntry("a zone's cut", line=pen(theme.text, 2)))
    if frame.view.truth and any(scene.truth for scene in scenes):
        entries.append(LegendEntry("true boundary", line=marks.truth))
    if frame.listing and frame.listing.lit is not None:
        has_hues = frame.scene.dots.coding in (Coding.CLASSES, Coding.ERRORS)
        dots = (QColor(theme.of_class(0) if has_hues else theme.text),) * 2
        crosses = int(has_crosses(frame.scene))  # A cross takes the place of the dots.
        entries.append(LegendEntry("in the table", dots=dots, crosses=crosses, room=92))
    elif frame.listing:
        entries.append(LegendEntry("", room=92))
    ring = None if frame.item is None else marks.selected_item
    box = marks.selected_zone if frame.view.zone and frame.scene.boxes else None
    if ring or box:
        entries.append(LegendEntry("selected", ring=ring, box=box, room=92))
    elif not is_figure:
        entries.append(LegendEntry("", room=92))  # Selecting must not move the map.
    if any(scene.step.question for scene in scenes):
        return entries
    # The run has ended. On screen, blanks take the room of its last choice, so that the map stays.
    gone = [entry for entry in entries if entry in (*about_next, chosen_zone)]
    blanks = [] if is_figure else [LegendEntry("", room=entry.width) for entry in gone]
    return [entry for entry in entries if entry not in gone] + blanks


def _zone_entries(scene: Scene, theme: Theme, is_alone: bool) -> Iterator[LegendEntry]:
    """The entry that counts the zones, and the one for the chosen zone."""
    assert scene.step.partition
    count = counted(len(scene.step.partition.zones), "zone") if is_alone else "zones"
    why = why_chosen(scene.step) if is_alone else ""
    chosen, room = f"next zone: {why}" if why else "chosen zone", 176 if is_alone else 0
    if scene.boxes:
        yield LegendEntry(count, box=outline(theme.border, 1.5), bold=is_alone, room=room / 2.1)
        yield LegendEntry(chosen, box=outline(theme.accent, 3.5), room=room)
    else:
        yield LegendEntry(count, bold=is_alone, room=room / 2.7)
        yield LegendEntry(chosen, dots=(QColor(theme.accent),) * 2, room=room)


def _tint_entries(scene: Scene, theme: Theme, is_alone: bool) -> Iterator[LegendEntry]:
    coding, title, ends = scene.key
    if coding is Coding.AMOUNT:
        low, high = ends if is_alone else ("less", "more")
        role = "area" if scene.boxes and scene.zone_shade else "dot"
        ramp = tuple(theme.colour(coding, code, role) for code in (0, LEVELS // 2, LEVELS - 1))
        yield LegendEntry(f"{title}  {low}")
        yield LegendEntry(high, ramp=ramp)
    elif title:
        codes = (1, 2) if coding is Coding.ERRORS else (LEVELS - 1, 2 * LEVELS - 1)
        text = "wrong, by true class" if coding is Coding.ERRORS and not is_alone else title
        dots = tuple(theme.colour(coding, code, "dot") for code in codes)
        room = 180 if coding is Coding.ERRORS else 0
        if has_crosses(scene):
            yield LegendEntry(text, crosses=2, room=room)
        else:
            yield LegendEntry(text, dots=dots, room=room)


def caption(frame: Frame, lane: int, is_figure: bool) -> str:
    """How to read the map, and what it must own up to."""
    scene, notes = frame.scenes[lane], []
    across, up = scene.plane.names
    if any(each.is_unfolded for each in frame.scenes.values()):
        notes.append("≤ is left of a line, or below it")
        notes.append(f"in a cell, items are ranked by {across} and {up}")
    if len(frame.scenes) > 1 and not all(each.is_unfolded for each in frame.scenes.values()):
        notes.append(f"{across} across, {up} up")
    if not scene.is_unfolded:
        if set(scene.plane.names) & set(NEIGHBOUR_AXES):
            notes.append("near items are alike, but long distances mean little")
        if scene.step.partition and not scene.boxes:
            is_listed = frame.listing and frame.listing.lit is not None
            notes.append("zones overlap here" + ("" if is_listed else ", so only one is lit"))
        notes.append(scene.surface.how if scene.surface else "")
        if scene.plane.far_out:
            notes.append(f"{counted(scene.plane.far_out, 'item')} far out of view")
    text = " · ".join(filter(None, [*notes, frame.caption]))
    return f"{_moment(frame, lane)}\n{text}".strip() if is_figure else text


def _moment(frame: Frame, lane: int) -> str:
    """A line for a figure, which has no timeline or explanation beside it."""
    step, scene = frame.scenes[lane].step, frame.scenes[lane]
    so_far = f"After {counted(step.labels, 'label')}."
    if not (step.is_asking and step.question) or scene.blind or len(frame.scenes) > 1:
        return so_far
    why = ""
    if isinstance(strategy := step.policy.strategy, ZoneStrategy) and step.zone:
        why = f", from zone {step.zone} ({strategy.score_name} {step.standings[0].score:.3f})"
    elif isinstance(strategy, UtilityStrategy) and isinstance(step.question, Best):
        why = f", with {strategy.describe(step.question.utility)}"
    item = scene.task.id(step.question.item)
    return f"{so_far} The ring marks label {step.labels + 1:,}: item {item}{why}."

"""The map's legend and caption."""

from alcurio_gui.phrases import counted
from alcurio_gui.sampling.exploring.frame import Frame
from alcurio_gui.sampling.exploring.plane import OUTLINED_SHARE
from alcurio_gui.sampling.exploring.tints import LEVELS, Coding
from alcurio_gui.ui.plots.drawing import LegendEntry, pen
from alcurio_gui.ui.theme import Theme


def legend(frame: Frame, lane: int, theme: Theme) -> list[LegendEntry]:
    scene = frame.scenes[lane]
    if len(frame.scenes) > 1:  # Side by side, the curve's colour and the name are what matter.
        line = pen(theme.of_curve(lane), 3)
        return [LegendEntry(frame.lanes[lane].title, line=line, bold=lane == frame.current)]
    entries = [LegendEntry(name, label=label) for label, name in enumerate(scene.task.classes)]
    if scene.surface and scene.surface.boundary:
        entries.append(LegendEntry("model", line=pen(theme.text, 1.7)))
    if frame.view.truth and scene.truth:
        entries.append(LegendEntry("truth", line=pen(theme.muted, 1.5, dashed=True)))
    coding, title, (low, high) = scene.key
    if coding is Coding.AMOUNT:
        role = "area" if scene.boxes and scene.zone_shade else "dot"
        ramp = tuple(theme.colour(coding, code, role) for code in (0, LEVELS // 2, LEVELS - 1))
        entries += [LegendEntry(f"{title}  {low}"), LegendEntry(high, ramp=ramp)]
    elif title:
        entries.append(LegendEntry(title))
    return entries


def caption(frame: Frame, lane: int) -> str:
    scene = frame.scenes[lane]
    across, up = (axis.title for axis in scene.plane.axes)
    outlined = scene.step.partition and not scene.boxes and (scene.step.question or frame.view.zone)
    notes = [
        f"{across} across, {up} up" if len(frame.scenes) > 1 else "",
        f"dashes enclose {OUTLINED_SHARE:.0%} of a zone's items" if outlined else "",
        scene.surface.how if scene.surface else "",
        f"{counted(scene.plane.far_out, 'item')} far out of view" if scene.plane.far_out else "",
        frame.caption,
    ]
    return " · ".join(filter(None, notes))

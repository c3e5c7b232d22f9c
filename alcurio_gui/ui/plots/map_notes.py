"""The map's legend and caption."""

from alcurio_gui.sampling.explain import count
from alcurio_gui.sampling.frame import Frame
from alcurio_gui.sampling.plane import OUTLINED_SHARE
from alcurio_gui.sampling.scene import LEVELS, Scale
from alcurio_gui.ui.plots.drawing import Entry, pen
from alcurio_gui.ui.theme import Theme


def legend(frame: Frame, lane: int, theme: Theme) -> list[Entry]:
    scene = frame.scenes[lane]
    if len(frame.scenes) > 1:  # Side by side, the curve's colour and the name are what matter.
        line = pen(theme.of_curve(lane), 3)
        return [Entry(frame.lanes[lane].title, line=line, bold=lane == frame.current)]
    entries = [Entry(name, label=label) for label, name in enumerate(scene.task.classes)]
    if scene.surface and scene.surface.boundary:
        entries.append(Entry("model", line=pen(theme.text, 1.7)))
    if frame.view.truth and scene.truth:
        entries.append(Entry("truth", line=pen(theme.muted, 1.5, dashed=True)))
    scale, title, (low, high) = scene.key
    if scale is Scale.AMOUNT:
        role = "area" if scene.boxes and scene.zone_shade else "dot"
        ramp = tuple(theme.colour(scale, code, role) for code in (0, LEVELS // 2, LEVELS - 1))
        entries += [Entry(f"{title}  {low}"), Entry(high, ramp=ramp)]
    elif title:
        entries.append(Entry(title))
    return entries


def caption(frame: Frame, lane: int) -> str:
    scene = frame.scenes[lane]
    across, up = (axis.title for axis in scene.plane.axes)
    outlined = scene.step.partition and not scene.boxes and (scene.step.question or frame.view.zone)
    notes = [
        f"{across} across, {up} up" if len(frame.scenes) > 1 else "",
        f"dashes enclose {OUTLINED_SHARE:.0%} of a zone's items" if outlined else "",
        scene.surface.how if scene.surface else "",
        f"{count(scene.plane.far_out, 'item')} far out of view" if scene.plane.far_out else "",
        frame.caption,
    ]
    return " · ".join(filter(None, notes))

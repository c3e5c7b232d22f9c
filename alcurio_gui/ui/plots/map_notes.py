"""The map's legend and caption."""

from alcurio_gui.phrases import counted
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.plane import OUTLINED_SHARE
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.sampling.questions import Best
from alcurio_gui.sampling.strategy import UtilityStrategy, ZoneStrategy
from alcurio_gui.ui.plots.drawing import LegendEntry, pen
from alcurio_gui.ui.theme import Theme


def classes(frame: Frame) -> list[LegendEntry]:
    return [LegendEntry(name, label=k) for k, name in enumerate(frame.scene.task.classes)]


def legend(frame: Frame, lane: int, theme: Theme) -> list[LegendEntry]:
    scene = frame.scenes[lane]
    if len(frame.scenes) > 1:  # Side by side, the curve's colour and the name are what matter.
        line = pen(theme.of_curve(lane), 3)
        return [LegendEntry(frame.lanes[lane].title, line=line, bold=lane == frame.current)]
    entries = classes(frame)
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
        entries.append(LegendEntry(f"tint: {title[0].lower()}{title[1:]}"))
    return entries


def caption(frame: Frame, lane: int, is_figure: bool) -> str:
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
    text = " · ".join(filter(None, notes))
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

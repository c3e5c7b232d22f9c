"""Zones as rectangles on a map: their tints, borders, names and the rules of their cuts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform

from alcurio_gui.phrases import counted
from alcurio_gui.presenters.cells import Box
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.ui.plots import drawing
from alcurio_gui.ui.plots.drawing import CENTRE, SMALL, pen, text_width, write
from alcurio_gui.ui.theme import Theme, faded

_TINY = 0.8  # the size of rules, and of the numbers of small zones
_TEXT_HEIGHT = 14
_RULED = 36  # pixels that both sides of a cut need for its rule to be written
_PLACES = (0.5, 0.75, 0.25, 1.0, 0.0)  # along its line, where a rule may go, best first


class Text(NamedTuple):
    box: QRectF
    text: str
    scale: float
    is_upright: bool = False  # whether it runs up a vertical line


class ZoneShapes:
    """The zones of a scene in pixels. It holds until the next cut, pan or zoom."""

    def __init__(self, scene: Scene, boxes: dict[int, Box], to: QTransform, area: QRectF) -> None:
        assert scene.step.partition
        self._scene, self._partition, self._area = scene, scene.step.partition, area
        self._key = scene.plane, scene.layout, self._partition.cuts, boxes, to, area
        self.rects: dict[int, QRectF] = {}  # within sight, or empty
        for id, (left, right, bottom, top) in boxes.items():
            self.rects[id] = to.mapRect(QRectF(left, bottom, right - left, top - bottom)) & area
        self.lines: dict[int, QLineF] = {}  # by the id that was cut
        for id, cut in self._partition.cuts.items():
            lower = self.rects[cut.left]
            if not (lower.isEmpty() or self.rects[cut.right].isEmpty()):
                start = lower.topLeft() if scene.cut_lines[id][0] else lower.bottomRight()
                self.lines[id] = QLineF(start, lower.topRight())

    def is_for(self, scene: Scene, boxes: dict[int, Box], to: QTransform, area: QRectF) -> bool:
        plane, layout, cuts, *rest = self._key
        assert scene.step.partition
        is_same = plane is scene.plane and cuts is scene.step.partition.cuts
        return is_same and [layout, *rest] == [scene.layout, boxes, to, area]

    def zone_at(self, at: QPointF) -> int:
        return next((id for id in self._partition.zones if self.rects[id].contains(at)), 0)

    def fill(self, painter: QPainter, scene: Scene, theme: Theme) -> None:
        """Each zone's tint. The chosen one gets more, unless that would misstate a value."""
        if shade := scene.zone_shade:
            for id in self._partition.zones:
                painter.fillRect(self.rects[id], QColor(theme.tint(shade.codes.item(id))))
        if scene.step.zone in self.rects and scene.tint not in ("mix", "density"):
            painter.fillRect(self.rects[scene.step.zone], faded(theme.accent, 0.2))

    def draw_borders(
        self, painter: QPainter, theme: Theme, growing: Collection[int], share: float
    ) -> None:
        """Earlier cuts are heavier. Those that are `growing` have a share of their length."""
        for id, line in self.lines.items():
            extent = self.rects[id]
            side = min(extent.width(), extent.height())
            painter.setPen(pen(theme.border, 3 if side > 250 else 2 if side > 28 else 1))
            if id in growing:
                line = QLineF(line.pointAt(0.5 - share / 2), line.pointAt(0.5 + share / 2))
            painter.drawLine(line)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(drawing.outline(theme.border, 2))
        painter.drawRect(next(iter(self.rects.values())).adjusted(1, 1, -1, -1))

    def draw_text(
        self, painter: QPainter, scene: Scene, theme: Theme, tags: Mapping[int, QRectF]
    ) -> None:
        """The names, which make way for the `tags`, and the rules that those would not cover."""
        for id in self.names:
            shade = scene.zone_shade
            backing = faded(theme.tint(shade.codes.item(id)) if shade else theme.paper, 0.75)
            for row, (box, text, scale, _) in self.name_beside(id, tags):
                if id != scene.step.zone:
                    painter.fillRect(box, backing)
                write(painter, box, text, theme.border, CENTRE, scale, bold=not row)
        for box, text, scale, is_upright in self.rules.values():
            if any(map(box.intersects, tags.values())):
                continue
            painter.save()
            if is_upright:
                painter.translate(box.bottomLeft())
                painter.rotate(-90)
                box = QRectF(0, 0, box.height(), box.width())
            painter.fillRect(box, QColor(theme.second))
            painter.fillRect(box.adjusted(1, 1, -1, -1), QColor(theme.paper))
            write(painter, box, text, theme.text, CENTRE, scale)
            painter.restore()

    def name_beside(self, id: int, tags: Mapping[int, QRectF]) -> Iterator[tuple[int, Text]]:
        """The numbered rows of a zone's name, moved below a tag that is in their way.

        A zone's own tag takes the place of the first row.
        """
        rect, rows = self.rects[id], list(enumerate(self.names[id]))
        has_own_tag = id in tags and tags[id].intersects(rect)
        rows, shift = rows[1:] if has_own_tag else rows, QPointF()
        if rows and (tag := next(filter(rows[0][1].box.intersects, tags.values()), None)):
            shift = QPointF(3 if has_own_tag else 0, tag.bottom() + 1 - rows[0][1].box.top())
        for row, text in rows:
            box = text.box.translated(shift)
            if box.bottom() <= rect.bottom() and not any(map(box.intersects, tags.values())):
                yield row, text._replace(box=box)

    @cached_property
    def names(self) -> dict[int, list[Text]]:
        """For each zone with room, as much as fits: its number, its size and what sets it apart."""
        return {id: texts for id in self._partition.zones if (texts := list(self._name(id)))}

    def _name(self, id: int) -> Iterator[Text]:
        rect, scene = self.rects[id], self._scene
        if rect.height() <= _TEXT_HEIGHT + 2:
            return
        is_roomy = rect.height() > 56 and rect.width() > 84
        has_rules = scene.is_unfolded and min(rect.width(), rect.height()) >= _RULED
        inset = QPointF(9, 9) if has_rules else QPointF(3, 3)
        room, corner = rect.width() - inset.x() - 3, rect.topLeft() + inset
        wordings = [(str(id), SMALL)] if rect.height() > 26 else []
        if is_roomy:
            wordings.insert(0, (f"Zone {id}", SMALL))
        if is_roomy and scene.is_unfolded and rect.width() > 170:
            items = counted(len(self._partition.zones[id].members), "item")
            wordings.insert(0, (f"Zone {id} · {items}", SMALL))
        for text, scale in (*wordings, (str(id), _TINY)):
            width = text_width(text, scale, bold=True) + 1
            if width <= room:
                yield Text(QRectF(corner.x(), corner.y(), width, _TEXT_HEIGHT - 1), text, scale)
                break
        if rect.height() > 110 and room > 90 and not scene.plane.is_whole:
            words = drawing.shortened(", ".join(scene.traits(id)), room - 8, _TINY)
            if words and (width := text_width(words, _TINY) + 1) <= room:
                box = QRectF(corner.x(), corner.y() + _TEXT_HEIGHT, width, _TEXT_HEIGHT - 1)
                yield Text(box, words, _TINY)

    @cached_property
    def rules(self) -> dict[int, Text]:
        """Each cut's rule on its line, where it covers no other text. Earlier cuts go first."""
        if not self._scene.is_unfolded:
            return {}  # The axes give the values.
        taken = [text.box for texts in self.names.values() for text in texts]
        rules = {}
        for id, line in self.lines.items():
            cut, is_upright = self._partition.cuts[id], not self._scene.cut_lines[id][0]
            sides = self.rects[cut.left], self.rects[cut.right]
            if min(each.width() if is_upright else each.height() for each in sides) < _RULED:
                continue
            if not (text := _fitted_rule(self._scene.rule(id), line.length() - 32)):
                continue
            length = text_width(text, _TINY) + 8
            box = QRectF(0, 0, *((_TEXT_HEIGHT, length) if is_upright else (length, _TEXT_HEIGHT)))
            end = (length / 2 + 8) / line.length()
            for place in _PLACES:
                box.moveCenter(line.pointAt(end + place * (1 - 2 * end)))
                box = QRectF(box.toRect())
                if not any(map(box.intersects, taken)):
                    rules[id] = Text(box, text, _TINY, is_upright)
                    taken.append(box)
                    break
        return rules


def _fitted_rule(rule: str, width: float) -> str:
    """The rule, with the middle of a long name left out; "" if too little would remain."""
    name, sign, value = rule.rpartition(" ≤ ")
    if text_width(rule, _TINY) <= width:
        return rule
    room = width - text_width(sign + value, _TINY)
    return drawing.elided_within(name, room, _TINY) + sign + value if room > 72 else ""


def place_tag(
    wordings: Sequence[str], near: QRectF, within: QRectF, avoid: Sequence[QRectF]
) -> Text:
    """A zone's tag: the first wording that fits in a corner of `near`, or else the last, outside.

    It keeps clear of `avoid` as far as it can, and above all of the first.
    """
    places = []
    for text in wordings:
        tag = QRectF(0, 0, text_width(text, bold=True) + 12, 19)
        sides = near.left(), near.right() - tag.width()
        if near.width() >= tag.width() and near.height() > 3 * tag.height():
            for y in (near.top(), near.bottom() - tag.height()):
                places += [Text(tag.translated(x, y), text, SMALL) for x in sides]
    for y in (near.top() - tag.height(), near.bottom()):
        for x in sides:
            left = max(min(x, within.right() - tag.width()), within.left())
            top = max(min(y, within.bottom() - tag.height()), within.top())
            places.append(Text(tag.translated(left, top), text, SMALL))
    return min(places, key=lambda place: [place.box.intersects(box) for box in avoid])

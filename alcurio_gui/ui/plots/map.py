"""The map: zones, the pool, labelled items, the model's surface and the item being asked."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter

from alcurio_gui.arrays import Columns, Floats, Ints
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.plane import GRID, Lines, Plane
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.step import Stage
from alcurio_gui.presenters.tints import LEVELS, Coding
from alcurio_gui.sampling.questions import Best
from alcurio_gui.ui.plots import drawing, map_notes
from alcurio_gui.ui.plots.cloud import Cloud
from alcurio_gui.ui.plots.drawing import pen, stroke, write
from alcurio_gui.ui.plots.markers import marker, stamp
from alcurio_gui.ui.plots.plot import Plot
from alcurio_gui.ui.theme import faded

_DIMMED = 0.45


class MapView(Plot):
    """One lane of a frame. Drag to pan, scroll to zoom, double-click to see it all."""

    picked = Signal(int, int, int)  # the lane; the zone or 0; the item or −1
    zone_hovered = Signal(int)

    def __init__(self) -> None:
        self._state: tuple[Frame, int] | None = None
        super().__init__("Map")
        self._clouds: dict[str, Cloud] = {}
        self._hovered_zone = 0
        self._hovered_item: int | None = None
        self._outline: tuple[Ints, Plane, Lines] | None = None
        self._pressed_at = QPointF()
        self.box.setMouseEnabled(True, True)

    @property
    def scene_shown(self) -> Scene:
        assert self._state
        return self._state[0].scenes[self._state[1]]

    def show_frame(self, frame: Frame, lane: int | None = None) -> None:
        old = self.scene_shown.plane if self._state else None
        self._state = frame, frame.current if lane is None else lane
        plane = self.scene_shown.plane
        if plane is not old:
            self._hovered_item = None
            if not old or (*old.low, *old.high) != (*plane.low, *plane.high):
                self.show_all()
        self.refresh()

    def show_all(self) -> None:
        plane = self.scene_shown.plane
        self.show_range(*zip(plane.low, plane.high, strict=True))

    def hover_zone(self, zone: int) -> None:
        if zone != self._hovered_zone:
            self._hovered_zone = zone
            self.refresh()

    def refresh(self) -> None:
        if not self._state:
            return
        frame, lane = self._state
        scene, theme = self.scene_shown, self.theme
        x_axis, y_axis = scene.plane.axes
        legend = map_notes.legend(frame, lane, theme)
        if len(frame.scenes) > 1:  # They share one caption, which also names the axes.
            self.annotate("", "", legend)
        else:
            caption = map_notes.caption(frame, lane, self.is_exporting)
            self.annotate(x_axis.title, y_axis.title, legend, caption)

    def table(self) -> Columns:
        return self.scene_shown.table()

    def draw(self, painter: QPainter) -> None:
        if not self._state:
            return
        scene, theme = self.scene_shown, self.theme
        if scene.surface and (scene.key.coding is Coding.CLASSES or not scene.boxes):
            self._draw_surface(painter, scene)
        self._draw_boxes(painter, scene)
        self._draw_dots(painter, scene)
        for line in scene.truth if self._state[0].view.truth else ():
            stroke(painter, self.pixels(*line.T), pen(theme.muted, 1.5, dashed=True))
        for line in scene.surface.boundary if scene.surface else ():
            stroke(painter, self.pixels(*line.T), pen(theme.text, 1.7))
        self._draw_labelled(painter, scene)
        self._draw_pointers(painter)

    def _draw_labelled(self, painter: QPainter, scene: Scene) -> None:
        step = scene.step
        room = self.page.width() * self.page.height() / 2 ** (step.labels + 100).bit_length()
        size = round(np.clip(0.3 * room**0.5, 5, 12))
        counts = np.bincount(step.answers)
        for label in np.argsort(-counts)[: np.count_nonzero(counts)].tolist():  # The rarest on top.
            points = self.pixels(*scene.plane.pool[:, step.labelled[step.answers == label]])
            if not self.is_exporting:
                stamp(painter, points, label, self.theme, size, self._ratio)
            for point in points if self.is_exporting else ():
                marker(painter, QPointF(*point), label, self.theme, size)

    def _draw_pointers(self, painter: QPainter) -> None:
        """What is being asked, and what the user has selected or is hovering over."""
        assert self._state
        (frame, lane), scene, theme = self._state, self.scene_shown, self.theme
        step = scene.step
        painter.setBrush(Qt.BrushStyle.NoBrush)
        self._draw_focus(painter, scene)
        if isinstance(step.question, Best) and step.stage in (Stage.CHOOSE, Stage.DRAW):
            for item, _ in step.question.runners_up:
                self._ring(painter, item, 6, theme.accent, 1.3)
        if step.question and step.stage in (Stage.DRAW, Stage.ASK):
            self._ring(painter, step.question.item, 10, theme.paper, 6)
            self._ring(painter, step.question.item, 10, theme.accent, 2.6)
            if step.is_asking:
                at = self._place(step.question.item)
                drawing.fill(painter, QRectF(at.x() - 3.5, at.y() - 3.5, 7, 7), theme.accent, 3.5)
                painter.setBrush(Qt.BrushStyle.NoBrush)
        hovered = self._hovered_item
        for marked in (frame.item if lane == frame.current else None, hovered):
            if marked is not None:
                self._ring(painter, marked, 7.5, theme.text, 1.6)
        if hovered is not None:
            drawing.draw_card(painter, self._place(hovered), scene.about(hovered), self.area, theme)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(*((0, None) if event.buttons() else self._under(event.position() / self.zoom)))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(0, None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._state and (event.position() - self._pressed_at).manhattanLength() < 4:
            zone, item = self._under(event.position() / self.zoom)
            self.picked.emit(self._state[1], zone, -1 if item is None else item)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._state:
            self.show_all()

    def _hover(self, zone: int, item: int | None) -> None:
        if item != self._hovered_item:
            self._hovered_item = item
            self.viewport().update()
        if self._state and self._state[1] == self._state[0].current:
            self.zone_hovered.emit(zone)

    def _under(self, at: QPointF) -> tuple[int, int | None]:
        """The zone and the item at a pixel."""
        if not (self._state and self.area.contains(at)):
            return 0, None
        scene = self.scene_shown
        item = self._cloud("pool", scene.plane.pool).item_near(at)
        if scene.zone_of is None or scene.step.partition is None:
            return 0, item
        if item is not None:
            return int(scene.zone_of[item]), item
        ids = scene.step.partition.zones if scene.boxes else ()
        return next((id for id in ids if self._box(id).contains(at)), 0), None

    @property
    def _ratio(self) -> float:
        return self.devicePixelRatioF() * self.zoom  # type: ignore[no-any-return]

    def _focus(self) -> int:
        """The zone to outline: the hovered one, the selected one, or the one being fed."""
        assert self._state
        (frame, lane), step = self._state, self.scene_shown.step
        chosen = (self._hovered_zone, frame.view.zone) if lane == frame.current else ()
        ids = (*chosen, step.zone or 0)
        return next((id for id in ids if step.partition and step.partition.zone(id)), 0)

    def _place(self, item: int) -> QPointF:
        """An item's pixel, or for one out of sight the nearest on the edge."""
        at, area = self.pixel(*self.scene_shown.plane.pool[:, item]), self.area
        x, y = np.clip(at.toTuple(), area.topLeft().toTuple(), area.bottomRight().toTuple())
        return QPointF(x, y)

    def _box(self, zone: int) -> QRectF:
        left, right, bottom, top = self.scene_shown.boxes[zone]
        box = self.to_pixels.mapRect(QRectF(left, bottom, right - left, top - bottom))
        return box & self.area.adjusted(-9, -9, 9, 9)

    def _ring(self, painter: QPainter, item: int, radius: float, colour: str, width: float) -> None:
        painter.setPen(pen(colour, width))
        painter.drawEllipse(self._place(item), radius, radius)

    def _cloud(self, name: str, points: Floats) -> Cloud:
        plane = self.scene_shown.plane
        view = self.to_pixels, self.area, 3.0 if self.is_exporting else self._ratio
        if name not in self._clouds or self._clouds[name].key != (id(points), *view):
            crowd = plane.pool.shape[1] + plane.left_out.shape[1]
            self._clouds[name] = Cloud(points, *view, crowd)
        return self._clouds[name]

    def _draw_surface(self, painter: QPainter, scene: Scene) -> None:
        assert scene.surface
        table = self.theme.colours(Coding.CLASSES, len(scene.task.classes) * LEVELS, "area")
        rgba = table.astype(np.uint8).take(scene.surface.shade.codes, axis=0)
        strength = 1 if scene.surface.strength is None else scene.surface.strength
        rgba[..., 3] = rgba[..., 3] * (
            strength * (1 if scene.key.coding is Coding.CLASSES else 0.3)
        )
        image = QImage(rgba[::-1].tobytes(), GRID, GRID, QImage.Format.Format_RGBA8888)
        plane = scene.plane
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            self.to_pixels.mapRect(QRectF(*plane.low, *(plane.high - plane.low))),
            image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied),
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)

    def _draw_boxes(self, painter: QPainter, scene: Scene) -> None:
        partition, theme, shade = scene.step.partition, self.theme, scene.zone_shade
        if not (partition and scene.boxes):
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.is_exporting)
        boxes = {id: self._box(id) for id in partition.zones}
        for id, box in boxes.items() if shade else ():
            assert shade
            painter.fillRect(box, theme.colour(shade.coding, int(shade.codes[id]), "area"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen(faded(theme.accent, 0.45) if shade else theme.faint, 1))
        painter.drawRects(list(boxes.values()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _draw_dots(self, painter: QPainter, scene: Scene) -> None:
        plane, theme, coding = scene.plane, self.theme, scene.dots.coding
        partition, focus = scene.step.partition, self._focus()
        zones = max(partition.zones) if partition else 0
        size = LEVELS * max(len(scene.task.classes), zones // LEVELS + 1)
        colours = theme.colours(coding, size, "dot")
        # On a projection, the items outside the chosen zone take a second, paler set of colours.
        dimming = np.zeros(zones + 1, dtype=np.intp)
        if partition and focus and not scene.boxes and coding is not Coding.ERRORS:
            dimming += size
            dimming[partition.leaves(focus)] = 0
            colours = np.vstack([colours, colours * (1, 1, 1, _DIMMED)])

        def codes(items: Ints) -> Ints:
            own = scene.dots.codes.take(items)
            return own if scene.zone_of is None else own + dimming.take(scene.zone_of.take(items))

        if plane.left_out.size:
            ghost = theme.colours(Coding.PLAIN, 1, "dot") * (1, 1, 1, 0.35)
            self._cloud("left out", plane.left_out).draw(
                painter, np.zeros_like, ghost, self.is_exporting
            )
        self._cloud("pool", plane.pool).draw(
            painter, codes, colours, self.is_exporting, scene.standouts
        )

    def _draw_focus(self, painter: QPainter, scene: Scene) -> None:
        partition, focus, theme = scene.step.partition, self._focus(), self.theme
        if not (partition and (zone := partition.zone(focus))):
            return
        if scene.boxes:
            extent = self._box(focus)
            painter.setPen(pen(theme.accent, 2.5))
            painter.drawRect(extent.adjusted(1, 1, -1, -1))
        else:
            kept = self._outline
            if not kept or kept[0] is not zone.members or kept[1] is not scene.plane:
                kept = self._outline = zone.members, scene.plane, scene.plane.outline(zone.members)
            lines = [self.pixels(*line.T) for line in kept[2]]
            for line in lines:
                stroke(painter, line, pen(theme.accent, 1.8, dashed=True))
            extent = drawing.polygon(max(lines, key=len)).boundingRect() if lines else self.area
        if focus in scene.cut_lines:
            axis, value = scene.cut_lines[focus]
            span, at = extent if scene.boxes else self.area, self.pixel(value, value)
            painter.setPen(pen(theme.alarm, 2.5))
            if axis:
                painter.drawLine(QPointF(span.left(), at.y()), QPointF(span.right(), at.y()))
            else:
                painter.drawLine(QPointF(at.x(), span.top()), QPointF(at.x(), span.bottom()))
        name, extent = f"Zone {focus}", extent & self.area
        tag = QRectF(extent.left(), extent.top() - 17, drawing.text_width(name, bold=True) + 10, 17)
        tag.moveTop(max(tag.top(), self.area.top()))
        tag.moveRight(min(tag.right(), self.area.right()))
        if question := scene.step.question:
            ring = self._place(question.item)
            if tag.adjusted(-13, -13, 13, 13).contains(ring):  # It steps aside for the ring.
                has_room = ring.y() - 14 - tag.height() > self.area.top()
                tag.moveTop(ring.y() - 14 - tag.height() if has_room else ring.y() + 14)
        if not extent.isEmpty() and self.area.height() > 200:
            drawing.fill(painter, tag, faded(theme.accent, 0.92), 3)
            write(painter, tag, name, theme.on_accent, drawing.CENTRE, bold=True)
        painter.setBrush(Qt.BrushStyle.NoBrush)

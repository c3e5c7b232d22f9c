"""The map: zones, the pool, labelled items, the model's surface and the item being asked."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen, QTransform

from alcurio_gui.arrays import Columns, Floats
from alcurio_gui.presenters.cells import Box
from alcurio_gui.presenters.frame import Frame
from alcurio_gui.presenters.scene import Scene
from alcurio_gui.presenters.step import Stage
from alcurio_gui.sampling.picks import Best
from alcurio_gui.ui.plots import drawing, map_notes
from alcurio_gui.ui.plots.drawing import pen, stroke
from alcurio_gui.ui.plots.glide import Glide
from alcurio_gui.ui.plots.lasso import Lasso
from alcurio_gui.ui.plots.map_items import (
    DotPainter,
    Items,
    Lit,
    Viewport,
    draw_crosses,
    draw_markers,
    draw_surface,
)
from alcurio_gui.ui.plots.map_notes import Marks
from alcurio_gui.ui.plots.map_zones import Text, ZoneShapes, place_tag
from alcurio_gui.ui.plots.plot import Plot, round_numbers
from alcurio_gui.ui.theme import faded

_UNFOLD_MS, _CUT_MS = 700, 380
_MOST_GLIDING = 300_000  # items. More would move in jerks, so they jump.
_WIDE = 1.25  # Two maps wider than this, side by side, are stretched to fill their height.
_MANY = 30_000  # items. Gliding would slow the next step, so that step ends it.


class MapView(Plot):
    """One lane of a frame. Drag to pan, scroll to zoom, double-click to see it all."""

    picked = Signal(int, int, int)  # the lane; the zone or 0; the item or −1
    zone_hovered = Signal(int)
    lassoed = Signal(object, object)  # the scene, and a loop of shape (2, corners) in its units

    def __init__(self) -> None:
        self._state: tuple[Frame, int] | None = None
        super().__init__("Map")
        self._dots = DotPainter()
        self._shapes: ZoneShapes | None = None
        self._glide: Glide | None = None
        self.animation = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self.animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.animation.valueChanged.connect(self._glide_to)
        self._hovered_zone = 0
        self._hovered_item: int | None = None
        self._pointer: QPointF | None = None  # where it is, if it is over a zone and no item
        self._pressed_at = QPointF()
        self.lasso = Lasso(self)
        self.lasso.closed.connect(self._close_lasso)
        self.box.setMouseEnabled(True, True)

    @property
    def scene_shown(self) -> Scene:
        assert self._state
        return self._state[0].scenes[self._state[1]]

    @property
    def is_gliding(self) -> bool:
        return self._glide is not None

    def show_frame(self, frame: Frame, lane: int | None = None) -> None:
        old = self.scene_shown if self._state else None
        drawn = (self._points, self._zone_boxes, self.to_pixels) if old else None
        # Gliding would hold up a replay, and then its final picture.
        may_glide = not (frame.is_replaying or (self._state and self._state[0].is_replaying))
        self._state = frame, frame.current if lane is None else lane
        new = self.scene_shown
        self.refresh()
        if not old or _whole_range(old) != _whole_range(new):
            self.show_all()
        if old and drawn and old.points is not new.points:
            self._hovered_item = None
            self._stop_glide()
            if may_glide:
                self._start_glide(old, *drawn)
        elif old and old.step.labels != new.step.labels and new.points.shape[1] > _MANY:
            self._stop_glide()

    def show_all(self) -> None:
        self.show_range(*_whole_range(self.scene_shown))

    def hover_zone(self, zone: int) -> None:
        if zone != self._hovered_zone:
            self._hovered_zone = zone
            self.viewport().update()

    def refresh(self) -> None:
        if not self._state:
            return
        (frame, lane), scene = self._state, self.scene_shown
        is_alone = len(frame.scenes) == 1  # Otherwise they share one caption, which names the axes.
        if scene.is_unfolded:
            self.set_shape(None, 0)
        else:
            numbers = round_numbers(*_whole_range(scene)[1], most=9).values()
            aspect = scene.plane.aspect
            if len(frame.scenes) == 2 and not self.is_exporting and (aspect or 0) > _WIDE:
                aspect = None
            self.set_shape(aspect, max([26, *map(drawing.text_width, numbers)]) + 12)
        self.annotate(
            *(scene.plane.titles if is_alone and not scene.is_unfolded else ("", "")),
            map_notes.legend(frame, lane, self.theme, self.is_exporting),
            map_notes.caption(frame, lane, self.is_exporting) if is_alone else "",
        )

    def table(self) -> Columns:
        return self.scene_shown.table()

    def _start_glide(
        self, old: Scene, points: Floats, boxes: dict[int, Box], to_pixels: QTransform
    ) -> None:
        """Set off from the pixels at which the items were last drawn."""
        new = self.scene_shown
        is_seen = self.isVisible() and not self.is_exporting
        if not is_seen or old.task is not new.task or points.shape[1] > _MOST_GLIDING:
            return
        points = drawing.transformed(points[0], points[1], to_pixels * self.from_pixels).T.copy()
        self._glide = Glide(points, boxes, old, new)
        self.animation.setDuration(_CUT_MS if old.is_unfolded and new.is_unfolded else _UNFOLD_MS)
        self.animation.start()

    def _stop_glide(self) -> None:
        self._glide = None
        self.animation.stop()

    def _glide_to(self, share: float) -> None:
        if share >= 1 and self.animation.currentTime():
            self._glide = None
        elif self._glide:
            self._glide.move_to(share)
        self.viewport().update()

    @property
    def _points(self) -> Floats:
        return self._glide.points if self._glide else self.scene_shown.points

    @property
    def _zone_boxes(self) -> dict[int, Box]:
        glide = self._glide
        return glide.boxes if glide and not glide.fades_in else self.scene_shown.boxes

    @property
    def _viewport(self) -> Viewport:
        ratio = 3.0 if self.is_exporting else self.devicePixelRatioF() * self.zoom
        return Viewport(self.to_pixels, self.area, ratio, self.is_exporting)

    def zone_shapes(self) -> ZoneShapes | None:
        """The zones in pixels, if they are rectangles."""
        state = self.scene_shown, self._zone_boxes, self.to_pixels, self.area
        if not self.scene_shown.boxes:
            self._shapes = None
        elif not (self._shapes and self._shapes.is_for(*state)):
            self._shapes = ZoneShapes(*state)
        return self._shapes

    def draw(self, painter: QPainter) -> None:
        if not self._state:
            return
        scene, theme, glide, viewport = self.scene_shown, self.theme, self._glide, self._viewport
        shapes, marks = self.zone_shapes(), Marks.of(theme)
        arrived = glide.share**3 if glide and glide.fades_in else 1  # the opacity of all but items
        items = Items(scene, self._points, viewport, theme, self._lit())

        painter.setOpacity(arrived)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.is_exporting)
        draw_surface(painter, scene, viewport, theme)
        if shapes:
            shapes.fill(painter, scene, theme)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not scene.is_unfolded:
            self._dots.draw_left_out(painter, scene, viewport, marks.left_out)
        painter.setOpacity(1)
        self._dots.draw_pool(painter, items)

        painter.setOpacity(arrived)
        for line in scene.truth if self._state[0].view.truth else ():
            stroke(painter, self.pixels(*line.T), marks.truth)
        for line in scene.surface.boundary if scene.surface else ():
            drawing.dot_along(painter, self.pixels(*line.T), marks.model, self.area)
        if shapes:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.is_exporting)
            shapes.draw_borders(
                painter, theme, *((glide.new_cuts, glide.share) if glide else ((), 1))
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(1)
        draw_markers(painter, items)

        painter.setOpacity(arrived)
        self._draw_outlines(painter, shapes, marks)
        tags = self.tags()
        if shapes and arrived > 0.3:
            shapes.draw_text(painter, scene, theme, {id: tag.box for id, tag in tags.items()})
        for zone, tag in tags.items():
            is_chosen = zone == scene.step.zone
            drawing.fill(painter, tag.box, theme.accent if is_chosen else theme.text, 3)
            ink = theme.on_accent if is_chosen else theme.paper
            drawing.write(painter, tag.box, tag.text, ink, drawing.CENTRE, bold=True)
        draw_crosses(painter, items)  # last, so that no text hides an error
        painter.setOpacity(1)
        self._draw_pointers(painter, marks)
        self.lasso.draw(painter)

    def _lit(self) -> Lit | None:
        """The items that leave the pool or are listed, or else a zone that has no border."""
        assert self._state
        (frame, lane), scene = self._state, self.scene_shown
        if (leaving := frame.leaving) is not None and len(leaving) and lane == frame.current:
            return Lit(leaving, lambda items: np.isin(items, leaving), self.theme.text, 9)
        if (listing := frame.listing) and listing.lit is not None and lane == frame.current:
            return Lit(listing.items, listing.lit.take, self.theme.text, 9)
        zone = 0 if scene.boxes else self._picked_zone() or scene.step.zone or 0
        return Lit.of_zone(scene, zone, self.theme)

    def _close_lasso(self, loop: Floats) -> None:
        if self._state:
            self.lassoed.emit(self.scene_shown, loop)

    def _draw_outlines(self, painter: QPainter, shapes: ZoneShapes | None, marks: Marks) -> None:
        """Around the chosen, selected and hovered zones, and along the cut of one that was cut."""
        scene, theme = self.scene_shown, self.theme
        chosen, (hovered, selected) = scene.step.zone, self._users_zones()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for zone, line, inset in (
            (chosen, drawing.outline(faded(theme.accent, 0.3), 6), -3),
            (chosen, marks.chosen_zone, 1),
            (selected, pen(theme.paper, 3), 4.5 if selected == chosen else 0.5),
            (selected, marks.selected_zone, 4.5 if selected == chosen else 0.5),
            (hovered, drawing.outline(theme.text, 2), 0),
        ):
            if shapes and zone and not shapes.rects[zone].isEmpty():
                painter.setPen(line)
                painter.drawRect(shapes.rects[zone].adjusted(inset, inset, -inset, -inset))
        zone = hovered or selected or chosen or 0
        painter.setPen(pen(theme.accent if zone == chosen else theme.text, 4 if shapes else 2))
        if shapes and zone in shapes.lines and not self._glide:
            painter.drawLine(shapes.lines[zone])
        elif not shapes and zone in scene.cut_lines:
            (axis, value), area = scene.cut_lines[zone], self.area
            at = self.pixel(value, value)
            if axis:
                painter.drawLine(QPointF(area.left(), at.y()), QPointF(area.right(), at.y()))
            else:
                painter.drawLine(QPointF(at.x(), area.top()), QPointF(at.x(), area.bottom()))

    def tags(self) -> dict[int, Text]:
        """The bold names of the chosen zone and of the one that the user picked, by zone."""
        step, shapes = self.scene_shown.step, self.zone_shapes()
        picked = self._users_zones()[1] if shapes else self._picked_zone()
        wordings = {}
        if step.zone and (shapes or picked in (0, step.zone)):
            wordings[step.zone] = [f"Zone {step.zone}"]
            if step.stage in (Stage.CHOOSE, Stage.DRAW):
                wordings[step.zone] = [f"Next: zone {step.zone}", f"Next: {step.zone}"]
            elif step.cuts:
                wordings[step.zone] = [f"Zone {step.zone} is cut"]
        if picked:
            wordings.setdefault(picked, [f"Zone {picked}"])
        avoid, tags = [], {}
        if step.question:
            avoid.append(QRectF(-12, -12, 24, 24).translated(self._place(step.question.item)))
        for zone, texts in wordings.items():
            near = shapes.rects[zone] if shapes else self._heart(zone)
            if not near.isEmpty() and self.area.height() > 130:
                busy = [rule.box for rule in shapes.rules.values()] if shapes else [near]
                around = near.adjusted(-120, -20, 120, 20)
                busy = [box for box in busy if box.intersects(around)]
                tags[zone] = place_tag(texts, near, self.area, avoid + busy)
                avoid.append(tags[zone].box)
        return tags

    def _heart(self, zone: int) -> QRectF:
        """The pixels among which most of a zone's items lie on a projection."""
        partition = self.scene_shown.step.partition
        found = partition.zone(zone) if partition else None
        assert found
        sample = found.members[:: len(found.members) // 500 + 1]
        pixels = np.sort(self.pixels(*self._points[:, sample]), axis=0)
        low, high = pixels[len(pixels) // 20] - 6, pixels[-1 - len(pixels) // 20] + 6
        return QRectF(QPointF(*low), QPointF(*high)) & self.area

    def _draw_pointers(self, painter: QPainter, marks: Marks) -> None:
        """The item being asked, and what the user has selected or is hovering over."""
        assert self._state
        (frame, lane), scene, theme = self._state, self.scene_shown, self.theme
        step, hovered = scene.step, self._hovered_item
        if isinstance(step.question, Best) and step.stage in (Stage.CHOOSE, Stage.DRAW):
            for item, _ in step.question.runners_up:
                self._ring(painter, item, 6, marks.runner_up)
        if step.question and step.stage in (Stage.DRAW, Stage.ASK):
            self._ring(painter, step.question.item, 9, pen(theme.paper, 6))
            self._ring(painter, step.question.item, 9, marks.question)
            if step.is_asking:
                dot = QRectF(-3, -3, 6, 6).translated(self._place(step.question.item))
                drawing.fill(painter, dot, theme.accent, 3)
        for marked in (frame.item if lane == frame.current else None, hovered):
            if marked is not None:
                self._ring(painter, marked, 7.5, marks.selected_item)
        if hovered is not None:
            drawing.draw_card(painter, self._place(hovered), scene.about(hovered), self.area, theme)
        elif self._pointer and (lines := scene.about_zone(self._users_zones()[0])):
            rules = scene.rules_to(self._hovered_zone)
            drawing.draw_card(painter, self._pointer, lines + rules, self.area, theme)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        at = event.position() / self.zoom
        zone, item = (0, None) if event.buttons() else self._under(at)
        self._hover(zone, item, at if zone and item is None else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(0, None, None)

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

    def _hover(self, zone: int, item: int | None, pointer: QPointF | None) -> None:
        if (item, pointer) != (self._hovered_item, self._pointer):
            self._hovered_item, self._pointer = item, pointer
            self.viewport().update()
        if self._state and self._state[1] == self._state[0].current:
            self.zone_hovered.emit(zone)

    def _under(self, at: QPointF) -> tuple[int, int | None]:
        """The zone and the item at a pixel."""
        if not (self._state and self.area.contains(at)):
            return 0, None
        scene, shapes = self.scene_shown, self.zone_shapes()
        item = self._dots.item_near(at, scene, self._points, self._viewport)
        if item is not None and scene.zone_of is not None:
            return int(scene.zone_of[item]), item
        return shapes.zone_at(at) if shapes else 0, item

    def _users_zones(self) -> tuple[int, int]:
        """The hovered zone and the selected one, each 0 if this map has none."""
        assert self._state
        (frame, lane), partition = self._state, self.scene_shown.step.partition
        if not partition or lane != frame.current:
            return 0, 0
        hovered, selected = (
            zone if partition.zone(zone) else 0 for zone in (self._hovered_zone, frame.view.zone)
        )
        return hovered, selected

    def _picked_zone(self) -> int:
        hovered, selected = self._users_zones()
        return hovered or selected

    def _place(self, item: int) -> QPointF:
        """An item's pixel, or for one out of sight the nearest on the edge."""
        at, area = self.pixel(*self._points[:, item].tolist()), self.area
        x, y = np.clip(at.toTuple(), area.topLeft().toTuple(), area.bottomRight().toTuple())
        return QPointF(x, y)

    def _ring(self, painter: QPainter, item: int, radius: float, line: QPen) -> None:
        painter.setPen(line)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(self._place(item), radius, radius)


def _whole_range(scene: Scene) -> tuple[tuple[float, float], tuple[float, float]]:
    """The ends of the two axes when the map is not zoomed."""
    if scene.is_unfolded:
        return (0, 1), (0, 1)
    (left, bottom), (right, top) = scene.plane.low, scene.plane.high
    return (left, right), (bottom, top)

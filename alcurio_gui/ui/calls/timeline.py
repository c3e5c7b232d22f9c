"""A recording along time: its channels, its turns, and one class's probability."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import MIXED
from alcurio_gui.presenters.calls import Call
from alcurio_gui.speech.audio import Clip
from alcurio_gui.speech.overview import Overview
from alcurio_gui.speech.sets import SHORTEST
from alcurio_gui.ui.calls.lanes import (
    WIDE,
    ChannelLane,
    lanes_of,
    paint_columns,
    paint_tag,
    turn_by_column,
)
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.drawing import RIGHT, fill, pen, write
from alcurio_gui.ui.plots.time_view import GESTURES, SLIP, TimeView, clock
from alcurio_gui.ui.theme import faded
from alcurio_gui.ui.widgets.basics import described, plain_tip

_FIRST_SPAN = 30  # seconds
_STRIP = 26  # pixels for the probability
_LEAST, _LANE = 58, 34  # pixels for the rest, and for each channel
_BAR = 12  # pixels for the whole recording


class Timeline(TimeView):
    """Below the time axis, a bar shows the whole recording and moves the view."""

    turn_picked = Signal(str)
    boundary_moved = Signal(str, float, float)  # a turn's id, and its new start and end

    margins = 46, 2
    shortest = 2

    def __init__(self, listener: Listener, can_mend: bool) -> None:
        super().__init__("", listener)
        mending = ", and drag its ends to mend it" if can_mend else ""
        tip = f"{GESTURES} Click a turn's tag to go to it{mending}."
        described(self, "Timeline of the recording", tip)
        self.call: Call | None = None
        self.overview: Overview | None = None
        self.marked_channel = MIXED  # of the lane that was last clicked
        self._can_mend, self._wanted_span = can_mend, float(_FIRST_SPAN)
        # The boundary being dragged: its turn, which end of that it is, and the x of the press.
        self._dragged: tuple[int, int, float] | None = None
        self._is_panning = False

    @property
    def area(self) -> QRectF:
        return super().area.adjusted(0, 0, 0, -_BAR)

    @property
    def bar(self) -> QRectF:
        return QRectF(self.area.left(), self.height() - _BAR, self.area.width(), _BAR)

    @property
    def lanes(self) -> list[ChannelLane]:
        assert self.call
        area = self.area.adjusted(0, _STRIP + 4 if self.call.opinion else 0, 0, 0)
        return lanes_of(self.call.channels, self._used, self.call.current.channel, area)

    def show_call(self, call: Call, label: int) -> None:
        """`label` is the class whose probability is drawn. A new turn is brought into view."""
        before, self.call, self._label = self.call, call, label
        turn, self._dragged, self._used = call.current, None, {each.channel for each in call.turns}
        self.setMinimumHeight(_LEAST + _LANE * min(call.channels, 4))
        self._spans = np.array([(each.start, each.end) for each in call.turns])
        self._channels = np.array([each.channel for each in call.turns])
        self._labels = np.array([each.label for each in call.turns])
        self._probabilities = call.probabilities(label)
        # Where turns share a pixel, the likeliest shows.
        self._order = np.argsort(np.nan_to_num(self._probabilities, nan=-1), kind="stable")
        is_other_call = not before or (before.path, before.duration) != (call.path, call.duration)
        if is_other_call or (before and before.current.id != turn.id):
            self.mark, self.length = None, call.duration
            if is_other_call or turn.start < self.first or turn.end > self.first + self.span:
                span = min(max(self._wanted_span, 1.5 * (turn.end - turn.start)), self.length)
                self.look((turn.start + turn.end - span) / 2, span)
        self.redraw()

    def zoom(self, factor: float, about: float) -> None:
        super().zoom(factor, about)
        self._wanted_span = self.span if self.span < self.length else math.inf

    def playing_at(self) -> float | None:
        return self.listener.cursor_along(self.call.path) if self.call else None

    def play(self, start: float, end: float | None) -> None:
        if self.call:
            self.listener.play_recording(Clip(self.call.path, start, end))

    def paint_still(self, painter: QPainter) -> None:
        if not (call := self.call):
            return
        theme, area = self.theme, self.area
        columns = max(round(area.width() * self.devicePixelRatioF()), 1)
        edges = np.linspace(self.first, self.first + self.span, columns + 1)
        left, right = map(self.x_of, self._spans[call.turns.index(call.current)])
        self._paint_bar(painter, columns)
        if call.opinion:
            strip = QRectF(area.left(), 0, area.width(), _STRIP)
            painter.fillRect(strip, faded(theme.faint, 0.12))
            self._paint_probabilities(painter, strip, edges)
            for text, y in ("P = 1", -3), ("0", _STRIP - 15):
                write(painter, QRectF(0, y, area.left() - 6, 18), text, theme.muted, RIGHT, 0.85)
        for lane in self.lanes:
            title = QRectF(0, lane.wave.top(), area.left() - 6, lane.wave.height())
            write(painter, title, lane.title, theme.muted, RIGHT)
        painter.setClipRect(area.adjusted(-1, 0, 1, 0))
        for lane in self.lanes:
            if call.current.channel in (lane.channel, MIXED):
                box = QRectF(left, lane.wave.top(), right - left, lane.wave.height())
                painter.fillRect(box, faded(theme.accent, 0.1))
            self._paint_lane(painter, lane, edges)
            if lane.channel == call.current.channel:
                painter.setPen(pen(theme.accent, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                box = QRectF(left, lane.tags.top(), right - left, lane.tags.height())
                painter.drawRoundedRect(box, 4, 4)
        painter.setClipping(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if not self.call or event.button() != Qt.MouseButton.LeftButton:
            return
        if at.y() > self.area.bottom():
            self._is_panning = True
            self.mouseMoveEvent(event)
        elif end := self._end_at(at):
            self._dragged = *end, at.x()
        elif (turn := self._turn_at(at)) is not None:
            self.turn_picked.emit(self.call.turns[turn].id)
        else:
            lane = next((each for each in self.lanes if at.y() < each.tags.bottom()), self.lanes[0])
            self.marked_channel = lane.channel if MIXED not in self._channels else MIXED
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._is_panning:
            share = (at.x() - self.bar.left()) / self.bar.width()
            self.look(share * self.length - self.span / 2, self.span)
        elif self._dragged:
            self._drag(*self._dragged, at.x())
        elif event.buttons():
            super().mouseMoveEvent(event)
        elif self.call and self._end_at(at):
            self.setCursor(Qt.CursorShape.SplitHCursor)
        elif self.call and (self._turn_at(at) is not None or at.y() > self.area.bottom()):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.setCursor(Qt.CursorShape.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged, self._is_panning = self._dragged, None, False
        if dragged and self.call:
            turn, (start, end) = self.call.turns[dragged[0]], self._spans[dragged[0]]
            if (start, end) == (turn.start, turn.end):
                self.turn_picked.emit(turn.id)
            else:
                self.boundary_moved.emit(turn.id, start, end)
        super().mouseReleaseEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.call:
            turn = self._turn_at(QPointF(event.pos()))
            if turn is not None:
                QToolTip.showText(event.globalPos(), plain_tip(self.words_on(turn)), self)
                return True
        return super().event(event)

    def words_on(self, number: int) -> str:
        """All that is known of a turn, a line for each thing."""
        assert self.call
        turn, share = self.call.turns[number], self._probabilities[number]
        lines = [f"{clock(turn.start)}, for {turn.end - turn.start:.1f} s"]
        if turn.is_answered:
            changed = ", before its sound changed" if turn.is_on_old_sound else ""
            lines.append(f"Answered “{turn.said}”{changed}")
        elif turn.said:
            lines.append(f"Predicted “{turn.said}”")
        if np.isfinite(share) and not turn.is_answered:
            lines.append(f"P({self.call.classes[self._label]}) = {share:.2f}")
        return "\n".join([*lines, f"“{turn.transcript}”"] if turn.transcript else lines)

    def _paint_lane(self, painter: QPainter, lane: ChannelLane, edges: Floats) -> None:
        assert self.call
        theme, call = self.theme, self.call
        colours = [QColor(c) for c in (theme.faint, theme.muted, *theme.classes)]
        own = self._order[np.isin(self._channels[self._order], (lane.channel, MIXED))]
        turns = turn_by_column(self._spans, own, edges)
        codes = self._codes(turns)
        if lane.wave.height() and self.overview and self.overview.path == call.path:
            heights = self.overview.heights(lane.channel, edges) ** 0.6
            paint_columns(painter, lane.wave.adjusted(0, 1, 0, -2), heights, codes, colours, True)
        if not lane.tags.height():
            return
        x = lane.tags.left() + (self._spans - self.first) * lane.tags.width() / self.span
        is_here, is_wide = self._channels == lane.channel, x[:, 1] - x[:, 0] >= WIDE
        is_thin = np.append(is_here & ~is_wide, False)[turns]
        paint_columns(painter, lane.tags, np.where(is_thin, 0.6, np.nan), codes, colours, True)
        x = x.clip(lane.tags.left() - 4, lane.tags.right() + 4)
        here = np.flatnonzero(is_here)
        gaps = np.append(x[here[1:], 0], lane.tags.right())[: len(here)] - x[here, 1]
        is_seen = (is_wide & (x[:, 1] > x[:, 0]))[here]
        for k, gap in zip(here[is_seen], gaps[is_seen], strict=True):
            box = QRectF(x[k, 0], lane.tags.top(), x[k, 1] - x[k, 0], lane.tags.height())
            paint_tag(painter, box, gap, call.turns[k], theme)

    def _codes(self, turns: Ints) -> Ints:
        """For each column: 0 outside any turn, 1 in one of no class, and from 2 on its class."""
        labels = self._labels[turns]
        hues = np.where(labels < 0, 1, 2 + labels % len(self.theme.classes))
        return np.where(turns < 0, 0, hues)

    def _paint_probabilities(self, painter: QPainter, box: QRectF, edges: Floats) -> None:
        turns = turn_by_column(self._spans, self._order, edges)
        heights = np.append(self._probabilities, np.nan)[turns]
        colour = faded(self.theme.of_class(self._label), 0.7)
        paint_columns(painter, box, heights, np.zeros_like(turns), [colour])

    def _paint_bar(self, painter: QPainter, columns: int) -> None:
        bar, theme = self.bar, self.theme
        fill(painter, bar, faded(theme.faint, 0.2), 3)
        self._paint_probabilities(painter, bar, np.linspace(0, self.length, columns + 1))
        width = max(bar.width() * self.span / self.length, 6)
        left = min(bar.left() + bar.width() * self.first / self.length, bar.right() - width)
        painter.setPen(pen(theme.muted))
        painter.setBrush(faded(theme.muted, 0.12))
        painter.drawRoundedRect(QRectF(left, bar.top() + 0.5, width, bar.height() - 1), 3, 3)
        write(painter, QRectF(0, bar.top(), bar.left() - 6, _BAR), "All", theme.muted, RIGHT, 0.85)

    def _tagged_at(self, at: QPointF) -> Ints:
        """The turns whose tags are in the row of a point."""
        rows = (each for each in self.lanes if each.tags.top() <= at.y() < each.tags.bottom())
        return np.flatnonzero(np.isin(self._channels, [lane.channel for lane in rows]))

    def _turn_at(self, at: QPointF) -> int | None:
        turns, (before, after) = self._tagged_at(at), map(self.time_at, (at.x() - 2, at.x() + 2))
        turns = turns[(self._spans[turns, 0] <= after) & (self._spans[turns, 1] >= before)]
        return int(turns[-1]) if len(turns) else None

    def _end_at(self, at: QPointF) -> tuple[int, int] | None:
        """The turn that has an end at a point, and 0 for its start or 1 for its end."""
        turns = self._tagged_at(at)
        x = self.area.left() + (self._spans[turns] - self.first) * self.area.width() / self.span
        # Where two turns meet, the pointer takes the end of the one that it is in.
        gaps = np.abs(x + np.array([0.5, -0.5]) - at.x())
        gaps[x[:, 1] - x[:, 0] < WIDE] = np.inf
        if not (self._can_mend and len(turns)) or gaps.min() > SLIP + 1:
            return None
        turn, end = divmod(int(gaps.argmin()), 2)
        return int(turns[turn]), end

    def _drag(self, number: int, end: int, pressed: float, x: float) -> None:
        """A boundary stops short of its turn's other one, and at its neighbour's."""
        assert self.call
        turn = self.call.turns[number]
        others = self._spans[self._channels == turn.channel]
        if end:
            low, high = turn.start + 2 * SHORTEST, others[:, 0][others[:, 0] >= turn.end]
            high = high.min(initial=self.length)
        else:
            low, high = others[:, 1][others[:, 1] <= turn.start].max(initial=0), turn.end
            high -= 2 * SHORTEST
        old = (turn.start, turn.end)[end]
        if abs(x - pressed) > SLIP or self._spans[number, end] != old:
            self._spans[number, end] = min(max(self.time_at(x), low), high)
            self.redraw()

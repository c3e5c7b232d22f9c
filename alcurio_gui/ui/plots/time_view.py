"""A picture of sound along time, which plays where it is clicked or dragged over."""

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPixmap, QWheelEvent

from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.plots.drawing import CENTRE, LINE_HEIGHT, write
from alcurio_gui.ui.plots.plot import round_numbers
from alcurio_gui.ui.plots.sketch import Picture
from alcurio_gui.ui.theme import faded

GESTURES = (
    "Click to play from there, and drag to play a part. "
    "Scroll to zoom; scroll sideways or with Shift to move along."
)
SLIP = 4  # pixels that a click may move without being a drag

_NOTCH = 120  # of a mouse wheel
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 21_600, 86_400)


class TimeView(Picture):
    """Of `length` seconds, it shows `span` from `first` on.

    A subclass paints what stays still, says where the playback is, and plays.
    """

    moved = Signal(float, float)  # `first` and `span`
    marked = Signal()

    margins = 42, 2  # pixels to the left and right of the time axis
    shortest = 0.05  # seconds in view

    def __init__(self, name: str, listener: Listener) -> None:
        super().__init__(name)
        self.listener = listener
        self.length, self.first, self.span = 1.0, 0.0, 1.0
        self.mark: tuple[float, float] | None = None  # the ends of a drag; of a click, the same
        self.cursor_time: float | None = None
        self._pressed: float | None = None  # the time at which a drag began
        self._drawn: tuple[object, QPixmap] | None = None
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._follow)
        listener.started.connect(self._timer.start)

    @property
    def area(self) -> QRectF:
        """Where sound is drawn. The time axis is just below it."""
        return QRectF(self.rect()).adjusted(self.margins[0], 0, -self.margins[1], -LINE_HEIGHT)

    def paint_still(self, painter: QPainter) -> None:
        raise NotImplementedError

    def playing_at(self) -> float | None:
        raise NotImplementedError

    def play(self, start: float, end: float | None) -> None:
        raise NotImplementedError

    def x_of(self, seconds: float) -> float:
        area = self.area
        return area.left() + area.width() * (seconds - self.first) / self.span

    def time_at(self, x: float) -> float:
        area = self.area
        return min(max(self.first + self.span * (x - area.left()) / area.width(), 0), self.length)

    def look(self, first: float, span: float) -> None:
        """Show a stretch, or the nearest one that there is."""
        span = min(max(span, self.shortest), self.length)
        first = min(max(first, 0), self.length - span)
        if (first, span) != (self.first, self.span):
            self.first, self.span = first, span
            self.redraw()
            self.moved.emit(first, span)

    def zoom(self, factor: float, about: float) -> None:
        """Magnify, with one time staying where it is."""
        span = min(max(self.span / factor, self.shortest), self.length)
        self.look(about - (about - self.first) * span / self.span, span)

    def redraw(self) -> None:
        self._drawn = None
        self.update()

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        ratio, theme, area = self.devicePixelRatioF(), self.theme, self.area
        state = self.size(), theme, ratio
        if not (self._drawn and self._drawn[0] == state):
            picture = QPixmap(self.size() * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(QColor(theme.paper))
            with QPainter(picture) as still:
                still.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.paint_still(still)
                self._paint_axis(still)
            self._drawn = state, picture
        painter.drawPixmap(0, 0, self._drawn[1])
        painter.setClipRect(area)
        if self.mark:
            left, right = map(self.x_of, self.mark)
            painter.fillRect(QRectF(left, 0, right - left, area.bottom()), faded(theme.text, 0.1))
            for x in {left, right}:
                painter.fillRect(QRectF(round(x), 0, 1, area.bottom()), QColor(theme.muted))
        if self.cursor_time is not None:
            line = QRectF(self.x_of(self.cursor_time) - 1, 0, 2, area.bottom())
            painter.fillRect(line, QColor(theme.text))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.hint:
            self._pressed = at = self.time_at(event.position().x())
            self._set_mark(at, at)
            self.play(at, None)  # At once: a drag will play its own part when it ends.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, pressed = event.position().x(), self._pressed
        if pressed is not None and abs(x - self.x_of(pressed)) > SLIP:
            self.listener.stop()
            self._set_mark(*sorted((pressed, self.time_at(x))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and self.mark and self.mark[0] < self.mark[1]:
            self.play(*self.mark)
        self._pressed = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, up = event.angleDelta().x(), event.angleDelta().y()
        if abs(across) > abs(up) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.look(self.first - (across or up) / _NOTCH * self.span / 10, self.span)
        else:
            self.zoom(1.25 ** (up / _NOTCH), self.time_at(event.position().x()))

    def _set_mark(self, start: float, end: float) -> None:
        self.mark = start, end
        self.update()
        self.marked.emit()

    def _follow(self) -> None:
        old, new = self.cursor_time, self.playing_at()
        self.cursor_time = new
        if new is None:
            self._timer.stop()
        elif old is not None and old <= self.first + self.span < new < old + 1:
            self.look(new, self.span)  # The view turns over like a page.
        for seconds in (old, new):
            if seconds is not None and self.first <= seconds <= self.first + self.span:
                self.update(round(self.x_of(seconds)) - 2, 0, 5, self.height())

    def _paint_axis(self, painter: QPainter) -> None:
        area, last = self.area, self.first + self.span
        most = max(int(area.width()) // 75, 1)
        if self.length < 60:
            ticks = {t: f"{text} s" for t, text in round_numbers(self.first, last, most).items()}
        else:
            step = next((s for s in _CLOCK_STEPS if self.span / s <= most), _CLOCK_STEPS[-1])
            ticks = {
                t: clock(t) for t in range(int(self.first) // step * step, int(last) + 1, step)
            }
        for seconds, text in ticks.items():
            if area.left() <= (x := self.x_of(seconds)) < self.width() - 22:
                box = QRectF(x - 40, area.bottom() + 1, 80, LINE_HEIGHT)
                write(painter, box, text if seconds else "0", self.theme.muted, CENTRE)


def clock(seconds: float) -> str:
    """A time as 1:05, or as 2:01:05."""
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )

"""Where the parts of a timeline lie, and how each is painted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.data.dataset import MIXED, UNLABELLED
from alcurio_gui.presenters.calls import Turn
from alcurio_gui.ui.plots.drawing import LINE_HEIGHT, pen, text_width, write
from alcurio_gui.ui.plots.markers import marker
from alcurio_gui.ui.theme import Theme, faded

WIDE = 10  # pixels from which a turn is drawn as a tag, and not as a mere stroke
_MOST_CHANNELS = 4
_SMALL = 0.85


class ChannelLane(NamedTuple):
    """One channel's waveform, with its turns' tags below it. Either may have no height."""

    channel: int
    title: str
    wave: QRectF
    tags: QRectF


def lanes_of(channels: int, used: set[int], current: int, area: QRectF) -> list[ChannelLane]:
    """`used` are the channels that have turns, and `current` is one that must be shown.

    Turns of all channels together have a lane of their own, which comes last.
    """
    waves = sorted(sorted(range(channels), key=lambda k: k != current)[:_MOST_CHANNELS])
    tagged = ([] if used == {MIXED} else waves) + ([MIXED] if MIXED in used else [])
    titles = {1: [""], 2: ["Left", "Right"]}.get(channels, [str(k + 1) for k in waves])
    height = max((area.height() - len(tagged) * (LINE_HEIGHT + 3)) / len(waves), 0)
    lanes, top = [], area.top()
    for channel, title in zip([*waves, MIXED], [*titles, ""], strict=True):
        wave = QRectF(area.left(), top, area.width(), 0 if channel == MIXED else height)
        tags = QRectF(area.left(), wave.bottom(), area.width(), LINE_HEIGHT)
        if channel not in tagged:
            tags.setHeight(0)
        lanes.append(ChannelLane(channel, title, wave, tags))
        top = tags.bottom() + (3 if channel in tagged else 0)
    return lanes


def turn_by_column(spans: Floats, order: Ints, edges: Floats) -> Ints:
    """For each column between some evenly spaced times, the turn in it, or −1.

    `spans` is (turns, 2). Of the turns in `order`, a later one covers an earlier one.
    """
    count, places = len(edges) - 1, (spans[order] - edges[0]) / (edges[1] - edges[0])
    first, last = np.floor(places[:, 0]).clip(0, count), np.ceil(places[:, 1]).clip(0, count)
    widths = (last - first).astype(np.intp)
    columns = np.arange(widths.sum()) + np.repeat(first.astype(np.intp) - widths.cumsum(), widths)
    ranks = np.full(count, -1)
    np.maximum.at(ranks, columns + np.repeat(widths, widths), np.arange(len(order)).repeat(widths))
    return np.asarray(np.append(order, -1)[ranks])


def paint_columns(
    painter: QPainter,
    box: QRectF,
    heights: Floats,
    codes: Ints,
    colours: Sequence[QColor],
    centred: bool = False,
) -> None:
    """A bar for each column of pixels, with a height from 0 to 1, or NaN for none."""
    rows = max(round(box.height() * painter.device().devicePixelRatioF()), 1)
    levels = np.abs(np.linspace(1, -1 if centred else 0, rows, dtype=np.float32))[:, None]
    inside = levels <= np.maximum(heights, 1.01 / max(rows - 1, 1)).astype(np.float32)
    pixels = inside * (codes + 1).astype(np.uint8)
    image = QImage(pixels.data, len(heights), rows, len(heights), QImage.Format.Format_Indexed8)
    image.setColorTable([0, *(colour.rgba() for colour in colours)])
    painter.drawImage(box, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def colour_of(turn: Turn, theme: Theme) -> str:
    return theme.muted if turn.label == UNLABELLED else theme.of_class(turn.label)


def paint_tag(painter: QPainter, box: QRectF, gap: float, turn: Turn, theme: Theme) -> None:
    """An answer's tag is filled and bears its marker. A prediction's is only outlined.

    Its words go into the `gap` before the next tag if there is more room there.
    """
    colour, is_predicted = colour_of(turn, theme), bool(turn.said and not turn.is_answered)
    painter.setPen(pen(faded(colour, 0.8)) if is_predicted else Qt.PenStyle.NoPen)
    painter.setBrush(faded(colour, 0.3 if turn.is_answered else 0.04 if is_predicted else 0.13))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    beside = QRectF(box.right() + 5, box.top(), gap - 12, box.height())
    box = box.adjusted(5, 0, -3, 0)
    if turn.is_answered and turn.label != UNLABELLED and box.width() > 8:
        marker(painter, QPointF(box.left() + 4, box.center().y()), turn.label, theme, 9)
        box.adjust(13, 0, 0, 0)
    said = f"{turn.said}?" if is_predicted or turn.is_on_old_sound else turn.said
    width = text_width(said, _SMALL, turn.is_answered) if said else 0
    if width > box.width():
        box = beside
    if said and width <= box.width():
        write(painter, box, said, theme.text, scale=_SMALL, bold=turn.is_answered)
        box.adjust(width + 5, 0, 0, 0)
    box = max(box, beside, key=QRectF.width) if box.left() < beside.left() else box
    if turn.transcript and box.width() > 28:
        # In steps, so that the shortened text can be kept while the view moves.
        box.setWidth(box.width() // 4 * 4)
        write(painter, box, turn.transcript, theme.muted if said else theme.text, scale=_SMALL)

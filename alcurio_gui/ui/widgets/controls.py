"""A control for any declared setting."""

from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QSlider,
    QStyle,
    QStyleOptionSlider,
    QToolTip,
    QWidget,
)

from alcurio_gui.errors import AlcurioError
from alcurio_gui.settings import Setting
from alcurio_gui.ui.widgets.basics import (
    Picker,
    allow,
    button,
    check_box,
    described,
    label,
    plain_tip,
)
from alcurio_gui.ui.widgets.focus import release
from alcurio_gui.ui.widgets.layouts import column, empty, row

_TICKS = 100  # the steps of a slider
_FIELD_WIDTH = 126
_PLAIN_NAMES = {
    "α": "Exploration α",
    "σ": "Smoothing σ",
    "Margin": "Margin of doubt",
    "Label −1": "A label of −1 means",
}


class Slider(QSlider):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        described(self, name, tip)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the track brings the handle there, where Qt would move it by one page."""
        self.initStyleOption(option := QStyleOptionSlider())
        handle = self.style().subControlRect(
            QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, self
        )
        x = round(event.position().x())
        if event.button() == Qt.MouseButton.LeftButton and not handle.left() <= x <= handle.right():
            along, span = x - handle.width() // 2, self.width() - handle.width()
            self.setSliderPosition(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, span)
            )
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not change a setting.


class Control(QWidget):
    """A check box, a list, a text or a slider with its number, as the declaration calls for."""

    changed = Signal(dict)

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting
        self._value = self._number = setting.default
        self.slider: Slider | None = None
        self.editor: QCheckBox | Picker | QLineEdit
        self.chips = {}  # a small button for each word, such as auto, that may replace a number
        name, tip = setting.label, setting.help
        described(self, name, tip)
        self.title = label(_PLAIN_NAMES.get(name, name))
        if setting.kind is bool:
            self.editor = check_box(name, "")
            self.editor.clicked.connect(self._report)
            self.setLayout(row(self.editor))
        elif setting.kind is str and setting.words:
            self.editor = Picker(name, "")
            self.editor.setFixedWidth(_FIELD_WIDTH)
            self.editor.picked.connect(self._report)
            self.setLayout(row(self.title, None, self.editor))
        else:
            numeric = setting.kind in (int, float)
            self.editor = QLineEdit()
            self.editor.setObjectName("value" if numeric else "")
            self.editor.editingFinished.connect(self._typed)
            for word in setting.words:
                self.chips[word] = button(word, "", self._chip_clicked, "chip")
                self.chips[word].setCheckable(True)
            self.setLayout(layout := column(spacing=0))
            layout.addLayout(row(self.title, None, *self.chips.values(), self.editor, spacing=2))
            self.editor.setFixedWidth(56 if numeric else _FIELD_WIDTH)
            if numeric:
                self.editor.setAlignment(Qt.AlignmentFlag.AlignRight)
            if numeric and 0 < setting.span[1] - setting.span[0] < 1e6:
                self.slider = Slider(name, "")
                self.slider.setRange(0, _TICKS)
                self.slider.actionTriggered.connect(self._slid)
                layout.addWidget(self.slider)
        self.editor.setAccessibleName(name)
        self.show_value(setting.default)

    def show_value(self, value: Any, number: float | None = None) -> None:
        """`number` is what a word such as auto comes to."""
        self._value = value
        if isinstance(self.editor, QCheckBox):
            self.editor.setChecked(value)
        elif isinstance(self.editor, Picker):
            self.editor.offer({word: word.replace("_", " ") for word in self.setting.words}, value)
        else:
            self._number = value if number is None else number
            # Setting the same text again would undo a selection that is about to be typed over.
            if not self.editor.isModified() and self.editor.text() != self._text():
                self.editor.setText(self._text())
            for word, chip in self.chips.items():
                chip.setChecked(value == word)
            slider, at = self.slider, self._number
            if not slider or slider.isSliderDown() or isinstance(at, str):
                return
            # A key press may move the handle less than it takes to change a whole number.
            if self.setting.along(slider.value() / _TICKS) != at:
                slider.setValue(round(self.setting.share(at) * _TICKS))

    def _text(self) -> str:
        if isinstance(self._number, tuple):
            return "; ".join(self._number)
        if isinstance(self._number, float):
            return f"{self._number:.3g}" if self._value in self.chips else f"{self._number:g}"
        return "" if self._number in self.chips else str(self._number)

    def _slid(self) -> None:
        assert self.slider
        self._report(self.setting.along(self.slider.sliderPosition() / _TICKS))

    def _chip_clicked(self) -> None:
        word = self.sender().text()  # type: ignore[attr-defined]
        number = self.setting.default if isinstance(self._number, str) else self._number
        self._report(number if word == self._value else word)
        self.show_value(self._value, self._number)

    def _typed(self) -> None:
        assert isinstance(self.editor, QLineEdit)
        text, was_modified = self.editor.text().strip(), self.editor.isModified()
        self.editor.setModified(False)
        release(self.editor)
        if not was_modified:
            return
        if self.setting.kind is tuple:
            self._report(tuple(filter(None, map(str.strip, text.split(";")))))
        else:
            self._report(text.replace(",", ".") if self.setting.kind is float else text)

    def _report(self, value: object) -> None:
        try:
            value = self.setting.read(value)
        except AlcurioError as error:
            QToolTip.showText(
                self.mapToGlobal(self.rect().bottomLeft()), plain_tip(str(error)), self
            )
            self.show_value(self._value, self._number)
            return
        if value != self._value:
            self.show_value(value)
            self.changed.emit({self.setting.name: value})


class Form(QWidget):
    """Controls for some settings, one under another."""

    changed = Signal(dict)

    def __init__(self, settings: Iterable[Setting] = ()) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self.setLayout(column(spacing=9))
        self.offer(settings)

    def offer(self, settings: Iterable[Setting]) -> None:
        """Show these settings' controls, keeping those that are already there."""
        settings = list(settings)
        if settings == [control.setting for control in self.controls.values()]:
            return
        layout = self.layout()
        assert layout
        empty(layout)
        self.controls = {setting.name: Control(setting) for setting in settings}
        for control in self.controls.values():
            control.changed.connect(self.changed)
            layout.addWidget(control)

    def show_values(
        self,
        values: Mapping[str, Any],
        why_not: Mapping[str, str] | None = None,
        numbers: Mapping[str, float | None] | None = None,
    ) -> None:
        """By each setting's name: its value, any reason to disable it, and what auto comes to."""
        for name, control in self.controls.items():
            control.show_value(values.get(name, control.setting.default), (numbers or {}).get(name))
            allow(control, (why_not or {}).get(name, ""))

"""Large text that shrinks when it is too long to fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from alcurio_gui.ui.theme import TEXT_PX

_SMALLEST = 10  # pixels


class FittedText(QLabel):
    """Plain text in the largest type at which all of it fits."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._largest = TEXT_PX

    def set_largest(self, pixels: int) -> None:
        self._largest = pixels
        self._fit()

    def setText(self, text: str) -> None:
        super().setText(text)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        font = self.font()
        for size in range(self._largest, _SMALLEST - 1, -1):
            font.setPixelSize(size)
            needs = QFontMetrics(font).boundingRect(
                self.rect(), Qt.TextFlag.TextWordWrap, self.text()
            )
            if needs.height() <= self.height():
                break
        if (sheet := f"font-size: {font.pixelSize()}px;") != self.styleSheet():
            self.setStyleSheet(sheet)

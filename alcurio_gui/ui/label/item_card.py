"""The item to be given a class or a rating, or the pair to be compared."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QSizePolicy, QSlider, QStackedWidget

from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.presenters.cards import Card
from alcurio_gui.presenters.label_page import Page
from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.answering import AnswerBar, keys_for
from alcurio_gui.ui.label.sound_view import SoundView
from alcurio_gui.ui.label.values_view import ValuesView
from alcurio_gui.ui.listener import Listener
from alcurio_gui.ui.theme import font
from alcurio_gui.ui.widgets.basics import allow, button, described, label
from alcurio_gui.ui.widgets.layouts import column, holding, row, scrolling

_SIDES = {"A": "Left", "B": "Right"}  # and the keys that play them


class ItemCard(QFrame):
    def __init__(self, listener: Listener, buttons: Mapping[str, QPushButton]) -> None:
        """`buttons` carry out the workspace's actions."""
        super().__init__()
        self.setObjectName("card")
        self._back, self._listener = buttons["cancel"], listener
        self._card: Card | None = None
        self.prompt, self.detail = label(), label(style="muted")
        self.prompt.setFont(font(1.25, bold=True))
        self.sounds, self.values = [SoundView(listener) for _ in _SIDES], ValuesView()
        self.players = [self._player(side, name) for side, name in enumerate(_SIDES)]
        self._panes = [
            holding(column(row(None, player, None), view, spacing=2))
            for player, view in zip(self.players, self.sounds, strict=True)
        ]
        self.sounds[0].moved.connect(self.sounds[1].look)
        self.sounds[1].moved.connect(self.sounds[0].look)
        self.volume = QSlider(Qt.Orientation.Horizontal)
        self.volume.setRange(0, 20)
        self.volume.setValue(20)
        self.volume.setMaximumWidth(80)
        described(self.volume, "Volume", "How loud Alcurio plays, up to the recording's own level.")
        self.volume.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.volume.valueChanged.connect(self._set_volume)
        buttons["loop"].setCheckable(True)
        playing = (buttons[name] for name in ("replay", "slower", "play_around", "loop"))
        volume = label("Volume ", "muted"), self.volume
        self._playing = holding(row(*playing, None, *volume, spacing=2))
        self._playing.setMinimumWidth(1)  # In a narrow window its buttons give way.
        self._heard = holding(row(*self._panes, spacing=20))
        self._views = QStackedWidget()
        self._views.addWidget(self._heard)
        self._views.addWidget(self.values)
        self.transcripts = [label(wrap=True) for _ in _SIDES]
        for text in self.transcripts:
            text.setFont(font(1.15))
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._words = scrolling(holding(row(*self.transcripts, spacing=20)))
        self._words.setFixedHeight(2 * self.transcripts[0].fontMetrics().lineSpacing() + 4)
        for text in (self.prompt, self.detail, *self.transcripts):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.note = QLineEdit(placeholderText="N   Add a note")
        described(self.note, "Note", ACTIONS["write_note"].hint)
        self.answers = AnswerBar(listener, height=40)
        heading = row(column(self.prompt, self.detail, spacing=2), self._back, buttons["undo"])
        heading.setStretch(0, 1)
        tools = row(self.note, *self.answers.passes, spacing=4)
        views = column(self._views, self._playing, spacing=2)
        layout = column(heading, views, self._words, self.answers, tools, spacing=8, margins=14)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_page(self, page: Page, is_new: bool, has_audio: bool) -> None:
        card = self._card = page.card
        self._back.setVisible(not card.is_query if card else page.is_paused)
        self._views.setCurrentWidget(self._heard if card and card.sounds else self.values)
        self._playing.setVisible(has_audio)
        self._words.setVisible(bool(card and any(side.transcript for side in card.sides)))
        why_not = "" if card else "There is no item to answer for."
        allow(self.note, why_not)
        self.answers.offer(page.question.options, why_not)
        self._show_scale(page)
        if not card:
            self._show_no_card(page)
            return
        self._show_words(card, page, has_audio)
        self._show_sides(card)
        if is_new:
            self.note.setText(card.earlier.note if card.earlier else "")

    def _show_no_card(self, page: Page) -> None:
        then = "Send this file back" if page.is_handed_out else "Export the results"
        heading, hint = "Nothing left to ask", f"{then}, or review some answers."
        if page.problem:
            heading, hint = "The run cannot go on", str(page.problem)
        elif page.is_paused:
            heading, hint = "Paused", "Your answers are saved. Esc goes on with the next question."
        self.prompt.setText(heading)
        self.detail.clear()
        self.values.hint = hint
        self.values.update()

    def _show_scale(self, page: Page) -> None:
        """Unsure keeps one key through all the questions of a listen."""
        asked = [page.question, *(each for each in page.others if each.key in page.together)]
        scales = [each for each in asked if isinstance(each, Ratings)]
        ends = page.question.ends if isinstance(page.question, Ratings) else ()
        self.answers.show_ends(ends, keep_room=bool(scales))
        self.answers.free_zero(any("0" in keys_for(each.options) for each in scales))

    def _show_words(self, card: Card, page: Page, has_audio: bool) -> None:
        prompt, detail = page.question.prompt, card.rule
        if card.earlier:
            why = " The model doubts it." if page.is_reviewing else ""
            why = " Its sound has changed since." if card.is_on_old_sound else why
            prompt = f"You said “{card.earlier_words}”.{why}"
            detail = "Answer again to confirm or change it."
            if page.is_reviewing and not card.is_on_old_sound:
                detail = "The other answers point elsewhere. Confirm or change this one."
        self.prompt.setWordWrap(bool(page.settling))  # Every vote must be in sight.
        if page.settling:
            _, prompt, detail = page.settling
        self.prompt.setText(prompt)
        hidden = "Names and the model's opinion are hidden, so that they cannot sway you."
        self.detail.setText(
            card.revealed or (card.no_sound if has_audio else "") or detail or hidden
        )

    def _show_sides(self, card: Card) -> None:
        is_pair = len(card.sides) > 1
        for widget in (*self.players, self._panes[1], self.transcripts[1]):
            widget.setVisible(is_pair)
        for k, side in enumerate(card.sides):
            self.sounds[k].show_sound(side.sound, card.scale, side.no_sound)
            self.transcripts[k].setText(side.transcript and f"“{side.transcript}”")
            allow(self.players[k], side.no_sound)
        self.values.hint = ""
        self.values.show_values(*(side.values for side in card.sides))

    def _player(self, side: int, name: str) -> QPushButton:
        key, arrow = _SIDES[name], "←→"[side]
        tip = f"Play {name} alone ({key})."
        made = button(f"{arrow}   Hear {name}", tip, partial(self._play, side), "quiet")
        made.setAccessibleName(f"Hear {name}")
        made.setFont(font(1.1, bold=True))
        QShortcut(QKeySequence(key), made, autoRepeat=False).activated.connect(made.click)
        return made

    def _set_volume(self, steps: int) -> None:
        self._listener.set_volume(steps / self.volume.maximum())

    def _play(self, side: int) -> None:
        if self._card and (sound := self._card.sides[side].sound):
            self._listener.play_only(sound)

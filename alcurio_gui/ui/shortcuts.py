"""The sheet that lists every key."""

from itertools import groupby

from PySide6.QtGui import QKeySequence

from alcurio_gui.ui.actions import ACTIONS
from alcurio_gui.ui.classroom.window import KEYS
from alcurio_gui.ui.plots import key_pointer

_ANSWER_KEYS = {
    "1 to 9": "Give that class. Of a pair, 1 is A, 2 is about the same, and 3 is B.",
    "0 to 9, P": "On a scale, give that rating. P is 10.",
    "Q, W, E": "On a scale, give −1, −2 or −3.",
    "?": "Unsure, where 0 is a rating.",
    "Left, Right": "Of a pair, hear A alone or B alone.",
}
_LIST_KEYS = {
    "Up, Down": "Pick the row above or below",
    "Space, Enter": "Hear a ranked item, or change a column's role",
    "Delete": "Remove a run or a strategy",
}


def shortcuts() -> str:
    """Every key, as Markdown."""
    native = QKeySequence.SequenceFormat.NativeText
    groups = {
        menu: {
            QKeySequence(a.key).toString(native): f"{a.title.rstrip('…')}. {a.tip}"
            for a in actions
            if a.key
        }
        for menu, actions in groupby(ACTIONS.values(), lambda action: action.menu)
    }
    groups["Answer"] = _ANSWER_KEYS | groups["Answer"]
    groups["In a lesson or a presentation"] = KEYS
    groups["In a plot that Tab has reached"] = key_pointer.KEYS
    groups["In a list that Tab has reached"] = _LIST_KEYS
    groups["While painting"] = {"1 to 4": "Choose the class", "Ctrl+Z": "Take back a stroke"}
    lines = ["# Shortcuts"]
    for heading, keys in groups.items():
        lines += ["", f"## {heading}", "", "| Key | Does |", "|---|---|"]
        lines += (f"| **{key}** | {does} |" for key, does in keys.items())
    return "\n".join(lines)

"""How to turn probabilities into predictions, and which rows to write."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from alcurio_gui.labelling.predictions import Rule
from alcurio_gui.ui.widgets.basics import Picker, allow, button, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, row


class RuleDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, classes: Sequence[str], has_files: bool
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.rule = Rule()
        self.rows = Picker("Rows", "A row for each item, or its items summed up for each file.", 22)
        self.rows.offer({"item": "each item", "recording": "each recording"}, "item")
        allow(self.rows, "This data names no recordings." * (not has_files))
        self.flag = Picker("Predict", Rule.declared()["flag"].help, 22)
        flags = {name: f"{name}, by the numbers below" for name in classes}
        self.flag.offer({"": "the most probable class", **flags}, "")
        self.form = Form(Rule.declared()[name] for name in ("threshold", "top"))
        cancel = button("Cancel", "Write nothing.", self.reject, "quiet")
        save = button("Save as…", "Choose the file to write.", self.accept, "primary")
        pickers = (row(label(p.accessibleName()), None, p) for p in (self.rows, self.flag))
        self.setLayout(column(*pickers, 6, self.form, 10, row(None, cancel, save), margins=18))
        save.setDefault(True)
        self.setMinimumWidth(380)
        self.flag.picked.connect(self._pick_flag)
        self.form.changed.connect(self._change)
        self._change({})

    @property
    def options(self) -> dict[str, Any]:
        """For `Project.export`."""
        rule = self.rule.settings() if self.rule.flag else {}
        return {"per_recording": self.rows.currentData() == "recording", **rule}

    def _pick_flag(self, flag: str) -> None:
        self._change({"flag": flag})

    def _change(self, values: dict[str, Any]) -> None:
        self.rule = rule = self.rule.but(**values)
        unused = "Choose a class to predict by it." * (not rule.flag)
        counted = "A number of items is flagged instead." * bool(rule.top)
        self.form.show_values(rule.settings(), {"threshold": unused or counted, "top": unused})

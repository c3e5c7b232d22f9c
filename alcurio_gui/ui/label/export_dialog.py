"""How to turn probabilities into predictions, and which rows to write in which format."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QDialog, QWidget

from alcurio_gui.labelling.predictions import Rule
from alcurio_gui.project.annotation_formats import FORMATS
from alcurio_gui.ui.widgets.basics import Picker, allow, button, label
from alcurio_gui.ui.widgets.controls import Form
from alcurio_gui.ui.widgets.layouts import column, holding, row

_NO_FILES = "This data names no recordings."
_BY_DEFAULT = (
    "A rare class can be predicted where it is not the most probable, so that it is not "
    "overlooked. If the classes are about equally common, the most probable wins. The column "
    "“rule” says what was done."
)


class RuleDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, classes: Sequence[str], has_files: bool
    ) -> None:
        """Without `classes`, as for ratings, there is only the format to choose."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.rule = Rule()
        self._has_files = has_files
        self.format = Picker("Write", "One table, or annotation files in a folder.", 22)
        self.format.offer({"": "one table", **FORMATS}, "")
        allow(self.format, "" if has_files else _NO_FILES)
        self.rows = Picker("Rows", "A row for each item, or its items summed up for each file.", 22)
        self.rows.offer({"item": "each item", "recording": "each recording"}, "item")
        self.flag = Picker("Predict", Rule.declared()["flag"].help, 22)
        flags = {name: f"{name}, by the numbers below" for name in classes}
        self.flag.offer({"": "allowing for rare classes", **flags}, "")
        self.form = Form(Rule.declared()[name] for name in ("threshold", "top"))
        self.about = label(_BY_DEFAULT, "muted", wrap=True)
        cancel = button("Cancel", "Write nothing.", self.reject, "quiet")
        save = button("Save as…", "Choose where to write.", self.accept, "primary")
        writing, *pickers = (
            row(label(picker.accessibleName()), None, picker)
            for picker in (self.format, self.rows, self.flag)
        )
        rule = holding(column(*pickers, self.about, 6, self.form))
        self.setLayout(column(writing, rule, 10, row(None, cancel, save), margins=18))
        rule.setVisible(bool(classes))
        save.setDefault(True)
        self.setMinimumWidth(380)
        self.flag.picked.connect(self._pick_flag)
        self.form.changed.connect(self._change)
        self.format.picked.connect(self._pick_format)
        self._pick_format("")
        self._change({})

    @property
    def options(self) -> dict[str, Any]:
        """For `Project.export`."""
        rule = self.rule.settings() if self.rule.flag else {}
        if format := self.format.currentData():
            return {"format": format, **rule}
        return {"per_recording": self.rows.currentData() == "recording", **rule}

    def _pick_format(self, format: str) -> None:
        why_not = "Annotation files hold each item." if format else ""
        allow(self.rows, why_not if self._has_files else _NO_FILES)

    def _pick_flag(self, flag: str) -> None:
        self._change({"flag": flag})

    def _change(self, values: dict[str, Any]) -> None:
        self.rule = rule = self.rule.but(**values)
        self.about.setVisible(not rule.flag)
        self.form.setVisible(bool(rule.flag))
        counted = "A number of items is flagged instead." if rule.top else ""
        self.form.show_values(rule.settings(), {"threshold": counted})

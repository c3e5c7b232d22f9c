"""Where a data set comes from, and how to read it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.data.toys import Toy
from alcurio_gui.errors import AlcurioError
from alcurio_gui.settings import Settings, setting, split_spec

# Told what is being done, how much is done and how much there is. It raises to cancel the work.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Source(Settings):
    """Everything needed to read the same data set again."""

    data: str = setting("toy", "toy, demo, or a table.")

    def read(self, progress: Progress | None = None) -> Dataset:
        if self.data.partition(":")[0] == "toy":
            return Toy.from_settings(split_spec(self.data)[1], "toy").dataset()
        if self.data == "demo":
            from alcurio_gui.data.demo import demo

            return demo()
        if not Path(self.data).is_file():
            raise AlcurioError(f"{self.data}: no such file or folder.")
        from alcurio_gui.data.tables import read_table

        return read_table(Path(self.data))

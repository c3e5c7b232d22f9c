import io
import sys
import threading

import pytest

from alcurio_gui import interrupts


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.changed = threading.Condition()

    def isatty(self):
        return True

    def write(self, text):
        with self.changed:
            self.changed.notify()
            return super().write(text)

    def shows(self, text):
        with self.changed:
            return self.changed.wait_for(lambda: text in self.getvalue(), 20)


def test_a_bar_names_steps_with_and_without_a_count_and_ends_with_the_work(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(interrupts, "_QUIET", 0)
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt), interrupts.progress_bar() as progress:  # noqa: PT012
        progress("Reading calls.csv", 0, 0)
        assert terminal.shows("Reading calls.csv… 00:0")
        progress("Measuring", 3, 12)
        assert terminal.shows("3/12")
        raise KeyboardInterrupt
    assert threading.active_count() == threads
    assert terminal.getvalue().endswith(" \r")  # The line is cleared.

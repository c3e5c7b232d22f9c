"""The process that `window` starts. It opens the window, or draws a picture to a file."""

import os
import pickle
import sys

from alcurio_gui.learn.estimator import Estimator
from alcurio_gui.learn.models import add_model
from alcurio_gui.presenters.controller import Controller
from alcurio_gui.presenters.figure import Figure
from alcurio_gui.sampling.catalogue import add_strategy, strategies
from alcurio_gui.ui.app import open_window, snapshot

_PICTURE = Figure(plot="both", width=180, height=150, dpi=110, theme="light")


def main() -> None:
    dataset, bookmark, path = pickle.load(sys.stdin.buffer)
    if path:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        snapshot(Controller(dataset, bookmark).frame(), _PICTURE, path)
        return
    for _, policy in bookmark.setup.policies:  # The window's lists then offer the user's own.
        if policy.strategy.name not in strategies():
            add_strategy(type(policy.strategy))
        if isinstance(policy.model, Estimator) and policy.model.edition:
            add_model(policy.model.typed, policy.model.prototype)
    open_window(bookmark, dataset, None, is_plain=False)


if __name__ == "__main__":
    main()

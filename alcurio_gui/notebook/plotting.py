"""Learning curves on matplotlib's axes."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from alcurio_gui.arrays import Floats, Ints
from alcurio_gui.errors import AlcurioError
from alcurio_gui.sampling.measures import MEASURES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DASHES = ("solid", "dashed", "dashdot", "dotted")  # They tell the lines apart in greyscale.


class Line(NamedTuple):
    name: str
    labels: Ints
    scores: Floats
    band: tuple[Floats, Floats] | None = None


def plot_lines(lines: Iterable[Line], measure: str, ax: "Axes | None") -> "Axes":
    """Draw in the axes' own colours, on new axes unless some are given."""
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError as error:
            raise AlcurioError("Plotting needs matplotlib: pip install matplotlib") from error
        ax = pyplot.subplots()[1]
    for line, dashes in zip(lines, itertools.cycle(_DASHES)):
        name = line.name.replace("$", r"\$")  # or it would be read as a formula
        (drawn,) = ax.plot(line.labels, line.scores, label=name, linestyle=dashes)
        if line.band:
            ax.fill_between(line.labels, *line.band, color=drawn.get_color(), alpha=0.15, lw=0)
    ax.set(xlabel="labels", ylabel=MEASURES[measure])
    ax.legend(frameon=False)
    return ax

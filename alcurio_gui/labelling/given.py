"""The labels and ratings that came with the data, as the data grows."""

from collections.abc import Iterable

import numpy as np

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.errors import AlcurioError
from alcurio_gui.labelling.annotations import Edit
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.kinds.ratings import Ratings
from alcurio_gui.labelling.question import Question


def staying_blind(
    questions: Iterable[Question], dataset: Dataset, new: Dataset | None = None
) -> list[Edit]:
    """The edits that keep the data's labels back when `new` items join, or else unlabelled ones.

    By default they are kept back only while every item has one.
    """
    return [
        Edit(each.key, "blind", True)
        for each in questions
        if isinstance(each, Classes | Ratings) and "blind" not in each.parts
        if each.is_blind(dataset) and not (new and each.is_blind(new))
    ]


def check_ratings(questions: Iterable[Question], dataset: Dataset, new: Dataset) -> None:
    """Refuse new items whose ratings would count as answers, but are not on the scale."""
    for each in questions:
        if isinstance(each, Ratings) and not each.is_blind(dataset) and (own := each.in_data(new)):
            low, high = each.scale
            if len(off := np.flatnonzero((own.values < low) | (own.values > high))):
                raise AlcurioError(
                    f"{new.name} gives {new.ids[off[0]]} the {each.name} {own.values[off[0]]:g}, "
                    f"but the project's scale runs {each.span}. Convert those ratings, or leave "
                    f"them out with --role {each.name}=ignore. Nothing was added."
                )

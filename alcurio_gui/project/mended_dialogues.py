"""The dialogue variables of turns that have been mended, and of the turns around them."""

from collections.abc import Container, Mapping

import numpy as np
import polars as pl

from alcurio_gui.data.dataset import Dataset
from alcurio_gui.project.mends import Mend
from alcurio_gui.readers.dialogue import dialogue_variables


def update_dialogue_variables(
    dataset: Dataset, read: Dataset, mends: Mapping[str, Mend], joined: Container[str]
) -> None:
    """Work them out anew, in place, for each dialogue that has a mend.

    `dataset` starts with the items of `read`, and still has the variables that those were read
    with. A turn in `joined` has become part of another. Any other retired turn was still spoken.
    """
    dialogues, transcripts = dataset.dialogues, dataset.transcripts
    if dialogues is None or transcripts is None or not (dataset.audio and read.audio):
        return
    mended = {dialogues[dataset.rows[id]] for id in mends} - {""}
    named = enumerate(zip(dataset.ids, dialogues, strict=True))
    rows = np.array([row for row, (id, d) in named if d in mended and id not in joined], np.intp)
    sources = [read.rows[id if id in read.rows else mends[id].source] for id in dataset.ids[rows]]
    columns = {name: column for column, name in enumerate(dataset.feature_names)}

    def as_read(name: str) -> pl.Series:
        values = dataset.features[sources, columns[name]] if name in columns else 0.0 * rows
        return pl.Series(values, dtype=pl.Float64)

    texts = {"dialogue": dialogues, "transcript": transcripts, "speaker": dataset.speakers}
    turns = pl.DataFrame(
        pl.Series(name, cells[rows].tolist(), pl.String).replace("", None)
        for name, cells in texts.items()
        if cells is not None
    ).with_columns(
        channel=dataset.audio.channels[rows],
        rank=as_read("turn_rank"),
        then=as_read("elapsed_time"),
    )
    # Where the turns were read in the order of their times, those decide. Elsewhere their ranks do.
    steps = pl.col("then").sort_by("rank").diff()
    is_timed = ((steps >= 0).all() & (steps > 0).any()).over("dialogue")
    turns = turns.with_columns(
        start=pl.col("then") + pl.Series(dataset.audio.starts[rows] - read.audio.starts[sources]),
        turn=pl.when(is_timed).then(0).otherwise("rank"),
    )
    for variable in dialogue_variables(turns):
        if variable.name in columns:
            dataset.features[rows, columns[variable.name]] = variable.to_numpy()

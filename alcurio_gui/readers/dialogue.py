"""What a turn's place and words in its dialogue say (Bondu & Lemaire, §4.2)."""

import re
from difflib import SequenceMatcher

import polars as pl

from alcurio_gui.readers.table import Table

_WORDING = ("word_count", "full_repetition", "partial_repetition", "reformulation")


def wording(turn: list[str], previous: list[str]) -> tuple[float, float, float, float]:
    """A turn's length, and how it takes up the same speaker's previous turn.

    A full repetition has the same words. A partial one is the share of the turn in the longest
    phrase that both have. Reformulation is the share of it that reuses words outside that phrase.
    """
    if not turn or turn == previous:
        return len(turn), bool(turn), 0, 0
    start, _, size = SequenceMatcher(None, turn, previous, autojunk=False).find_longest_match()
    if size < min(2, len(turn), len(previous)):
        size = 0  # One shared word is no phrase.
    reused = sum(word in previous for word in turn[:start] + turn[start + size :])
    return len(turn), 0, size / len(turn), reused / len(turn)


def dialogue_variables(frame: pl.DataFrame) -> pl.DataFrame:
    """The variables of each row, null outside a dialogue. `frame` has the columns of a `Table`.

    None looks ahead, so each is known as soon as its turn has been spoken.
    """
    is_timed = "start" in frame and frame["start"].n_unique() > 1
    order = [column for column in ("turn", "start") if column in frame]
    turns = frame.with_row_index().filter(pl.col("dialogue").is_not_null())
    turns = turns.sort("dialogue", *order, maintain_order=True, nulls_last=True)
    spoken_texts = turns["transcript"].fill_null("").str.normalize("NFC")
    words = [re.findall(r"\w+(?:['’]\w+)*", text.casefold()) for text in spoken_texts]
    voice = [column for column in ("dialogue", "speaker", "channel") if column in frame]
    before = turns[voice].with_row_index().select(pl.col("index").shift().over(voice)).to_series()
    rows = [wording(w, [] if b is None else words[b]) for w, b in zip(words, before, strict=True)]
    said = pl.DataFrame(rows, dict.fromkeys(_WORDING, pl.Float64), orient="row")

    variables = {"turn_rank": pl.int_range(1, pl.len() + 1).over("dialogue").cast(pl.Float64)}
    lengths = [c for c in ("duration", "feature:duration") if c in frame]
    if is_timed:
        variables["elapsed_time"] = pl.col("start") - pl.col("start").min().over("dialogue")
    elif lengths:
        spoken = pl.col(lengths[0]).fill_null(0).cum_sum().shift(fill_value=0)
        variables["elapsed_time"] = spoken.over("dialogue")
    variables |= {n: pl.when(pl.col("transcript").is_not_null()).then(said[n]) for n in _WORDING}
    found = turns.select("index", **variables)
    every_row = frame.with_row_index().select("index")
    return every_row.join(found, "index", "left", maintain_order="left").drop("index")


def add_dialogue_variables(table: Table) -> None:
    """Add those that it lacks as features, where the table has dialogues and transcripts."""
    if "dialogue" in table and "transcript" in table:
        variables = dialogue_variables(table.frame).rename(lambda name: f"feature:{name}")
        if new := [column for column in variables if column.name not in table]:
            table.put(*new)
            table.note(f"added {len(new)} dialogue variables to the features.")

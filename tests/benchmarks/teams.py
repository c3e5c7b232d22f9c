"""Consensus against a majority vote, and its cost: `python -m tests.benchmarks.teams`."""

import time
from statistics import fmean

import numpy as np
import polars as pl

import alcurio_gui as alcurio
from alcurio_gui.labelling.annotations import Annotation, How
from alcurio_gui.labelling.answers import Answers
from alcurio_gui.labelling.kinds.classes import Classes
from alcurio_gui.labelling.kinds.ratings import Ratings
from tests.problems import REAL_DATA

EMOTIONS = list("ADFHNS")
TEAMS = 40


def combined(question, votes):
    """`votes` are rows of item, annotator and value."""
    answers = Answers(question)
    answers.add(
        *(
            Annotation(question.key, (str(item),), value, How.ASKED, str(who), id=f"{k:07}")
            for k, (item, who, value) in enumerate(votes)
        )
    )
    return answers


def listeners():
    """Each CREMA-D clip's votes on the voice alone, as numbers of emotions."""
    table = pl.read_csv(
        REAL_DATA / "crema-d" / "processedResults" / "tabulatedVotes.csv", null_values="NA"
    )
    counts = table.filter(table[:, 0] < 200_000)[EMOTIONS].to_numpy()
    return [np.repeat(np.arange(6), row) for row in counts]


def team_on_crema(clips, size, people, careless, rng):
    """The accuracy of the majority and of the consensus, against the listeners who were not drawn.

    Each annotator gives one real listener's vote. The first guesses on the share `careless`.
    """
    drawn, truth = [], []
    for clip in rng.permutation(len(clips)):
        votes = rng.permutation(clips[clip])
        rest = np.bincount(votes[people:], minlength=6)
        if rest.sum() >= 3 and (rest == rest.max()).sum() == 1:
            drawn.append(votes[:people])
            truth.append(rest.argmax())
        if len(drawn) == size:
            break
    said = np.array(drawn)
    said[:, 0] = np.where(rng.random(size) < careless, rng.integers(0, 6, size), said[:, 0])
    counts = (said[:, :, None] == np.arange(6)).sum(axis=1)
    majority = (counts + rng.random(counts.shape) / 2).argmax(axis=1)  # Ties fall at random.
    rows = [
        (k, who, EMOTIONS[said[k, who]]) for k in range(size) for who in rng.permutation(people)
    ]
    consensus = [EMOTIONS.index(each.value) for each in combined(Classes("x"), rows).final]
    return np.mean(majority == truth), np.mean(np.array(consensus) == truth)


def classes():
    clips = listeners()
    print("| Annotators | The careless one guesses on | Clips | Majority | Consensus | Gain |")
    cases = [(3, 1, 50), (3, 1, 500), (3, 0.5, 500), (3, 0, 500), (5, 1, 500), (5, 0, 500)]
    for people, careless, size in cases:
        rngs = map(np.random.default_rng, range(TEAMS))
        scores = 100 * np.array([team_on_crema(clips, size, people, careless, r) for r in rngs])
        gains = scores[:, 1] - scores[:, 0]
        gain = f"{gains.mean():+.1f} ± {gains.std(ddof=1) / TEAMS**0.5:.1f}"
        majority, consensus = scores.mean(axis=0)
        print(f"| {people} | {careless:.0%} | {size} | {majority:.1f} | {consensus:.1f} | {gain} |")


def ratings():
    """Two of each WHiSER clip's real raters, against the mean of its others."""
    data = alcurio.load(REAL_DATA / "whiser" / "labels_detailed.csv")
    print("| Dimension | Correlation of the mean | Of the consensus |")
    for name in ("arousal", "valence", "dominance"):
        votes = data.ratings[name].votes
        frame = pl.DataFrame(
            {"item": votes.items, "who": votes.raters.tolist(), "value": votes.values}
        ).sample(fraction=1, shuffle=True, seed=0)
        is_used = pl.int_range(pl.len()).over("item") < 2
        used, rest = frame.filter(is_used), frame.filter(~is_used)
        answers = combined(Ratings(name, {"scale": [1, 7]}), used.rows())
        means = dict(used.group_by("item").agg(pl.col("value").mean()).rows())
        truth = dict(rest.group_by("item").agg(pl.col("value").mean()).rows())
        rows = [(truth[k], means[k], answers.get((str(k),)).value) for k in truth]
        _, plain, weighed = np.corrcoef(np.array(rows).T)[0]
        print(f"| {name} | {plain:.3f} | {weighed:.3f} |")


def cost():
    print("| Shared items, with three votes each | An answer to a new item | To a shared one |")
    for size in (300, 3_000):
        said = np.random.default_rng(0).choice(EMOTIONS, (size, 3))
        answers = combined(Classes("x"), [(*at, str(each)) for at, each in np.ndenumerate(said)])
        times = []
        for first in (size, 0):
            spent = []
            for item in range(first, first + 10):
                start = time.process_time()
                answers.add(Annotation("classes:x", (str(item),), "A", How.ASKED, "new", id="9"))
                spent.append(time.process_time() - start)
            times.append(f"{1_000 * fmean(spent):.2f} ms")
        print(f"| {size:,} | {' | '.join(times)} |")


if __name__ == "__main__":
    classes()
    ratings()
    cost()

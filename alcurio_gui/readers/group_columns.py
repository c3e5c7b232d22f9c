"""Columns without a role of their own that still say which items belong together."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from alcurio_gui.arrays import Texts
from alcurio_gui.data.dataset import UNLABELLED, Dataset
from alcurio_gui.data.groups import shared
from alcurio_gui.readers.names import NUMBER_WORDS, PEOPLE, by_name, words
from alcurio_gui.readers.recodings import MOST_CODES, is_fixed_by, needed_evidence

_PERSON = re.compile(rf"(?:{PEOPLE})(?: ?(?:{NUMBER_WORDS}))?")
_ORIGIN = re.compile(
    r"(?:(?:source|original|parent) )?(?:recording|video|meeting|interview|(?P<weak>session))"
    rf"(?: ?(?:{NUMBER_WORDS}))?|(?:source|original|parent) (?:file|audio)(?: ?name)?"
    r"|(?:call|conv|conversation|dialog|dialogue|interaction|episode|podcast|youtube|yt|rec|file"
    rf"|audio|wav) ?(?:{NUMBER_WORDS})"
)
_FRACTION = re.compile(r"-?\d*[.,]\d+(?:e.*)?")
_FEWEST_GROUPS = 8
_MOST_COLUMNS, _MOST_ROWS = 30, 20_000  # that are searched for groups under other names


def person_column(dataset: Dataset, rules: Sequence[str]) -> str:
    """The header of a column such as patient_id, or "". Two values are more likely yes and no."""
    named = (header for header in _free(dataset, rules) if _PERSON.fullmatch(words(header)))
    return next((header for header in named if _are_groups(dataset.details[header], 3)), "")


def origin_column(dataset: Dataset, rules: Sequence[str]) -> str:
    """The header of a column that says what the items were cut from, as video_id does, or ""."""
    for header in _free(dataset, rules):
        named = _ORIGIN.fullmatch(words(header))
        # Where speakers are known, a session is as a rule each one's first, second and so on.
        is_origin = named and not (named["weak"] and dataset.speakers is not None)
        if is_origin and _are_groups(dataset.details[header], 2):
            return header
    return ""


def answered_as_one(dataset: Dataset, rules: Sequence[str]) -> str:
    """The header of a column of any name whose many groups each have a single answer, or "".

    Such are the patients in a table of diagnoses. A model would only have to know them again.
    """
    headers = list(islice(_free(dataset, rules), _MOST_COLUMNS))
    targets = [np.where(x.codes == UNLABELLED, np.nan, x.codes) for x in dataset.labels.values()]
    targets += [rating.values for rating in dataset.ratings.values()]
    targets = [each[:_MOST_ROWS] for each in targets]
    needed, found = needed_evidence(_MOST_COLUMNS), {}
    for header in headers if targets else ():
        cells = dataset.details[header][:_MOST_ROWS]
        example = max(cells[:20], key=len)
        if _FRACTION.fullmatch(example):
            continue
        groups = np.where(cells == "", np.nan, shared(cells))
        known = [(groups[rows], x[rows]) for x in targets if (rows := ~np.isnan(groups + x)).any()]
        # Fewer groups are more likely finer classes, and numbers may be another target's codes.
        fewest = _FEWEST_GROUPS
        if example.lstrip("-").isdecimal():
            fewest = MOST_CODES + 1
            if any(is_fixed_by(codes, answers, needed) for codes, answers in known):
                continue
        for codes, answers in known:
            count, kinds = len(np.unique(codes)), len(np.unique(answers))
            are_many = max(fewest, 3 * kinds) <= count <= 0.75 * len(codes)
            if are_many and is_fixed_by(answers, codes, needed, exactly=True):
                found[header] = count
    return min(found, key=found.__getitem__, default="")


def _free(dataset: Dataset, rules: Sequence[str]) -> Iterator[str]:
    """The headers of the ignored columns, but for those that the user wants ignored."""
    return (header for header in dataset.details if not by_name(header, rules).chosen)


def _are_groups(cells: Texts, fewest: int) -> bool:
    return fewest <= len(set(cells) - {""}) < int(np.count_nonzero(cells != ""))

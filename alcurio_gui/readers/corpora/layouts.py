"""Corpora's own table layouts, put into columns that any table could have."""

from dataclasses import replace

import polars as pl

from alcurio_gui.errors import AlcurioError
from alcurio_gui.readers.cells import texts
from alcurio_gui.readers.formats import label_studio
from alcurio_gui.readers.formats.sheet import Sheet

_CREMA_VOTES = {
    "A": "anger",
    "D": "disgust",
    "F": "fear",
    "H": "happiness",
    "N": "neutral",
    "S": "sadness",
}
_MSP_CLASSES = {
    "A": "angry", "C": "contempt", "D": "disgust", "F": "fear", "H": "happy",
    "N": "neutral", "O": "other", "S": "sad", "U": "surprise", "X": None,
}  # fmt: skip
_MSP_COLUMNS = {
    "emoclass": "emotion",
    "emoact": "arousal",
    "emoval": "valence",
    "emodom": "dominance",
}
_MSP_ANSWER = (
    r"^(?<rater>[^;]+); *(?<emotion>[^;-]*).*; *A: *(?<arousal>[^;]*); *V: *(?<valence>[^;]*);"
    r" *D: *(?<dominance>[^;]*)"
)
_MSP_SCALE = (1.0, 7.0)


def in_plain_columns(sheet: Sheet) -> Sheet:
    """The sheet itself, unless it is Label Studio's, CREMA-D's votes or MSP-Podcast's labels."""
    headers = {header.lower(): header for header in sheet.frame.columns[:40]}
    if headers.keys() >= {"filename", "emovote", "meanemoresp"}:
        return _crema_votes(sheet, headers)
    if headers.keys() >= {"filename", "emodetail"}:
        return _msp_detailed(sheet, headers["emodetail"])
    if headers.keys() >= {"emoclass", "emoact", "emoval"}:
        return _msp_consensus(sheet, headers)
    if label_studio.is_export(sheet.frame.columns):
        return label_studio.in_plain_columns(sheet)
    return sheet


def _crema_votes(sheet: Sheet, headers: dict[str, str]) -> Sheet:
    # The row id starts with 1 for votes on the voice, 2 on the face and 3 on both.
    voice = texts(sheet.frame[:, 0]).str.contains(r"^1\d{5}$")
    if voice.any():
        sheet = sheet.only(voice)
    votes = texts(sheet.frame[headers["emovote"]]).replace_strict(_CREMA_VOTES, default=None)
    note = (
        f"{sheet.name}: only the votes on the voice alone are used, for their winner and mean "
        f"intensity. {votes.null_count():,} tied votes are left unlabelled."
    )
    columns = {
        "id": sheet.frame[headers["filename"]],
        "voted_emotion": votes,
        "rating:intensity": sheet.frame[headers["meanemoresp"]],
    }
    return replace(sheet, frame=pl.DataFrame(columns), notes=[*sheet.notes, note], scale=(0, 100))


def _msp_detailed(sheet: Sheet, header: str) -> Sheet:
    answers = texts(sheet.frame[header]).str.extract_groups(_MSP_ANSWER).struct.unnest()
    if len(bad := answers["rater"].is_null().arg_true()):
        form = "RATER; EMOTION; OTHERS; A:4; V:4; D:4;"
        raise AlcurioError(f'{sheet.place(bad[0])}: {header} is not of the form "{form}".')
    answers = answers.with_columns(pl.col("emotion").str.to_lowercase())
    return replace(sheet, frame=sheet.frame.drop(header).hstack(answers), scale=_MSP_SCALE)


def _msp_consensus(sheet: Sheet, headers: dict[str, str]) -> Sheet:
    frame = sheet.frame.rename(
        {headers[old]: new for old, new in _MSP_COLUMNS.items() if old in headers}
    )
    emotions = texts(frame["emotion"]).replace(_MSP_CLASSES)
    note = (
        f"{sheet.name}: {emotions.null_count():,} items without an agreed emotion are unlabelled."
    )
    frame = frame.with_columns(emotions)
    return replace(sheet, frame=frame, notes=[*sheet.notes, note], scale=_MSP_SCALE)

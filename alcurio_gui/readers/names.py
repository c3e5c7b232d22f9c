"""What a column's name says about its role."""

import enum
import fnmatch
import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing


class Role(enum.StrEnum):
    FEATURE = "feature"
    ID = "id"
    FILE = "file"
    SPEAKER = "speaker"
    SPLIT = "split"
    LABEL = "label"
    RATING = "rating"
    RATER = "rater"  # who gave the row's labels and ratings
    VOTE = "vote"  # one rater's labels or ratings
    START = "start"
    END = "end"
    CHANNEL = "channel"
    TRANSCRIPT = "transcript"
    DIALOGUE = "dialogue"
    TURN = "turn"
    IGNORE = "ignore"


NUMERIC = (Role.FEATURE, Role.RATING, Role.VOTE, Role.START, Role.END)


class Guess(NamedTuple):
    """A column's role, and the reason for it."""

    role: Role
    why: str
    name: str  # of the feature, label or rating; for a vote, of what was voted on
    rater: str = ""  # whose votes the column holds
    chosen: bool = False  # by the user, so that the cells have no say
    in_id: bool = False  # it has another role, and is also a part of the id


_SIDES = {
    **dict.fromkeys(("train", "training", "pool"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "development"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation", "holdout"), "test"),
}
_RATERS = "rater|annotator|listener|worker|judge|coder|evaluator"
_SPEAKERS = "speaker|spkr?|actor|talker|subject|subj|participant|caller"
# As a rule these are the speakers, but `user` may be a rater, and `patient` yes or no.
PEOPLE = "person|patient|client|user|customer|child|infant|student|informant|interviewee|singer|pid"
NUMBER_WORDS = "id|idx|uu?id|sid|name|code|nr|no|num|number"
_CLASS_WORDS = "label|emotion|class"
_RATING_WORDS = "arousal|valence|dominance|activation|sentiment|rating"
_EMOTIONS = (
    "anger|angry|happy|happiness|joy|sad|sadness|fear|fearful|disgust|disgusted|surprise|surprised"
    "|neutral|contempt|anxiety|frustration|frustrated|excited|excitement|boredom|bored|calm"
)
_EMOTION_NAMES = f"{_EMOTIONS}|ang|hap|neu|exc|fru|fea|dis|sur"
_MODELS = (
    "model|clf|classifier|detector|baseline|teacher|ensemble|svm|svc|xgb|xgboost|lgbm|logreg|rf"
    "|knn|mlp|cnn|lstm|nn"
)
# Of a time. ELAN writes "Begin Time - hh:mm:ss.ms", "- ss.msec" or "- msec".
UNITS = "(?: ?time)?(?: in)?(?: s| secs?| seconds|(?: hh mm)?(?: ss)? m(?:s|secs?|illiseconds))?"
_OF_SEGMENT = "(?:(?:t|time|seg|segment|turn|utt|utterance) ?)?"
# Whole names, in lower case with spaces between the words.
_NAMED = {
    Role.ID: "id|uu?id|(?:item|utt|utterance|clip|sample|segment|seg) ?id|item|name|key",
    Role.FILE: "(?:audio ?|wav ?|sound ?)?(?:file ?(?:name|path)?|path)|audio|wav|recording",
    Role.SPEAKER: f"(?:{_SPEAKERS})(?:s| ?(?:{NUMBER_WORDS}|index))?|speaker label"
    f"|id (?:{_SPEAKERS})",
    Role.SPLIT: "(?:data )?split(?: set)?|partition|subset|set",
    Role.LABEL: f"(?:{_CLASS_WORDS})s?|category|target|emo",
    Role.RATING: f"score|mood|{_EMOTIONS}",
    Role.RATER: f"(?:{_RATERS})(?: ?(?:id|name))?",
    Role.START: f"{_OF_SEGMENT}(?:start|begin|onset){UNITS}|[tx]min",
    Role.END: f"{_OF_SEGMENT}(?:end|stop){UNITS}|[tx]max",
    Role.CHANNEL: "channel",
    Role.TRANSCRIPT: "transcript(?:ion)?|text|utterance|sentence",
    Role.DIALOGUE: "(?:dialog|dialogue|conversation|call)(?: ?id)?",
    Role.TURN: "turn(?: ?(?:id|index|nr|no|number))?",
}
_WHOLE_NAME = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _NAMED.items()))
_BOOKKEEPING = re.compile(
    r"|(?:.* )?(?:id|idx|uid|nr|no)|id .*|(?:(?:row|line|frame|item|file) ?)?(?:index|number|num)"
    r"|row|fold|session|frame ?time|time ?stamp|unnamed.*|index level \d+"
)
_OUTPUT = re.compile(
    r"(?!.*\b(?:linear|lpc?|gain|voic\w*)\b)(?:.* )?"
    r"(?:preds?|predict(?:ed|ions?)?|proba|logits?|softmax|y ?(?:hat|pred|prob|score)|oof)\d*"
    r"(?: .*)?"
    r"|(?:(?:model|max|top|class) )?(?:probs?|probabilit(?:y|ies)|posteriors?|confidence|conf"
    r"|uncertainty|decision(?: function| value)?)(?: ?\d+| score)?|model (?:output|score).*|p ?hat"
    rf"|(?:{_MODELS})(?: ?\d+)? (?:score|output|out|p|prob|probability|margin|decision)"
    rf"|(?:p|score) (?:{_EMOTIONS})|(?:{_EMOTIONS}) (?:scores?|prob\w*)"
    r"|(?:(?:ce|nll|log|train|val|test) )?loss|resid(?:uals?)?|fitted(?: values?)?|(?:is )?correct"
)
# Words in the names of a model's scores, and now and then in those of measurements.
_MAYBE_OUTPUT = re.compile(
    r"\b(?:scores?|out(?:put)?s?|(?:log)?probs?|probabilit(?:y|ies)|post(?:eriors?)?|conf(?:idence)?"
    rf"|logp|llr?|loglik|likelihood|odds|margin|{_MODELS}|{_EMOTION_NAMES})\d*\b"
)
_PLACE_IN_SET = re.compile(rf"\b(?:{_EMOTION_NAMES})\b|\d+$")
_TARGET = re.compile(
    rf"\b({_CLASS_WORDS}|{_RATING_WORDS}|score(?= ?(?:r|{_RATERS})? ?\d))(?![a-z]|\d+[a-z])"
)
_SPREAD = re.compile(r"\b(?:sd|std|stdev|var|variance|confidence|agreement|count|prob)\b")
_ONE_RATER = re.compile(rf"(?:r|{_RATERS})? ?\d+|(?:{_RATERS}) .+")
_RATER_ALONE = re.compile(rf"(?:{_RATERS})(?: ?\d+| [a-z])")
_ABOUT_PERSON = re.compile(rf"({_SPEAKERS}|{_RATERS}) .*")
_MEASURED = (
    "pitch|mfcc|mel|energy|loud|intensity|jitter|shimmer|rms|zcr|spectral|centroid|formant|hnr"
    "|chroma"
)
_MEASUREMENT = re.compile(rf"\b(?:{_MEASURED}|emb|feat)|^[a-z]{{0,3}} ?\d+\b")
_ACOUSTIC = re.compile(
    rf"\b(?:{_MEASURED}|(?:un)?voic|band|harmonic|periodicity|hammarberg|flatness|flux|slope"
    r"|syllable|pause|modulation|sma(?:\b|\d)|f0 \w|ratio\b)"
    r"|\w (?:a?mean|median|std|range|p\d\d)$"
)
_METADATA = re.compile(
    r"\b(?:age|sex|gender|dur|duration|length|len|seconds|secs?|samples|frames|size|snr|votes)\b"
)
_STATED = re.compile(r"(feature|label|rating|vote:[^:]+):(.+)", re.DOTALL)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def words(header: str) -> str:
    """A name without its style: SpkrID, spkr_id and "Spkr. ID" are all "spkr id"."""
    return _WORD_BREAK.sub(" ", header).strip().lower()


def by_name(header: str, rules: Sequence[str] = ()) -> Guess:
    """The role that the user's last matching rule gives a column, or else its name."""
    for pattern, role in map(_rule, reversed(rules)):
        if fits_pattern(pattern, header):
            return _stated(role, header, "you chose it")
    return _guessed(header)


def check_rules(rules: Sequence[str], headers: Sequence[str]) -> None:
    """Refuse a rule that names no column."""
    for pattern, _ in map(_rule, rules):
        if not any(fits_pattern(pattern, header) for header in headers):
            there = listing(headers, most=20) or "none"
            raise AlcurioError(f'There is no column "{pattern}". The columns: {there}.')


@functools.lru_cache(maxsize=1 << 14)  # Reading asks twice, and tables have thousands of columns.
def _guessed(header: str) -> Guess:
    """The role that a name suggests."""
    if stated := _STATED.fullmatch(header):
        return _stated(stated[1], stated[2], "its header says so")
    name = words(header)
    if found := _WHOLE_NAME.fullmatch(name):
        return Guess(Role(str(found.lastgroup)), "by its name", header.lower())
    if _BOOKKEEPING.fullmatch(name):
        return Guess(Role.IGNORE, "an id or a row number", header)
    if _OUTPUT.fullmatch(name):
        return Guess(Role.IGNORE, "a model's output", header)
    if target := _TARGET.search(name):
        rest = (name[: target.start()].strip() + " " + name[target.end() :].strip()).strip()
        if _SPREAD.search(rest):
            return Guess(Role.IGNORE, f"about the {target[1]}", header)
        if _ONE_RATER.fullmatch(rest):
            return Guess(Role.VOTE, "one rater's column", target[1], rest)
        role = (
            Role.LABEL
            if promises_classes(name) and not re.search(_RATING_WORDS, name)
            else Role.RATING
        )
        return Guess(role, "by its name", header.lower())
    if _RATER_ALONE.fullmatch(name):
        return Guess(Role.VOTE, "one rater's column", "", header)
    if person := _ABOUT_PERSON.fullmatch(name):
        return Guess(Role.IGNORE, f"about the {person[1]}", header)
    return Guess(Role.FEATURE, "numbers", header)


def is_output(header: str) -> bool:
    """Whether a name is one that a model's predictions have."""
    return bool(_OUTPUT.fullmatch(words(header)))


def output_family(header: str) -> str:
    """For a name that may be a model's score, what its kin share: "ser *" for ser_ang. Else ""."""
    name = words(header)
    if not _MAYBE_OUTPUT.search(name) or _ACOUSTIC.search(name):
        return ""
    return _PLACE_IN_SET.sub("*", name)


def is_acoustic(header: str) -> bool:
    """Whether a name says that something was measured on the sound, as pitch_mean does."""
    return bool(_ACOUSTIC.search(words(header)))


def is_measurement(header: str) -> bool:
    """Whether a name is one that acoustic features or embeddings have in sets, such as x12."""
    return bool(_MEASUREMENT.search(words(header)))


def is_metadata(header: str) -> bool:
    """Whether a name is one that tables of labels give to facts about a recording."""
    return bool(_METADATA.search(words(header)))


def promises_classes(name: str) -> bool:
    """Whether a target's name promises classes, even where they are written as numbers."""
    return bool(re.search(rf"\b(?:{_CLASS_WORDS})", name))


def split_side(name: str) -> str | None:
    """Which side of a split a name means: train, development or test."""
    return _SIDES.get(name.lower().rstrip("0123456789 _-").removesuffix("set").rstrip(" _-"))


def _stated(text: str, header: str, why: str) -> Guess:
    """The role that a rule or a header states, such as label or vote:arousal."""
    role, _, name = text.partition(":")
    if role == Role.VOTE:
        named = _TARGET.search(words(header))
        return Guess(Role.VOTE, why, name or (named[1] if named else ""), header, chosen=True)
    name = name or header
    is_target = role in (Role.LABEL, Role.RATING)
    return Guess(Role(role), why, name.lower() if is_target else name, chosen=True)


@functools.cache
def _rule(rule: str) -> tuple[str, str]:
    pattern, _, role = map(str.strip, rule.lower().rpartition("="))
    if not pattern or role.partition(":")[0] not in list(Role):
        roles = listing(Role, most=len(Role))
        raise AlcurioError(f'Write "{rule}" as COLUMN=ROLE. The roles: {roles}.')
    return pattern, role


def fits_pattern(pattern: str, header: str) -> bool:
    """Whether a name fits a rule's pattern. Brackets, as in mfcc[1], stand for themselves."""
    return fnmatch.fnmatchcase(header.lower(), pattern.replace("[", "[[]"))

"""Plain words for more or less of a feature, read from its name.

It knows the built-in features, openSMILE's and the usual spellings of the same measures. A name
with any part that it does not know is quoted as it is: "higher px_3".
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

_PLAINEST, _TECHNICAL = 1.3, 0.6


class Words(NamedTuple):
    """What a feature is about, and what a high and a low value of it are called."""

    topic: str
    more: str
    less: str
    weight: float = 1.0  # How readily it is used: most for what a listener would notice.
    family: str = ""  # A description has one phrase for each family, or else for each topic.
    is_quoted: bool = False  # It has no plain words, only the feature's name.


def _higher(topic: str) -> Words:
    return Words(topic, f"higher {topic}", f"lower {topic}")


def _more(topic: str) -> Words:
    return Words(topic, f"more {topic}", f"less {topic}")


def _longer(topic: str) -> Words:
    return Words(topic, f"longer {topic}", f"shorter {topic}")


# Each pattern matches the start of a name that `_spaced` has taken apart. The first match counts.
_MEASURES = {
    r"(spectral|timbre|loudness) flux": _more("changeable sound")._replace(weight=_TECHNICAL),
    r"loudness peaks per sec|voiced segments per sec|(syllable|voicing|speech|speaking) rate": (
        Words("pace", "faster speech", "slower speech", _PLAINEST)
    ),
    r"(voiced )?(loudness|intensity|rms ?energy|rms|log ?energy|equivalent sound level)": (
        Words("loudness", "louder", "quieter", _PLAINEST)
    ),
    r"f0 ?semitone from27 5 hz|f0 ?final|f0|pitch": _higher("pitch")._replace(weight=_PLAINEST),
    r"high low ratio|alpha ratio|(spectral )?(centroid|roll ?off)": (
        Words("brightness", "brighter", "duller")
    ),
    r"hammarberg( index)?": Words("brightness", "duller", "brighter"),
    r"periodicity|harmonics to noise|hnrd bacf|(log )?hnr": (
        Words("clarity", "clearer voice", "noisier voice")
    ),
    r"jitter( local| ddp)?": _more("jitter"),
    r"shimmer( local| locald b)?": _more("shimmer"),
    r"(log rel f0 )?h1 h2": Words("breathiness", "breathier", "more pressed voice"),
    r"voiced share": _more("voicing"),
    r"pause share": _more("pausing"),
    r"pause length": _longer("pauses"),
    r"syllable length": _longer("syllables"),
    r"(mean )?voiced (segment )?length": _longer("voiced stretches"),
    r"(mean )?unvoiced (segment )?length": _longer("unvoiced stretches"),
    r"(log )?duration": Words("duration", "longer", "shorter"),
    r"f1 ?frequency": _higher("first formant"),
    r"f2 ?frequency": _higher("second formant"),
    r"f3 ?frequency": _higher("third formant"),
}
_BAND = re.compile(r"band ?(\d+)( ?hz)?\b")
_FILLER = re.compile(r"pcm|fft|mag|sma\d?(nz)?|v|hz|db|d|bp|sec|norm|\d+")
_LEVEL = re.compile(r"a?mean|avg|median|min|max|low|high|(p|percentile|quartile)\d+")
_SPREAD = re.compile(r"std|sd|stddev|var|range|pctlrange\d*|iqr\d*")
_CHANGE = re.compile(r"delta|de|change|jitter")


def words_for(names: Sequence[str], is_speech: bool) -> list[Words]:
    """The words for each feature. Names count as speech's if they cover two of its topics."""
    known = [_speech_words(name) for name in names]
    is_speech = is_speech or len({words.topic for words in known if words}) > 1
    return [
        words if words and is_speech else _quoted(name)
        for name, words in zip(names, known, strict=True)
    ]


def _quoted(name: str) -> Words:
    unbroken = name.replace(", ", ",\N{NO-BREAK SPACE}")  # A list of phrases is cut at ", ".
    return _higher(unbroken)._replace(weight=_TECHNICAL, is_quoted=True)


def _spaced(name: str) -> str:
    """A name as lower-case words: "alphaRatioV_sma3nz" gives "alpha ratio v sma3nz"."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", " ", name).lower().split()
    return re.sub(r"^(pcm )?(fft mag )?", "", " ".join(words))


@functools.lru_cache(1 << 14)  # A new margin asks again for thousands of names.
def _speech_words(name: str) -> Words | None:
    text = _spaced(name)
    if band := _BAND.match(text):
        where = f"near {int(band[1]):,} Hz" if band[2] else f"in band {band[1]}"
        found = _with_statistic(_more(f"energy {where}"), text[band.end() :])
        return found and found._replace(weight=_TECHNICAL, family="bands")
    if mfcc := re.match(r"mfcc ?\d+\b", text):  # Only how one varies has a plain meaning.
        level = _higher("timbre")
        found = _with_statistic(level, text[mfcc.end() :])
        return found._replace(weight=_TECHNICAL) if found and found != level else None
    for pattern, words in _MEASURES.items():
        if measure := re.match(rf"({pattern})\b", text):
            return _with_statistic(words, text[measure.end() :])
    return None


def _with_statistic(words: Words, rest: str) -> Words | None:
    """A measure's words, changed to suit the statistic that the rest of the name stands for."""
    parts = [part for part in rest.split() if not _FILLER.fullmatch(part)]
    parts = [part for part in parts if not _LEVEL.fullmatch(part)]
    if not parts:
        return words
    topic = words.topic
    if topic == "changeable sound":  # It is also so where the flux itself varies.
        return words if all(_SPREAD.fullmatch(p) or _CHANGE.fullmatch(p) for p in parts) else None
    if all(map(_SPREAD.fullmatch, parts)):
        return Words(topic, f"more varied {topic}", f"steadier {topic}", 0.8 * words.weight)
    is_about_steps = parts[0] in ("change", "jitter") or any(map(_SPREAD.fullmatch, parts))
    if is_about_steps and all(_SPREAD.fullmatch(p) or _CHANGE.fullmatch(p) for p in parts):
        return Words(topic, f"jumpier {topic}", f"smoother {topic}", _TECHNICAL)
    return None

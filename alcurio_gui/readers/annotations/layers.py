"""Which tier is which: each one's role, by the user's rules, its name or its texts."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from alcurio_gui.errors import AlcurioError
from alcurio_gui.phrases import listing
from alcurio_gui.readers.annotations.tiers import AnnotationFile, Segment, Tier, unplaced
from alcurio_gui.readers.choices import NeedsChoice
from alcurio_gui.readers.names import Role, by_name, fits_pattern, is_output, words
from alcurio_gui.readers.source import Source

ROLES = {
    "label": "classes",
    "rating": "ratings",
    "transcript": "what is said",
    "speaker": "the speakers' names",
    "participant": "the turns of one speaker, whom the tier is named after",
    "turns": "only where the turns are",
    "id": "the turns' ids",
    "ignore": "nothing of use",
}
# Names that tell the people of one recording apart, and say nothing of who they are.
PARTS = r"agent|caller|customer|client|operator|user|interviewer|interviewee|doctor|patient|child"
_SPEAKER = rf"(?:{PARTS}|(?:speaker|spkr?|participant) ?(?:\d+| [a-z])|[sp]\d+|[a-d])"
_SUB_TURN = {"words": r"(?:words?|wrd|ort mau)\b.*", "phones": r"phone(?:me)?s?|syllables?|mau"}
_NAMED = {
    "transcript": r"(?:phrase|utterance|sentence|transcript(?:ion)?)s?|ortho?(?:graphy)?|tx",
    "ignore": r"(?:comment|note|remark|translation|gloss)(?:e?s)?",
}


@dataclass
class Layer:
    """The tiers of one name in one kind of file, over all speakers and recordings."""

    name: str
    kind: str
    role: str = ""
    unit: str = ""  # "words" or "phones", where its segments are less than turns
    segments: dict[str, list[Segment]] = field(default_factory=lambda: defaultdict(list))
    is_alone: bool = True  # in each of its files
    is_guessed: bool = False  # its role, from nothing but its texts

    @property
    def title(self) -> str:
        return self.name or self.kind

    @property
    def is_target(self) -> bool:
        return self.role in ("label", "rating", "target")

    @property
    def header(self) -> str:
        """The column that it fills, or "" for none."""
        if self.role == "target":
            return self.name
        if self.is_target:
            return f"{self.role}:{self.name}" if self.name else self.role
        return self.role if self.role in ("transcript", "speaker", "id", "note") else ""

    def texts(self) -> list[str]:
        return [each.text for segments in self.segments.values() for each in segments if each.text]


def layers_of(files: list[AnnotationFile], source: Source, is_all: bool) -> list[Layer]:
    """The files' tiers with their roles. Raises `NeedsChoice` for one that is not plain.

    If the files are all that the source has, a rule that names none of their tiers is refused.
    """
    rules = [_rule(rule) for rule in source.tier]
    layers: dict[tuple[str, str], Layer] = {}
    for file in files:
        parts = [(tier, *_parts(tier)) for tier in file.tiers]
        for tier, name, speaker, channel in parts:
            layer = layers.setdefault((file.kind, name), Layer(name, file.kind, tier.role))
            layer.is_alone &= not name or len({part[1] for part in parts}) == 1
            layer.segments[tier.recording] += [
                each._replace(
                    speaker=each.speaker or speaker,
                    channel=channel if each.channel is None else each.channel,
                )
                for each in tier.segments
            ]
    found = list(layers.values())
    for pattern, _ in rules if is_all else ():
        if not any(_matches(pattern, layer) for layer in found):
            there = listing(dict.fromkeys(layer.title for layer in found), 20)
            raise AlcurioError(f'There is no tier "{pattern}". The tiers: {there}.')
    for layer in found:
        layer.unit = next(
            (u for u, n in _SUB_TURN.items() if re.fullmatch(n, words(layer.name))), ""
        )
        if layer.unit == "words" and _words_each(layer.texts()) > 1.5:
            layer.role, layer.unit = "transcript", ""
        role = _role(layer, rules)
        layer.role, layer.is_guessed = role or _by_texts(layer.texts()), not role
    return _with_participants(found)


def _rule(rule: str) -> tuple[str, str]:
    pattern, _, role = map(str.strip, rule.lower().rpartition("="))
    if not pattern or role not in ROLES:
        raise AlcurioError(f'Write "{rule}" as TIER=ROLE. The roles: {listing(ROLES)}.')
    return pattern, role


def _matches(pattern: str, layer: Layer) -> bool:
    return fits_pattern(pattern, layer.title.strip())


def _parts(tier: Tier) -> tuple[str, str, int | None]:
    """A tier's own name, its speaker and its channel: emotion@Ann is Ann's tier emotion."""
    name, channel = unplaced(tier.name.strip())
    if speaker := tier.participant:
        mark, person = r"[\W_]+", re.escape(speaker)
        own = re.sub(rf"(?i)^{person}{mark}|{mark}{person}$", "", name)
        if "@" not in own:
            return own, speaker, channel
    patterns = (
        r"(?P<name>.+)@(?P<speaker>.+)",
        r"(?P<speaker>.+) - (?P<name>words|phones)",  # the Montreal Forced Aligner's
        rf"(?P<speaker>{_SPEAKER})[ _:.-]+(?P<name>.+)",
        rf"(?P<name>.+?)[ _:.-]+(?P<speaker>{_SPEAKER})",
    )
    for pattern in patterns:
        found = re.fullmatch(pattern, name, re.IGNORECASE)
        if found and ("@" in name or _by_name(found["name"]) not in ("", "speaker")):
            return found["name"], speaker or found["speaker"], channel
    return name, speaker, channel


def _by_name(name: str) -> str:
    """The role that a tier's name suggests, or an empty one."""
    plain = words(name)
    if not plain:
        return ""
    if re.fullmatch(_SPEAKER, plain):
        return "participant"
    if is_output(name) or re.fullmatch(r"(?:turn|segment|ipu)s?", plain):
        return "turns"  # A model's predictions are never taken for labels.
    if any(re.fullmatch(names, plain) for names in _SUB_TURN.values()):
        return "transcript"
    if named := [role for role, names in _NAMED.items() if re.fullmatch(names, plain)]:
        return named[0]
    role = by_name(name).role
    if role in (Role.LABEL, Role.RATING, Role.VOTE):
        return "target"  # Which of them it is, the cells will say, as in any table.
    return role.value if role in (Role.SPEAKER, Role.TRANSCRIPT) or plain == "id" else ""


def _role(layer: Layer, rules: list[tuple[str, str]]) -> str:
    """By a rule or by its name. For a file's only tier it may be "", to let the texts tell."""
    chosen = [role for pattern, role in rules if pattern != "*" and _matches(pattern, layer)]
    if chosen:
        return chosen[-1]
    if layer.unit == "phones" and not layer.is_alone:
        return "ignore"
    role = layer.role or _by_name(layer.name)
    if not role and _is_participants(layer):
        return "participant"
    if role == "turns" and not is_output(layer.name):
        return ""  # A tier of turns may have anything written in them.
    if role or not layer.texts():
        return role or "turns"
    if others := [role for pattern, role in rules if pattern == "*"]:
        return others[-1]
    if layer.is_alone:
        return ""
    examples = listing(f'"{text[:30]}"' for text in list(dict.fromkeys(layer.texts()))[:3])
    choices = {f"{layer.title}={role}": meaning for role, meaning in ROLES.items() if role != "id"}
    choices["*=participant"] = "one speaker's turns, and so does every other unclear tier"
    choices["*=ignore"] = "nothing of use, and nor does any other unclear tier"
    question = (
        f'The {layer.kind} tier "{layer.name}" has texts such as {examples}. What does it hold?'
    )
    raise NeedsChoice("tier", question, choices)


def _is_participants(layer: Layer) -> bool:
    """Whether ELAN's participant is also the tier's name."""
    return all(segments[0].speaker == layer.name != "" for segments in layer.segments.values())


def _words_each(texts: list[str]) -> float:
    return sum(len(text.split()) for text in texts) / max(len(texts), 1)


def _by_texts(texts: list[str]) -> str:
    """The role that a tier's texts suggest."""
    different = set(texts)
    if all(re.fullmatch(r"[-+−]?\d+(?:[.,]\d+)?", text) for text in different):
        is_count = different == {str(number + 1) for number in range(len(texts))}
        is_whole = all(text.lstrip("-+−").isdecimal() for text in different)
        return "turns" if is_count else "label" if is_whole else "rating"
    if all(len(text) > 1 and re.fullmatch(_SPEAKER, words(text)) for text in different):
        return "speaker"
    is_varied = len(different) > max(20, len(texts) / 2)
    has_sentences = any(len(text.split()) > 3 or text[-1] in "?!。" for text in different)
    is_wordy = _words_each(list(different)) > 1.5 and len(different) > len(texts) / 2
    return "transcript" if is_varied or has_sentences or is_wordy else "label"


def _with_participants(layers: list[Layer]) -> list[Layer]:
    """Put the tiers that are each one speaker's together, as one layer in each kind of file."""
    merged: dict[str, Layer] = {}
    for layer in layers:
        if layer.role == "participant":
            whole = merged.setdefault(layer.kind, Layer("", layer.kind))
            for recording, segments in layer.segments.items():
                whole.segments[recording] += [
                    s._replace(speaker=s.speaker or layer.name) for s in segments
                ]
    for whole in merged.values():
        whole.role = _by_texts(whole.texts())
    return [*merged.values(), *(layer for layer in layers if layer.role != "participant")]

"""ELAN's .eaf files.

pympi-ling, which writes them for Alcurio, cannot read a file that names no schema, nor a tier that
refers to a time-aligned child tier. So the XML is read here.
"""

from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from alcurio_gui.readers.annotations.tiers import AnnotationFile, Segment, Tier
from alcurio_gui.readers.source import Source


def read_elan(path: Path, source: Source) -> AnnotationFile:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise ValueError(f"its XML is broken ({error})") from error
    if root.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("it is not an ELAN document")
    media = sorted(
        root.iter("MEDIA_DESCRIPTOR"), key=lambda m: "audio" not in m.get("MIME_TYPE", "")
    )
    about = media[0].attrib if media else {}
    url = about.get("RELATIVE_MEDIA_URL") or about.get("MEDIA_URL", "")
    recording = unquote(url).removeprefix("./")
    spans = _spans(root, origin=int(about.get("TIME_ORIGIN", 0)))
    tiers = []
    for tier in root.iter("TIER"):
        segments = [
            Segment(*spans[each.attrib["ANNOTATION_ID"]], each.findtext("*", "").strip())
            for each in tier.iterfind("ANNOTATION/*")
        ]
        name, participant = tier.attrib["TIER_ID"], tier.get("PARTICIPANT", "").strip()
        tiers.append(Tier(name, segments, recording=recording, participant=participant))
    return AnnotationFile(path, tiers)


def _spans(root: ElementTree.Element, origin: int) -> dict[str, tuple[float, float]]:
    """Each annotation's start and end in seconds. `origin` is where the media starts, in ms."""
    times = {
        slot.attrib["TIME_SLOT_ID"]: (int(slot.attrib["TIME_VALUE"]) + origin) / 1000
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    }
    slots = {
        each.attrib["ANNOTATION_ID"]: (each.attrib["TIME_SLOT_REF1"], each.attrib["TIME_SLOT_REF2"])
        for each in root.iter("ALIGNABLE_ANNOTATION")
    }
    _share_out(times, list(slots.values()))
    if untimed := [name for name, ends in slots.items() if not times.keys() >= set(ends)]:
        raise ValueError(f"annotation {untimed[0]} has no time")
    spans = {name: (times[first], times[last]) for name, (first, last) in slots.items()}
    parents = {
        each.attrib["ANNOTATION_ID"]: each.attrib["ANNOTATION_REF"]
        for each in root.iter("REF_ANNOTATION")
    }
    while parents:
        if not (ready := [name for name, parent in parents.items() if parent in spans]):
            raise ValueError(f"annotation {min(parents)} refers to one that is not there")
        spans |= {name: spans[parents.pop(name)] for name in ready}
    return spans


def _share_out(times: dict[str, float], spans: list[tuple[str, str]]) -> None:
    """Give the slots without a time even shares of the stretch around them, as ELAN shows them."""
    following = dict(reversed(spans))
    for first, second in spans:
        chain = [second]
        while chain[-1] not in times and chain[-1] in following and len(chain) <= len(spans):
            chain.append(following[chain[-1]])
        if first in times and chain[-1] in times:
            step = (times[chain[-1]] - times[first]) / len(chain)
            times |= {slot: times[first] + step * k for k, slot in enumerate(chain[:-1], 1)}

"""A compressed recording's true length, and landmarks from which to count its samples.

Timestamps will not do for either: WebM rounds them, recorders let them drift, and an MP3 file may
have none. So the samples are counted once, and a packet is noted about every second.
"""

from typing import Any, NamedTuple

from alcurio_gui.interrupts import may_stop
from alcurio_gui.speech.decoding import DecodingError
from alcurio_gui.speech.packets import Track

_SLACK = 0.3  # seconds by which a header's duration may be out
# In these formats FFmpeg drops damaged packets without a word, but the timestamps count samples.
# They may be ahead of the count by this many seconds.
_MOST_LEAD = {"flac": 0.001, "asf": 0.25}
_ENDS = 4  # landmarks found by decoding at each end of an MP4 file whose table gives the rest


class Landmarks(NamedTuple):
    """A recording's format and length. The three lists have an entry for each landmark."""

    rate: int
    channels: int
    length: int  # samples in each channel
    fault: str  # why the sound stops before the recording's true end, or ""
    samples: list[int]  # how many come before the packet
    offsets: list[int]  # where in the file it is, in bytes
    timestamps: list[int]  # by which to seek it


def find(track: Track) -> Landmarks:
    """Go through a newly opened track, up to its end or its first fault."""
    scan = _Scan(track)
    fault = ""
    try:
        scan.count(most=_ENDS)
        if not scan.is_done:
            scan.follow_table()
            scan.count()
        if track.reached < track.stated_end() - _SLACK:
            fault = "truncated"
    except DecodingError as error:
        if not scan.length:
            raise
        fault = f"{error} at {scan.length / scan.rate:.1f} s"
    found = scan.samples, scan.offsets, scan.timestamps
    return Landmarks(scan.rate, scan.channels, scan.length, fault, *found)


class _Scan:
    def __init__(self, track: Track) -> None:
        self.track, self.packets = track, track.packets()
        stated = track.stream.codec_context  # The first frame corrects it, if there is one.
        self.rate, self.channels = stated.sample_rate or 1, stated.layout.nb_channels
        self.length, self.is_done = 0, False
        self.samples: list[int] = []
        self.offsets: list[int] = []
        self.timestamps: list[int] = []
        self._offset = -1  # of the last packet

    def count(self, most: int | None = None) -> None:
        """Decode to the end, or until there are `most` landmarks."""
        for packet in self.packets:
            if self._is_landmark(packet):
                may_stop()
                self._note(self.length, packet.pos, packet.pts)
            self._offset = packet.pos or self._offset
            self._check_time(packet)
            for frame in self.track.decode(packet):
                if not self.length:
                    self.rate, self.channels = frame.sample_rate, frame.layout.nb_channels
                if frame.sample_rate != self.rate:
                    raise DecodingError("changes its sample rate")
                self.length += frame.samples
            if len(self.samples) == most:
                return
        self.is_done = True

    def follow_table(self) -> None:
        """Skip to near the end of an MP4 file of AAC, if its packets are evenly spaced in time."""
        stream = self.track.stream
        if not self.track.is_mp4 or stream.codec_context.name != "aac":
            return
        table = stream.index_entries
        here, before = (table.search_timestamp(self.timestamps[k]) for k in (-1, -2))
        if not 0 <= before < here or table[here].pos != self.offsets[-1]:
            return
        # The last two landmarks give the packets, samples and ticks from any one to the next.
        step, samples = here - before, self.samples[-1] - self.samples[-2]
        ticks = self.timestamps[-1] - self.timestamps[-2]
        entries = [table[k] for k in range(here, len(table) - _ENDS * step, step)]
        # An edit list that joins several stretches makes the spacing uneven, as gaps do.
        if (
            len(entries) < 2
            or any(e.timestamp != self.timestamps[-1] + k * ticks for k, e in enumerate(entries))
            or any(entry.is_discard for entry in entries)
            or table[len(table) - 1].pos >= self.track.path.stat().st_size
        ):
            return
        for entry in entries[1:]:
            self._note(self.samples[-1] + samples, entry.pos, entry.timestamp)
        self.length = self.samples[-1]
        self.track.seek(self.offsets[-1], self.timestamps[-1])
        self.packets = (p for p in self.track.packets() if not p.size or p.pos >= entries[-1].pos)

    def _check_time(self, packet: Any) -> None:
        stream, lead = self.track.stream, _MOST_LEAD.get(self.track.format)
        if lead is not None and packet.pts is not None:
            seconds = (packet.pts - (stream.start_time or 0)) * stream.time_base
            if seconds > self.length / self.rate + lead:
                raise DecodingError("truncated or damaged (a part is missing)")

    def _is_landmark(self, packet: Any) -> bool:
        """Whether one is due, and this packet can be sought and known again by its offset."""
        return (
            self.length >= (self.samples[-1] if self.samples else 0) + self.rate
            and packet.pts is not None
            and (packet.pos or 0) > self._offset
        )

    def _note(self, samples: int, offset: int, timestamp: int) -> None:
        self.samples.append(samples)
        self.offsets.append(offset)
        self.timestamps.append(timestamp)

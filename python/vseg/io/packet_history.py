"""The last seconds of a live stream as it came, from which excerpts are copied to files."""

from collections import deque
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av

from vseg.io.atomic import writing
from vseg.io.clock import SHORTEST_PAUSE
from vseg.io.connection import Arrival, Connection
from vseg.io.display import Geometry
from vseg.io.source import Source
from vseg.io.video import VideoClip

MOST_BYTES = 256 << 20  # A stream with next to no key frames loses its history instead.
TICK = Fraction(1, 90_000)


class _Stored(NamedTuple):
    data: bytes
    time: float
    is_picture: bool
    is_key: bool


class Excerpt:
    """A NUT file, which takes any codec. Its first frame is the stream's at the time `start`."""

    def __init__(
        self, path: Path, connection: Connection, geometry: Geometry, start: float
    ) -> None:
        self.path, self.start, self._geometry = path, start, geometry
        self._file = av.open(str(path.absolute()), "w", "nut")
        self._video = self._file.add_stream_from_template(connection.video, opaque=True)
        # Probing is too short to learn the size from every stream, but the decoder knows it.
        decoder = connection.video.codec_context
        self._video.width, self._video.height = decoder.width, decoder.height
        if decoder.name == "rawvideo":  # Its tag names the pixel format.
            self._video.codec_context.codec_tag = connection.video.codec_tag
        self._sound = None
        if connection.sound is not None:
            with suppress(ValueError):  # A clip without sound is better than none.
                self._sound = self._file.add_stream_from_template(connection.sound, opaque=True)
        self._last = {True: -1, False: -1}

    def add(self, stored: _Stored) -> None:
        stream = self._video if stored.is_picture else self._sound
        # Frames may be out of turn by less than a pause, so that is how early they are decoded.
        shown = round((stored.time - self.start + 2 * SHORTEST_PAUSE) / TICK)
        early = round(SHORTEST_PAUSE / TICK) * stored.is_picture
        decoded = max(shown - early, self._last[stored.is_picture] + round(0.001 / TICK))
        if stream is None or decoded > shown:
            return
        packet, self._last[stored.is_picture] = av.Packet(stored.data), decoded
        packet.stream, packet.is_keyframe, packet.time_base = stream, stored.is_key, TICK
        packet.pts, packet.dts = shown, decoded
        with writing(self.path):
            self._file.mux(packet)

    def close(self) -> None:
        with writing(self.path):
            self._file.close()

    def source(self) -> Source:
        """Its frames, cropped and turned as the stream's, which NUT cannot say."""
        clip = VideoClip(self.path, geometry=self._geometry)
        return Source(clip, self.path, 0, None, stills=True, bgr=False)


class PacketHistory:
    def __init__(self) -> None:
        self._groups: deque[list[_Stored]] = deque()
        """Each begins with a key frame."""
        self._bytes = 0
        self._connection: Connection | None = None
        self._excerpts: list[Excerpt] = []

    def add(self, connection: Connection, arrival: Arrival, time: float) -> None:
        packet = arrival.packet
        is_picture = packet.stream_index == connection.video.index
        stored = _Stored(bytes(packet), time, is_picture, packet.is_keyframe)
        if connection is not self._connection:
            self._connection, self._groups, self._bytes = connection, deque(), 0
        if is_picture and stored.is_key:
            self._groups.append([])
        if self._groups:
            self._groups[-1].append(stored)
            self._bytes += packet.size
        while self._bytes > MOST_BYTES:
            self._drop_oldest()
        for excerpt in self._excerpts:
            excerpt.add(stored)

    def forget_before(self, time: float) -> None:
        while len(self._groups) > 1 and self._groups[1][0].time <= time:
            self._drop_oldest()

    def excerpt(self, path: Path, time: float, geometry: Geometry) -> Excerpt | None:
        """From the last key frame before `time`, and on until it is closed."""
        self.forget_before(time)
        if not (self._groups and self._connection):
            return None
        with writing(path):
            excerpt = Excerpt(path, self._connection, geometry, self._groups[0][0].time)
        for group in self._groups:
            for stored in group:
                excerpt.add(stored)
        self._excerpts.append(excerpt)
        return excerpt

    def close(self, excerpt: Excerpt) -> None:
        self._excerpts.remove(excerpt)
        excerpt.close()

    def _drop_oldest(self) -> None:
        self._bytes -= sum(len(each.data) for each in self._groups.popleft())

"""Decode through damage as a player does, so that every frame keeps its number and time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import av

from vseg.io.frame_table import MAX_REORDERING, is_one_frame
from vseg.io.packets import Received, timestamp


class Picture(NamedTuple):
    stamp: int | None
    """When it is shown, in ticks of its stream."""
    frame: av.VideoFrame
    damaged: bool
    """Whether it is patched up, stands in for a lost frame, or derives from such a one."""


def _is_late(stamp: int | None, last: Picture) -> bool:
    return stamp is not None and last.stamp is not None and stamp <= last.stamp


class Concealment:
    """Sees the packets go into a decoder, and repeats the last picture for each that is lost."""

    def __init__(self, period: float, codec: str) -> None:
        """`period` is in ticks."""
        self._period = period
        self._last: Picture | None = None
        self._awaited: set[int] = set()  # The stamps of frames that went in and are not out yet.
        self._lossy: set[int] = set()  # Those of them that lack data.
        self._unplaced = 0  # Frames that are lost, and whose stamps are not known.
        # Frames, or None while nothing has gone wrong. HEVC's decoder skips frames without a word.
        self._since_loss = MAX_REORDERING if codec == "hevc" else None

    def expect(self, received: Received, *, refused: bool) -> None:
        """Note a packet that the decoder was given."""
        packet, stamp = received.packet, timestamp(received.packet)
        interlaced = self._last is not None and self._last.frame.interlaced_frame
        if stamp is not None and is_one_frame(packet) and not (interlaced or packet.is_discard):
            self._awaited.add(stamp)
        elif refused and self._last:
            self._unplaced += 1
        if received.lossy and stamp is not None:
            self._lossy.add(stamp)
        if self._last and (refused or received.lossy or received.lost):
            self._unplaced, self._since_loss = self._unplaced + received.lost, 0

    def pictures(self, frame: av.VideoFrame) -> Iterator[Picture]:
        """The decoder's next frame, after stand-ins for those that should have come before it."""
        stamp, last = timestamp(frame), self._last
        if last is None and frame.is_corrupt and not frame.key_frame:
            return  # A recording that was cut in between key frames starts like this.
        if stamp is None and last and last.stamp is not None:
            stamp = round(last.stamp + self._period)
        damaged = frame.is_corrupt or stamp in self._lossy
        if last and self._since_loss is not None:
            if self._since_loss < MAX_REORDERING and _is_late(stamp, last):
                return  # It has had a stand-in.
            for lost in self._lost_between(last.stamp, stamp):
                last = Picture(lost, last.frame, True)
                yield last
            self._since_loss += 1
            if self._since_loss >= MAX_REORDERING:
                self._unplaced = 0
        if frame.is_corrupt:
            self._since_loss = 0
        if stamp is not None:
            self._awaited = {each for each in self._awaited if each > stamp}
            self._lossy = {each for each in self._lossy if each > stamp}
        derived = last is not None and last.damaged and not frame.key_frame
        self._last = Picture(stamp, frame, damaged or derived)
        yield self._last

    def is_sound_sequel(self, frame: av.VideoFrame) -> bool:
        """Whether the frame is whole, and none is missing between it and the last picture."""
        if frame.is_corrupt or self._last is None:
            return not frame.is_corrupt
        now, before = timestamp(frame), self._last.stamp
        return now is None or before is None or round((now - before) / self._period) <= 1

    def _lost_between(self, start: int | None, end: int | None) -> Iterable[int | None]:
        if start is None or end is None:
            count, self._unplaced = self._unplaced, 0
            return [None] * count
        known = sorted(each for each in self._awaited if start < each < end)
        more = min(round((end - start) / self._period) - 1 - len(known), self._unplaced)
        if more <= 0:
            return known
        self._unplaced -= more
        steps = len(known) + more + 1
        return [start + (end - start) * step // steps for step in range(1, steps)]

"""A video file as a clip."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, dropwhile, takewhile
from pathlib import Path

import av
import cv2
import numpy as np

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.io.clip import Prefetch, SourceFrame, numbered_stem
from vseg.io.decoding import Decoded, deinterlaced, timed, whole_frames
from vseg.io.display import Display, Geometry, deep_format
from vseg.io.frame_table import FrameTable, read_frame_table
from vseg.io.levels import PROBES, Levels, Samples
from vseg.io.packets import frame_rate, open_video, timestamp


@dataclass(frozen=True, slots=True)
class _Start:
    """What the first frame tells about the video."""

    stamp: int | None
    time_base: Fraction
    geometry: Geometry
    stored_shape: tuple[int, int]
    shown_shape: tuple[int, int]
    interlaced: bool
    deep_format: str | None


class VideoClip:
    """The main video stream of any file that FFmpeg reads."""

    has_times = True

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: Sequence[Path] = (path,)
        with open_video(path) as (container, stream):
            self.fps = frame_rate(stream)
            seconds = (container.duration or 0) / av.time_base
            self.length_hint: int | None = stream.frames or round(seconds * self.fps) or None
        self._table, self._table_lock = FrameTable([], [], final=False), threading.Lock()

    @property
    def origin(self) -> float:
        """The first frame's time on the file's own clock, in seconds."""
        return float((self._start.stamp or 0) * self._start.time_base)

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        return self.frames_ahead(first, lambda items: (each for each in items))

    def frames_ahead(self, first: int, prefetch: Prefetch) -> Generator[SourceFrame, None, None]:
        display = Display(self.path, self._start.geometry, self._levels)
        with (
            # Deinterlacing looks at the frame before.
            closing(self._decode_from(max(first - self._start.interlaced, 0))) as decoded,
            closing(prefetch(deinterlaced(decoded))) as frames,
        ):
            for index, time, frame in frames:
                if index >= first:
                    yield SourceFrame(index, time, numbered_stem(index), display.show(frame))

    def previews(
        self, first: int, wanted: Callable[[float], bool], area: int, threads: int
    ) -> Generator[SourceFrame, None, None]:
        display = Display(self.path, self._start.geometry, self._levels, area)
        with closing(self._decode_from(first, threads)) as decoded:
            for index, time, frame in decoded:
                if wanted(time):
                    yield SourceFrame(index, time, numbered_stem(index), display.show(frame))

    def count_before(self, time: float) -> int:
        start = self._start
        stamp = (start.stamp or 0) + time / start.time_base
        table = self._table_with(round(time * self.fps))
        while not table.final and not (table.stamps and table.stamps[-1] >= stamp):
            table = self._table_with(len(table.stamps))
        known = bisect_left(table.stamps, stamp)
        if known < len(table.stamps):
            return known
        count = max(known - 1, 0)
        # Damage is reported when the frames are read.
        with suppress(VsegError), closing(self._decode_from(count)) as decoded:
            for _ in takewhile(lambda each: each.time < time, decoded):
                count += 1
        return count

    def fit_mask(self, labels: Labels) -> Labels:
        if labels.shape != self._start.stored_shape:
            return labels
        size = self._start.shown_shape[::-1]
        return np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.int32)

    def _decode_from(self, first: int, threads: int = 1) -> Generator[Decoded, None, None]:
        """Seek where the frame table allows, and else decode from the start."""
        table = self._table_with(first) if first else None
        if table and table.stamps:
            known = min(first, len(table.stamps) - 1)
            for key in table.keys_before(table.stamps[known]):
                with open_video(self.path, threads) as (container, stream):
                    with suppress(av.FFmpegError):
                        container.seek(key, stream=stream)
                    frames = whole_frames(container, stream, self.path)
                    if (found := _advance_to(table.stamps[known], frames)) is not None:
                        decoded = timed(chain([found], frames), stream, known, self._start.stamp)
                        yield from dropwhile(lambda each: each.number < first, decoded)
                        return
        with open_video(self.path, threads) as (container, stream):
            decoded = timed(whole_frames(container, stream, self.path), stream)
            yield from dropwhile(lambda each: each.number < first, decoded)

    def _table_with(self, index: int) -> FrameTable:
        """The table grows by doubling, so an early frame of a long file is found at once."""
        start = self._start
        if start.stamp is None or start.interlaced:
            return FrameTable([], [], final=True)
        with self._table_lock:
            if not self._table.final and index >= len(self._table.stamps):
                self._table = read_frame_table(self.path, start.stamp, 2 * index + 1)
            return self._table

    @cached_property
    def _start(self) -> _Start:
        with open_video(self.path) as (container, stream):
            first = next(whole_frames(container, stream, self.path), None)
            if first is None:
                raise VsegError(f"{self.path} has no frames")
            geometry = Geometry.of(container, stream, first)
            return _Start(
                timestamp(first),
                stream.time_base or Fraction(1),
                geometry,
                geometry.shape(first, stretched=False),
                geometry.shape(first, stretched=True),
                first.interlaced_frame,
                deep_format(first),
            )

    @cached_property
    def _levels(self) -> Levels | None:
        return Levels.of(self._probes()) if self._start.deep_format else None

    def _probes(self) -> Iterator[Samples]:
        """Key frames spread over the video."""
        for step in range(PROBES):
            with suppress(VsegError), open_video(self.path) as (container, stream):
                if step:
                    offset = (container.duration or 0) * step // (PROBES - 1)
                    container.seek((container.start_time or 0) + offset)
                if frame := next(whole_frames(container, stream, self.path), None):
                    yield frame.to_ndarray(format=self._start.deep_format, threads=1)


def _advance_to(stamp: int, frames: Iterator[av.VideoFrame]) -> av.VideoFrame | None:
    """The frame with this timestamp, if it comes at or after a key frame."""
    with suppress(VsegError, av.FFmpegError):  # Decoding from further back tells what is wrong.
        for frame in dropwhile(lambda frame: not frame.key_frame, frames):
            if (found := timestamp(frame)) is None or found >= stamp:
                return frame if found == stamp else None
    return None

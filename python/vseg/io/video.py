"""A video file as a clip."""

import math
import threading
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, dropwhile, takewhile
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.io.clip import Prefetch, SourceFrame, Span, check_fps, in_turn, numbered_stem
from vseg.io.concealment import Picture
from vseg.io.damage_report import DamageReport
from vseg.io.decoding import Decoded, deinterlaced, pictures, timed
from vseg.io.display import Display, Geometry, deep_format
from vseg.io.frame_rate import is_bare, usual_rate
from vseg.io.frame_table import FrameTable, read_frame_table
from vseg.io.levels import PROBES, Levels, Samples
from vseg.io.looks import ColourTags
from vseg.io.packets import Landmark, open_video, read_landmarks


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
    colours: ColourTags


class VideoClip:
    """The main video stream of any file that FFmpeg reads."""

    def __init__(
        self, path: Path, fps: float | None = None, geometry: Geometry | None = None
    ) -> None:
        """`fps` overrules the rate of a bare stream, and `geometry` that of any."""
        self.path, self._geometry = path, geometry
        self.files: Sequence[Path] = (path,)
        with open_video(path) as (container, stream):
            self.has_times = not is_bare(container)
            packets = container.demux(stream)
            self.fps = usual_rate(container, stream, packets) if fps is None else check_fps(fps)
            seconds = (container.duration or 0) / av.time_base
            self.length_hint: int | None = stream.frames or round(seconds * self.fps) or None
        self._table, self._table_lock = FrameTable([], [], final=False), threading.Lock()
        self.damage = DamageReport(path, self.fps)

    @property
    def colours(self) -> ColourTags:
        return self._start.colours

    @property
    def shape(self) -> tuple[int, int]:
        return self._start.shown_shape

    @cached_property
    def landmarks(self) -> list[Landmark]:
        """Of a file whose clock may restart. Reading them takes a pass over its packets."""
        return read_landmarks(self.path, self.fps)

    @property
    def origin(self) -> float:
        """The first frame's time on the file's own clock, in seconds."""
        return float((self._start.stamp or 0) * self._start.time_base)

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        return self.frames_ahead(first, in_turn)

    def frames_ahead(
        self, first: int, prefetch: Prefetch, *, planes: bool = False
    ) -> Generator[SourceFrame, None, None]:
        display = Display(self.path, self._start.geometry, self._levels)
        with closing(self._played_from(first)) as played, closing(prefetch(played)) as frames:
            for each in frames:
                shown = _shown(each, display)
                yield replace(shown, planes=display.planes(each.frame)) if planes else shown

    def frames_during(self, spans: Iterable[Span]) -> Generator[SourceFrame, None, None]:
        display, last = Display(self.path, self._start.geometry, self._levels), None
        with ExitStack() as stack:
            for start, end in spans:
                first = self._known_before(start)
                if last is None or self._has_key_between(last.number, first):
                    stack.close()
                    played = stack.enter_context(closing(self._played_from(first)))
                    last = next(played, None)
                while last is not None and last.time < end:
                    if last.time >= start:
                        yield _shown(last, display)
                    last = next(played, None)
                if last is None:
                    return

    def previews(
        self, first: int, wanted: Callable[[float], bool], area: int, threads: int
    ) -> Generator[SourceFrame, None, None]:
        display = Display(self.path, self._start.geometry, self._levels, area)
        with closing(self.damage.watch(self._decode_from(first, threads))) as decoded:
            yield from (_shown(each, display) for each in decoded if wanted(each.time))

    def count_before(self, time: float) -> int:
        count = self._known_before(time)
        if not self.has_times or count + 1 < len(self._table.stamps):
            return count + (time > 0)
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

    def _known_before(self, time: float) -> int:
        """The last frame that is known, without decoding, to come before `time`; else 0."""
        if not self.has_times:
            return max(math.ceil(time * self.fps) - 1, 0)
        start = self._start
        stamp = (start.stamp or 0) + time / start.time_base
        table = self._table_with(0)
        while not table.final and not (table.stamps and table.stamps[-1] >= stamp):
            table = self._table_with(len(table.stamps))
        return max(bisect_left(table.stamps, stamp) - 1, 0)

    def _has_key_between(self, earlier: int, later: int) -> bool:
        """Whether a seek to the later frame would save decoding."""
        table = self._table
        if not earlier < later < len(table.stamps):
            return False
        return any(key > table.stamps[earlier] for key in table.keys_before(table.stamps[later]))

    def _played_from(self, first: int) -> Generator[Decoded, None, None]:
        # Deinterlacing looks at the frame before.
        decoded = self._decode_from(max(first - self._start.interlaced, 0))
        with closing(self.damage.watch(decoded)) as frames:
            yield from dropwhile(lambda each: each.number < first, deinterlaced(frames))

    def _decode_from(self, first: int, threads: int = 1) -> Generator[Decoded, None, None]:
        """Seek where the frame table allows, and else decode from the start."""
        time_base = self._start.time_base if self.has_times else None
        table = self._table_with(first) if first else None
        if table and table.stamps:
            known = min(first, len(table.stamps) - 1)
            for key in table.keys_before(table.stamps[known]):
                with open_video(self.path, threads) as (container, stream):
                    with suppress(av.FFmpegError):
                        _prime(container, stream)
                        container.seek(key, stream=stream)
                    frames = pictures(container, stream, self.path, self.fps, from_key=True)
                    if (found := _advance_to(table.stamps[known], frames)) is not None:
                        rest = chain([found], frames)
                        decoded = timed(rest, self.fps, time_base, known, self._start.stamp)
                        yield from dropwhile(lambda each: each.number < first, decoded)
                        return
        with open_video(self.path, threads) as (container, stream):
            decoded = timed(pictures(container, stream, self.path, self.fps), self.fps, time_base)
            yield from dropwhile(lambda each: each.number < first, decoded)

    def _table_with(self, index: int) -> FrameTable:
        """The table grows by doubling, so an early frame of a long file is found at once."""
        start = self._start
        if start.stamp is None or start.interlaced:
            return FrameTable([], [], final=True)
        with self._table_lock:
            if not self._table.final and index >= len(self._table.stamps):
                self._table = read_frame_table(self.path, self.fps, start.stamp, 2 * index + 1)
            return self._table

    @cached_property
    def _start(self) -> _Start:
        with open_video(self.path) as (container, stream):
            picture = next(pictures(container, stream, self.path, self.fps), None)
            if picture is None:
                raise VsegError(f"{self.path} has no frames")
            first = picture.frame
            geometry = self._geometry or Geometry.of(container, stream, first)
            return _Start(
                picture.stamp,
                stream.time_base or Fraction(1),
                geometry,
                geometry.shape(first, stretched=False),
                geometry.shape(first, stretched=True),
                first.interlaced_frame,
                deep_format(first),
                ColourTags.of(first),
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
                if picture := next(pictures(container, stream, self.path, self.fps), None):
                    yield picture.frame.to_ndarray(format=self._start.deep_format, threads=1)


def _shown(decoded: Decoded, display: Display) -> SourceFrame:
    index = decoded.number
    return SourceFrame(index, decoded.time, numbered_stem(index), display.show(decoded.frame))


def _prime(container: InputContainer, stream: av.VideoStream) -> None:
    """Old x264 wrote 4:4:4 wrongly. FFmpeg mends that once the first packet has named it."""
    context = stream.codec_context
    if context.name == "h264" and "444" in (context.pix_fmt or ""):
        stream.decode(next(container.demux(stream)))


def _advance_to(stamp: int, frames: Iterator[Picture]) -> Picture | None:
    """The picture with this timestamp, unless the first one already comes after it."""
    with suppress(VsegError, av.FFmpegError):  # Decoding from further back tells what is wrong.
        for picture in frames:
            if picture.stamp is None or picture.stamp >= stamp:
                return picture if picture.stamp == stamp else None
    return None

"""Decode a video file to upright RGB frames, and notice when it breaks off."""

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.clip import SourceFrame, numbered_stem
from vseg.io.limits import check_size
from vseg.io.packets import VideoPackets, frame_rate, open_video, timestamp
from vseg.io.truncation import is_truncated

MAX_STEP = 1.5  # Frame periods. A longer step after damage means that a frame is missing.


class VideoClip:
    """The main video stream of any file that FFmpeg reads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: Sequence[Path] = (path,)
        with open_video(self.path) as (container, stream):
            self.fps = frame_rate(stream)
            seconds = (container.duration or 0) / av.time_base
            self.length_hint: int | None = stream.frames or round(seconds * self.fps) or None

    @cached_property
    def origin(self) -> float:
        """The first frame's time on the file's own clock, in seconds."""
        with open_video(self.path) as (container, stream):
            first = next(self._decode(container, stream), None)
            return float(((first and timestamp(first)) or 0) * (stream.time_base or 0))

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        # Seeking is unreliable at a variable rate, so frames before `first` are decoded too.
        with open_video(self.path) as (container, stream):
            reformatter, start, time = VideoReformatter(), None, -1 / self.fps
            for index, frame in enumerate(self._decode(container, stream)):
                if index == 0:
                    matrix = _display_matrix(frame)
                ticks = timestamp(frame)
                start = ticks if start is None else start
                stamp = time
                if ticks is not None and start is not None and stream.time_base:
                    stamp = float((ticks - start) * stream.time_base)
                time = stamp if stamp > time else time + 1 / self.fps
                if index >= first:
                    image = _upright(self._to_rgb(frame, stream, reformatter), matrix)
                    yield SourceFrame(index, time, numbered_stem(index), image)

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        """Every frame up to the first one that is missing or patched up."""
        damaged, previous = False, None
        for frame in self._frames_and_damage(container, stream):
            if frame is None:
                damaged = True
                continue
            if frame.is_corrupt and previous is None and not frame.key_frame:
                continue  # A recording that was cut in between key frames starts like this.
            if frame.is_corrupt or (damaged and not self._follows(frame, previous)):
                damaged = True
                break
            previous = frame
            yield frame
        if damaged:
            cause = "truncated" if is_truncated(self.path) else "damaged"
            raise VsegError(f"{self.path}: the file is {cause}")

    def _frames_and_damage(
        self, container: InputContainer, stream: av.VideoStream
    ) -> Iterator[av.VideoFrame | None]:
        """None stands for damage, and is followed by the frames that the decoder still held."""
        started = False
        for packet, lossy in VideoPackets(container, stream):
            started |= packet.is_keyframe
            try:
                frames = None if lossy else packet.decode()
            except av.InvalidDataError:
                frames = None
            if frames is None and started:
                yield None
                break
            yield from frames or ()
        else:
            if is_truncated(self.path):
                yield None
        yield from stream.decode(_end_of_stream(stream))

    def _follows(self, frame: av.VideoFrame, previous: av.VideoFrame | None) -> bool:
        if previous is None or frame.time is None or previous.time is None:
            return previous is None
        return frame.time - previous.time < MAX_STEP / self.fps

    def _to_rgb(
        self, frame: av.VideoFrame, stream: av.VideoStream, reformatter: VideoReformatter
    ) -> Pixels:
        width = round(frame.width * (stream.sample_aspect_ratio or 1))
        check_size(width, frame.height, self.path)
        rgb = reformatter.reformat(frame, width, frame.height, "rgb24", threads=1).to_ndarray()
        return np.asarray(rgb, np.uint8)


def _end_of_stream(stream: av.VideoStream) -> Any:
    """An empty packet makes the decoder give up its frames, which take their time base from it."""
    packet = av.Packet()
    packet.stream = stream
    if stream.time_base:
        packet.time_base = stream.time_base
    return packet


def _display_matrix(frame: av.VideoFrame) -> list[int]:
    """The 2x2 part, which may mirror as well as turn; `frame.rotation` would miss that."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return [1, 0, 0, 1]
    return [int(entry) for entry in np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]]]


def _upright(image: Pixels, matrix: list[int]) -> Pixels:
    a, b, c, d = matrix
    if abs(b) > abs(a):
        image, a, d = image.swapaxes(0, 1), c, b
    return np.array(image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1], order="C")

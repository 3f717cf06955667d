"""Decode a video file to upright RGB frames, and notice when it breaks off."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.clip import DEFAULT_FPS, SourceFrame, numbered_stem
from vseg.io.limits import MAX_PIXELS, check_size


class VideoClip:
    """The main video stream of any file that FFmpeg reads."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.files: Sequence[Path] = (path,)
        with self._open() as (container, stream):
            self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            seconds = (container.duration or 0) / av.time_base
            self.length_hint: int | None = stream.frames or round(seconds * self.fps) or None

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        # Seeking is unreliable at a variable rate, so frames before `first` are decoded too.
        with self._open() as (container, stream):
            reformatter, start, time = VideoReformatter(), None, -1 / self.fps
            for index, frame in enumerate(self._decode(container, stream)):
                if start is None:
                    start = frame.time
                stamp = time if frame.time is None or start is None else frame.time - start
                time = stamp if stamp > time else time + 1 / self.fps
                if index >= first:
                    image = self._displayed(frame, stream, reformatter)
                    yield SourceFrame(index, time, numbered_stem(index), image)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            # An absolute path, because FFmpeg takes "name:" for a protocol.
            with av.open(str(self._path.absolute()), metadata_errors="replace") as container:
                if not container.streams.video:
                    raise VsegError(f"{self._path}: the file has no video stream")
                stream = container.streams.video[0]
                check_size(stream.width, stream.height, self._path)
                stream.codec_context.thread_count = 1
                stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
                yield container, stream
        except av.FFmpegError as error:
            raise VsegError(f"{self._path}: cannot decode: {error.strerror}") from error

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise VsegError(f"{self._path}: the file is truncated or damaged")
            yield from packet.decode()

    def _displayed(
        self, frame: av.VideoFrame, stream: av.VideoStream, reformatter: VideoReformatter
    ) -> Pixels:
        width = round(frame.width * (stream.sample_aspect_ratio or 1))
        check_size(width, frame.height, self._path)
        rgb = reformatter.reformat(frame, width, frame.height, "rgb24", threads=1).to_ndarray()
        return np.array(np.rot90(rgb, round(frame.rotation / 90)), np.uint8, order="C")

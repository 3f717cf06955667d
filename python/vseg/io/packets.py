"""Open a video file, and read its packets on one clock."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from vseg.errors import VsegError
from vseg.io.clip import DEFAULT_FPS
from vseg.io.limits import MAX_PIXELS, check_size
from vseg.io.truncation import is_truncated

Packet: TypeAlias = "av.Packet[Any]"

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS), "threads": "1"}
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg plays text files as video.
GENERATE_TIMES, CLOCK_MAY_RESTART = 0x1, 0x200  # AVFMT_FLAG_GENPTS and AVFMT_TS_DISCONT.
JOIN_REACH = 2  # Packets. FFmpeg's parser flags the break at a join up to this far before it.


@contextmanager
def open_video(path: Path, threads: int = 1) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file and its main video stream. FFmpeg's errors in the block become `VsegError`."""
    try:
        # An absolute path, because FFmpeg takes "name:" for a protocol.
        url = str(path.absolute())
        with av.open(url, options=dict(DECODER_OPTIONS), metadata_errors="replace") as file:
            # Where a file stores no presentation times, FFmpeg's guesses are in the wrong order.
            file.flags &= ~GENERATE_TIMES
            stream = _main_stream(file, path)
            stream.codec_context.options = {**DECODER_OPTIONS, "threads": str(threads)}
            stream.thread_count, stream.thread_type = threads, "AUTO"
            yield file, stream
    except av.FFmpegError as error:
        cause = error.strerror
        if is_truncated(path):
            cause = "the file is truncated"
        elif isinstance(error, av.InvalidDataError | av.EOFError):
            cause = "it is damaged or not a video"
        raise VsegError(f"{path}: cannot decode: {cause}") from error


def _main_stream(container: InputContainer, path: Path) -> av.VideoStream:
    for stream in container.streams.video:
        if stream.codec_context is None:
            raise VsegError(f"{path}: cannot decode: its video codec is unknown")
        cover_art = stream.disposition & Disposition.attached_pic
        if not cover_art and stream.codec_context.name not in TEXT_CODECS:
            check_size(stream.width or 1, stream.height or 1, path)
            return stream
    raise VsegError(f"{path}: the file has no video stream")


def frame_rate(stream: av.VideoStream) -> float:
    """The mean frames a second."""
    return float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)


def may_be_joined(container: InputContainer) -> bool:
    """Whether files of this format can be put end to end, as those of MPEG-TS can."""
    return bool(container.format.flags & CLOCK_MAY_RESTART)


class VideoPackets:
    """The packets of a stream. Where joined recordings restart the clock, it runs on."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self._container, self._stream = container, stream
        self.shift = 0
        """The ticks that were added to the timestamps of the last packet."""

    def __iter__(self) -> Iterator[tuple[Packet, bool]]:
        """Each packet, and whether some of its data is lost."""
        packets = (packet for packet in self._container.demux(self._stream) if packet.size)
        if not may_be_joined(self._container):
            yield from ((packet, packet.is_corrupt) for packet in packets)
            return
        period = round(1 / (frame_rate(self._stream) * (self._stream.time_base or 1)))
        previous, end = None, 0
        for packet, ahead in _with_lookahead(packets):
            if packet.dts is not None:
                start = packet.dts if packet.pts is None else packet.pts
                if previous is not None and packet.dts < previous:
                    self.shift = end - start
                previous, end = packet.dts, max(end, start + self.shift + period)
                packet.dts += self.shift
            if packet.pts is not None:
                packet.pts += self.shift
            # A join breaks the transport's packet count as a loss does; the decoder tells which.
            at_join = any(each.is_keyframe for each in (packet, *ahead))
            yield packet, packet.is_corrupt and not at_join


def _with_lookahead(packets: Iterator[Packet]) -> Iterator[tuple[Packet, deque[Packet]]]:
    held: deque[Packet] = deque()
    for packet in chain(packets, [None] * JOIN_REACH):
        if packet is not None:
            held.append(packet)
        if held and (packet is None or len(held) > JOIN_REACH):
            yield held.popleft(), held


def timestamp(frame: av.VideoFrame) -> int | None:
    """When a decoded frame is shown, in ticks of its stream."""
    return frame.dts if frame.pts is None else frame.pts

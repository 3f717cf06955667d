"""Open a video file, and read its packets on one clock."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from vseg.errors import VsegError
from vseg.io.clock import SHORTEST_PAUSE
from vseg.io.limits import MAX_PIXELS, check_size
from vseg.io.truncation import is_truncated

Packet: TypeAlias = "av.Packet[Any]"

DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS), "threads": "1"}
LOCAL_PROTOCOLS = "file,crypto,data"  # A playlist must not lead to the network.
TEXT_CODECS = ("ansi", "bintext", "xbin", "idf")  # FFmpeg plays text files as video.
GENERATE_TIMES, CLOCK_MAY_RESTART = 0x1, 0x200  # AVFMT_FLAG_GENPTS and AVFMT_TS_DISCONT.
JOIN_REACH = 2  # Packets. FFmpeg's parser flags the break at a join up to this far before it.
LONGEST_LOSS = 10.0  # Seconds. A longer outage is a pause, and its frames are not counted.


@contextmanager
def open_video(path: Path, threads: int = 1) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file and its main video stream. FFmpeg's errors in the block become `VsegError`."""
    try:
        # An absolute path, because FFmpeg takes "name:" for a protocol.
        url = str(path.absolute())
        options = DECODER_OPTIONS | {"protocol_whitelist": LOCAL_PROTOCOLS}
        with av.open(url, options=options, metadata_errors="replace") as file:
            # Where a file stores no presentation times, FFmpeg's guesses are in the wrong order.
            file.flags &= ~GENERATE_TIMES
            stream = main_stream(file, path)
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


def main_stream(container: InputContainer, path: Path | str) -> av.VideoStream:
    for stream in container.streams.video:
        if stream.codec_context is None:
            raise VsegError(f"{path}: cannot decode: its video codec is unknown")
        cover_art = stream.disposition & Disposition.attached_pic
        if not cover_art and stream.codec_context.name not in TEXT_CODECS:
            check_size(stream.width or 1, stream.height or 1, path)
            return stream
    raise VsegError(f"{path}: the file has no video stream")


def may_be_joined(container: InputContainer) -> bool:
    """Whether files of this format can be put end to end, as those of MPEG-TS can."""
    return bool(container.format.flags & CLOCK_MAY_RESTART)


class Received(NamedTuple):
    packet: Packet
    lossy: bool
    """Whether some of its data is lost."""
    lost: int
    """How many frames before it are lost altogether."""
    is_last: bool


class VideoPackets:
    """The packets of a stream. Where joined recordings restart the clock, it runs on."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, fps: float) -> None:
        self._container, self._stream, self._fps = container, stream, fps
        self.shift = 0
        """The ticks that were added to the timestamps of the last packet."""

    def __iter__(self) -> Iterator[Received]:
        packets = _with_lookahead(p for p in self._container.demux(self._stream) if p.size)
        if not may_be_joined(self._container):
            yield from (Received(each, each.is_corrupt, 0, not ahead) for each, ahead in packets)
            return
        period = 1 / (self._fps * (self._stream.time_base or 1))
        previous, end = None, 0
        longest_loss: deque[float] = deque([0], JOIN_REACH + 1)  # Seconds, by the last packets.
        for packet, ahead in packets:
            lost, at_join = 0, packet.is_corrupt and _is_at_join([packet, *ahead], period)
            if packet.dts is not None:
                start = packet.dts if packet.pts is None else packet.pts
                if previous is not None and packet.dts < previous:
                    self.shift = end - start
                elif previous is not None:
                    lost = max(round((packet.dts - previous) / period) - 1, 0)
                previous, end = packet.dts, max(end, start + self.shift + round(period))
                packet.dts += self.shift
            if packet.pts is not None:
                packet.pts += self.shift
            longest_loss.append(packet.is_corrupt * (SHORTEST_PAUSE if at_join else LONGEST_LOSS))
            lost = lost if lost / self._fps <= max(longest_loss) else 0
            yield Received(packet, packet.is_corrupt and not at_join, lost, not ahead)


def _is_at_join(packets: list[Packet], period: float) -> bool:
    """Whether the first one is flagged for a join, which breaks the transport's count as loss does.

    A recording starts with a key frame, on a clock of its own or right where the flag points.
    """
    stamps = [each.dts for each in packets if each.dts is not None]
    longest = period + SHORTEST_PAUSE / packets[0].time_base
    jumps = any(not 0 <= after - before <= longest for before, after in pairwise(stamps))
    return any(each.is_keyframe for each in (packets if jumps else packets[JOIN_REACH:]))


class Landmark(NamedTuple):
    """A place from which to read a file whose clock may restart, and so cannot be sought by."""

    time: float
    """Seconds, on the clock that runs on."""
    position: int
    """Bytes."""
    shift: Fraction
    """The seconds that are added to the timestamps there."""


def read_landmarks(path: Path, fps: float) -> list[Landmark]:
    """One for each second, and one at the start of each recording."""
    marks: list[Landmark] = []
    with open_video(path) as (container, stream):
        packets = VideoPackets(container, stream, fps)
        for packet, *_ in packets:
            if packet.dts is not None and packet.pos is not None:
                tick = packet.time_base
                mark = Landmark(float(packet.dts * tick), packet.pos, packets.shift * tick)
                if not marks or mark.time >= marks[-1].time + 1 or mark.shift != marks[-1].shift:
                    marks.append(mark)
    return marks


def _with_lookahead(packets: Iterator[Packet]) -> Iterator[tuple[Packet, deque[Packet]]]:
    held: deque[Packet] = deque()
    for packet in chain(packets, [None] * JOIN_REACH):
        if packet is not None:
            held.append(packet)
        if held and (packet is None or len(held) > JOIN_REACH):
            yield held.popleft(), held


def timestamp(frame: "av.VideoFrame | Packet") -> int | None:
    """When a frame is shown, in ticks of its stream."""
    return frame.dts if frame.pts is None else frame.pts

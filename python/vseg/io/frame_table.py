"""The timestamps of a video's frames, read from its packets without decoding them."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from vseg.io.packets import Packet, VideoPackets, open_video

# Each of their packets is one frame, unless the video is interlaced. VP8, for one, has hidden ones.
COUNTABLE_CODECS = frozenset(
    {"h264", "hevc", "vp9", "av1", "mpeg2video", "mpeg4", "msmpeg4v2", "msmpeg4v3", "mjpeg"}
    | {"prores", "dnxhd", "ffv1", "huffyuv", "utvideo", "rawvideo", "png"}
)
MAX_REORDERING = 32  # Packets. No frame is stored further than this from where it is shown.
MPEG4_PLACEHOLDER = 19  # Bytes. An MPEG-4 packet this small may stand for no frame.


@dataclass(frozen=True, slots=True)
class FrameTable:
    """Where the frames are, as far as the packets tell that for certain. It may be empty."""

    stamps: list[int]
    """The timestamp of each frame, by its index."""
    key_stamps: list[int]
    """Those of the key frames."""
    final: bool
    """Whether more packets would add nothing."""

    def keys_before(self, stamp: int) -> list[int]:
        """The key frames from which to try reaching a frame, best first: a seek may overshoot."""
        end = bisect_right(self.key_stamps, stamp)
        return self.key_stamps[max(end - 2, 1) : end][::-1]


def is_one_frame(packet: Packet) -> bool:
    """Whether a packet of progressive video is certain to hold just one."""
    codec = packet.stream.codec_context.codec.canonical_name
    return codec in COUNTABLE_CODECS and (codec != "mpeg4" or packet.size > MPEG4_PLACEHOLDER)


def read_frame_table(path: Path, fps: float, origin: int, length: int) -> FrameTable:
    """The table of at least `length` frames, if it can be had. The first has the stamp `origin`."""
    limit, rows, ended = length + 2 * MAX_REORDERING, [], False
    with open_video(path) as (container, stream):
        if stream.pix_fmt == "pal8":  # A palette comes in an early packet, which a seek would miss.
            return FrameTable([], [], final=True)
        packets = VideoPackets(container, stream, fps)
        for packet, _, lost, _ in islice(packets, limit):
            if lost or packets.shift or not is_one_frame(packet):
                break
            rows.append((packet.pts, packet.dts, packet.is_keyframe, packet.is_discard))
        else:
            ended = len(rows) < limit
        # Where no presentation times are stored, a frame gets the time of the packet that frees it.
        unordered = container.format.name in ("avi", "asf")
    stamped = [(dts if unordered else pts, key, hidden) for pts, dts, key, hidden in rows]
    known = [(stamp, key, hidden) for stamp, key, hidden in stamped if stamp is not None]
    stamps = sorted(stamp for stamp, _, hidden in known if stamp >= origin and not hidden)
    if len(known) < len(rows) or stamps[:1] != [origin] or any(a == b for a, b in pairwise(stamps)):
        return FrameTable([], [], final=True)
    key_stamps = sorted(stamp for stamp, key, _ in known if key)
    certain = stamps if ended else stamps[:-MAX_REORDERING]
    return FrameTable(certain, key_stamps, final=len(rows) < limit)

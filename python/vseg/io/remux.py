"""Cut a part out of a video without encoding it again."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, takewhile
from pathlib import Path

import av
from av.container import InputContainer

from vseg.errors import VsegError
from vseg.io.atomic import atomic_path
from vseg.io.packets import Packet, open_video
from vseg.io.sound import Soundtrack, sound_stream
from vseg.io.video import VideoClip

INDEXED_FORMATS = {"mp4", "matroska"}  # They seek to key frames, and store every frame's time.
MP4_CODECS = {"h264", "hevc", "av1", "vp9", "mpeg4"}
LONGEST_LEAD = 20.0  # Seconds from the key frame before a part to its start.
REORDERED = 16  # Packets. No codec stores a frame further from its turn.
MUXER_OPTIONS = {"movflags": "faststart"}


def is_indexed(clip: VideoClip) -> bool:
    with open_video(clip.path) as (container, _):
        return not INDEXED_FORMATS.isdisjoint(container.format.name.split(","))


def copy_part(clip: VideoClip, start: float, end: float, path: Path) -> bool:
    """Write the frames between two times, and their sound, as an MP4, if they can be copied.

    Decoding needs the packets from the key frame before `start` on. They get negative times,
    which the file's edit list tells players to skip.
    """
    with open_video(clip.path) as (container, stream):
        tick, codec = stream.time_base, stream.codec_context.codec.canonical_name
        if tick is None or codec not in MP4_CODECS or not is_indexed(clip):
            return False
        first, last = (round((clip.origin + time) / tick) for time in (start, end))
        try:
            container.seek(first, stream=stream)
            packets = takewhile(lambda p: p.size and not p.is_corrupt, container.demux(stream))
            key = next(packets, None)
            if not (key and key.is_keyframe and 0 <= first - _shown_at(key) <= LONGEST_LEAD / tick):
                return False
            needed = _shifted(_needed(key, packets, last), first, round(1 / (clip.fps * tick)))
            with atomic_path(path) as partial:
                _write(clip, stream, needed, (start, end), partial)
        except (av.FFmpegError, VsegError):  # No index, or times that MP4 refuses.
            return False
    return True


def _write(
    clip: VideoClip,
    stream: av.VideoStream,
    packets: Iterable[Packet],
    span: tuple[float, float],
    path: Path,
) -> None:
    (start, end), container = span, stream.container
    assert isinstance(container, InputContainer)
    with av.open(str(path.absolute()), "w", "mp4", MUXER_OPTIONS) as output, ExitStack() as stack:
        video, sound = output.add_stream_from_template(stream, opaque=True), None
        if original := sound_stream(container):
            sound = Soundtrack(clip, original, output)
            stack.callback(sound.release)
            sound.cue(start, 0.0)
        for packet in packets:
            time, packet.stream = start + float(_shown_at(packet) * packet.time_base), video
            output.mux(packet)
            if sound:
                sound.play_until(min(time, end))
        if sound:
            sound.play_until(end)
            sound.finish()


def _needed(key: Packet, later: Iterable[Packet], end: int) -> Iterator[Packet]:
    """Up to the last packet that is shown before `end`, without those shown before the key."""
    held: list[Packet] = []
    start = _shown_at(key)
    for packet in chain([key], later):
        if _shown_at(packet) >= start:
            held.append(packet)
        if start <= _shown_at(packet) < end or packet is key:
            yield from held
            held = []
        if len(held) > REORDERED:
            return


def _shifted(packets: Iterable[Packet], zero: int, period: int) -> Iterator[Packet]:
    """Matroska leaves the first few packets without the decoding time that MP4 needs."""
    for number, packet in enumerate(packets):
        if number == 0:
            early = _shown_at(packet) - REORDERED * period
        packet.dts = (early + number * period if packet.dts is None else packet.dts) - zero
        packet.pts = _shown_at(packet) - zero
        yield packet


def _shown_at(packet: Packet) -> int:
    assert packet.pts is not None
    return packet.pts

"""Carry the sound of a video into another, in step with its frames."""

from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, pairwise
from typing import TypeAlias

import av
from av.container import InputContainer, OutputContainer

from vseg.io.packets import Packet, may_be_joined, open_video
from vseg.io.video import VideoClip

Piece: TypeAlias = "Packet | av.AudioFrame"
"""One AAC frame's worth of sound, encoded or not."""

SAMPLE_RATE, AAC_FRAME, BITS_PER_CHANNEL = 48_000, 1024, 128_000
MAX_SLIP = 0.04  # Seconds by which sound may be off before it is skipped or paused. Nobody sees it.
SEEK_MARGIN = 2.0  # Seconds. Muxers store sound up to about this far ahead of its picture.


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    """The first sound track that FFmpeg can decode."""
    playable = (s for s in container.streams.audio if s.codec_context and s.sample_rate)
    return next(playable, None)


class Soundtrack:
    """An AAC track of `output`. The clip's sound is copied if it is AAC, and encoded otherwise.

    Times are in seconds, on the clock of the clip's frames.
    """

    def __init__(self, clip: VideoClip, original: av.AudioStream, output: OutputContainer) -> None:
        self._clip, self._output = clip, output
        context = original.codec_context
        self._copied = context.name == "aac"
        if self._copied:
            self._stream = output.add_stream_from_template(original)
            self._rate, self._samples = context.sample_rate, context.frame_size or AAC_FRAME
        else:
            layout = "mono" if context.channels == 1 else "stereo"
            self._stream = output.add_stream("aac", SAMPLE_RATE, layout=layout)
            self._stream.bit_rate = BITS_PER_CHANNEL * self._stream.channels
            self._rate, self._samples = SAMPLE_RATE, AAC_FRAME
        self._stream.time_base = Fraction(1, self._rate)
        self._pieces: Generator[tuple[float, Piece], None, None] | None = None
        self._held: tuple[float, Piece] | None = None
        self._start = self._shift = 0.0
        self._next_sample: int | None = None

    def cue(self, time: float, output_time: float) -> None:
        """Let the sound from `time` on be heard from `output_time` on."""
        self.release()
        self._pieces, self._held = self._read(time), None
        self._start, self._shift = time, output_time - time
        if self._next_sample is None:  # A decoder needs the piece before the first that is heard.
            self._start -= self._samples / self._rate

    def play_until(self, end: float) -> None:
        assert self._pieces is not None
        while held := self._held or next(self._pieces, None):
            time, piece = held
            middle = time + self._samples / self._rate / 2
            self._held = held if middle >= end else None
            if self._held:
                return
            if middle >= self._start:
                self._write(piece, round((time + self._shift) * self._rate))

    def finish(self) -> None:
        if not self._copied:
            self._output.mux(self._stream.encode())

    def release(self) -> None:
        """Close the clip's file."""
        if self._pieces is not None:
            self._pieces.close()

    def _write(self, piece: Piece, sample: int) -> None:
        if self._next_sample is not None:
            slip = (sample - self._next_sample) / self._rate
            if slip < -MAX_SLIP:
                return
            if slip <= MAX_SLIP:
                sample = self._next_sample
        self._next_sample = sample + self._samples
        piece.time_base, piece.pts = Fraction(1, self._rate), sample
        if isinstance(piece, av.AudioFrame):
            self._output.mux(self._stream.encode(piece))
        else:
            piece.dts, piece.duration, piece.stream = sample, self._samples, self._stream
            self._output.mux(piece)

    def _read(self, start: float) -> Generator[tuple[float, Piece], None, None]:
        origin = self._clip.origin
        with (
            open_video(self._clip.path) as (container, _),
            suppress(av.InvalidDataError),  # The frames report the damage, if it reaches them.
        ):
            stream = sound_stream(container)
            assert stream is not None
            earliest = origin + start - SEEK_MARGIN
            packets: Iterable[Packet] = (each for each in container.demux(stream) if each.size)
            if may_be_joined(container):
                mark = _landmark_before(self._clip, earliest) if start > SEEK_MARGIN else 0
                if mark:
                    position = self._clip.landmarks[mark].position
                    container.seek(position, unsupported_byte_offset=True)
                packets = _running_on(packets, _shifts(self._clip, mark))
            elif start > SEEK_MARGIN:
                with suppress(av.FFmpegError):  # Then it is read from the start.
                    container.seek(round(earliest * av.time_base))
            packets = (each for each in packets if _seconds(each, earliest) >= earliest)
            time = origin
            for piece in packets if self._copied else self._decoded(packets):
                time = _seconds(piece, time)
                yield time - origin, piece
                time += self._samples / self._rate

    def _decoded(self, packets: Iterable[Packet]) -> Iterator[av.AudioFrame]:
        """A broadcast may change its channels on the way, which takes a new resampler."""
        for _, frames in groupby(
            _frames(packets), lambda frame: (frame.format.name, frame.layout.name, frame.rate)
        ):
            resampler = av.AudioResampler("fltp", self._stream.layout, SAMPLE_RATE, AAC_FRAME)
            for frame in frames:
                yield from resampler.resample(frame)
            yield from (rest for rest in resampler.resample(None) if rest.samples == AAC_FRAME)


def _frames(packets: Iterable["av.Packet[av.AudioStream]"]) -> Iterator[av.AudioFrame]:
    for packet in packets:
        with suppress(av.FFmpegError):  # A player is silent for a bad packet, and goes on.
            yield from packet.decode()


def _seconds(piece: Piece, default: float) -> float:
    if piece.pts is None or piece.time_base is None:
        return default
    return float(piece.pts * piece.time_base)


def _running_on(packets: Iterable[Packet], shifts: Iterator[Fraction]) -> Iterator[Packet]:
    """Where the clock restarts, shift the sound as the pictures of that recording are shifted."""
    previous, shift = None, next(shifts)
    for packet in packets:
        if packet.pts is not None:
            if previous is not None and packet.pts < previous:
                shift = next(shifts, shift)
            previous = packet.pts
            packet.pts += round(shift / packet.time_base)
        yield packet


def _landmark_before(clip: VideoClip, time: float) -> int:
    return max(bisect_right(clip.landmarks, time, key=lambda mark: mark.time) - 1, 0)


def _shifts(clip: VideoClip, mark: int) -> Iterator[Fraction]:
    """The seconds that are added to each recording of a joined file, from a landmark's on."""
    yield clip.landmarks[mark].shift if mark else Fraction(0)
    for before, after in pairwise(clip.landmarks[mark:]):
        if after.shift != before.shift:
            yield after.shift

"""The rate at which a video's frames usually come, which its header often misstates."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import av
import numpy as np
from av.container import InputContainer

from vseg.io.clip import DEFAULT_FPS
from vseg.io.clock import frame_durations
from vseg.io.packets import Packet

NO_TIMESTAMPS = 0x80  # AVFMT_NOTIMESTAMPS.
PROGRESSIVE = (0, 1)  # AV_FIELD_UNKNOWN and AV_FIELD_PROGRESSIVE.
SAMPLED_PACKETS = 32
AGREEMENT = 0.05  # Timestamps that are rounded to milliseconds are this far off at 100 a second.
CLOCK_RATE = 1000  # A second. A bare stream that states as much means its clock, not its frames.


def is_bare(container: InputContainer) -> bool:
    """Whether the file is a codec's stream alone. Any timestamps are then FFmpeg's guesses."""
    is_image_stream = container.format.name.endswith("_pipe")
    return is_image_stream or bool(container.format.flags & NO_TIMESTAMPS)


def usual_rate(
    container: InputContainer, stream: av.VideoStream, packets: Iterable[Packet]
) -> float:
    """Frames a second: a stated rate if the first packets bear it out, and else their own.

    A header's mean counts the pauses too, and a browser's recording states the rate of its clock.
    """
    if is_bare(container):
        coded = stream.codec_context.framerate
        return float(coded) if coded and coded < CLOCK_RATE else DEFAULT_FPS
    stated = [float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate]
    times = _first_times(packets)
    if len(times) < 2:
        return stated[0] if stated else DEFAULT_FPS
    step = np.quantile(np.diff(times), 0.5, method="lower")
    mean = float(np.mean(frame_durations(times, 1 / step)[:-1]))
    periods = [step, mean]
    if stream.codec_context.field_order not in PROGRESSIVE:
        periods.append(2 * step)  # A packet may be one field.
    errors = {rate: min(abs(rate * period - 1) for period in periods) for rate in stated}
    agreeing = (rate for rate in stated if errors[rate] < AGREEMENT)
    return min(agreeing, key=lambda rate: round(errors[rate], 3), default=1 / mean)


def _first_times(packets: Iterable[Packet]) -> list[float]:
    """Of decoding, since those of showing have holes where frames are stored out of turn."""
    times = set()
    with suppress(av.FFmpegError):  # Reading the frames tells what is wrong.
        for packet in islice(packets, SAMPLED_PACKETS):
            if packet.dts is not None:
                times.add(float(packet.dts * packet.time_base))
    return sorted(times)

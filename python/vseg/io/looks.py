"""What a written video takes over from its input, beside the pictures, times and sound."""

import re
from dataclasses import dataclass
from typing import Self

import av
from av.container import InputContainer
from av.video.reformatter import Colorspace

from vseg.io.display import guessed_matrix
from vseg.io.planes import BT601, BT709, BT2020
from vseg.io.tone_mapping import HLG, PQ

UNSPECIFIED = (0, 2, 3)
MATRICES = {BT709: Colorspace.ITU709, BT601: Colorspace.ITU601, BT2020: Colorspace.BT2020}
BT470BG = 5  # PAL's name for the matrix of BT.601.
TIMECODE = re.compile(r"(\d+):(\d\d):(\d\d)([:;.])(\d+)")


@dataclass(frozen=True, slots=True)
class ColourTags:
    """What RGB values mean, and the matrix with which to store them, as H.273's codes."""

    primaries: int = BT709
    transfer: int = BT709
    matrix: int = BT709

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Self:
        """For the picture that `Display` makes of it, which converts only HDR's colours."""
        if frame.color_trc in (PQ, HLG):
            return cls()
        primaries, transfer = (
            BT709 if code in UNSPECIFIED else code
            for code in (frame.color_primaries, frame.color_trc)
        )
        matrix = frame.colorspace if (guess := guessed_matrix(frame)) is None else guess
        matrix = BT601 if matrix == BT470BG else matrix
        return cls(primaries, transfer, int(matrix) if matrix in MATRICES else BT709)


def timecode_at(container: InputContainer, seconds: float, fps: float) -> str | None:
    """The SMPTE timecode of the frame so long after the first, if the file has one."""
    stated = (each.metadata for each in (*container.streams, container))
    texts = (text for tags in stated for key, text in tags.items() if key.lower() == "timecode")
    if not (match := TIMECODE.fullmatch(next(texts, ""))) or not (rate := round(fps)):
        return None
    hours, minutes, second, frame = (int(match[group]) for group in (1, 2, 3, 5))
    # Drop-frame timecode skips this many numbers at the start of nine minutes in ten.
    skipped = 0 if match[4] == ":" else rate // 15
    minutes += 60 * hours
    count = (60 * minutes + second) * rate + frame - skipped * (minutes - minutes // 10)
    tens, rest = divmod(count + round(seconds * fps), 600 * rate - 9 * skipped)
    rest += skipped * (max(rest - skipped, 0) // (60 * rate - skipped))
    second, frame = divmod(600 * rate * tens + rest, rate)
    return f"{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}{match[4]}{frame:02}"

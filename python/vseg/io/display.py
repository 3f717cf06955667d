"""Turn a decoded video frame into the picture that a player shows."""

import re
import threading
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import av.logging
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorPrimaries, Colorspace, Interpolation, VideoReformatter

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io.levels import Levels
from vseg.io.limits import check_size
from vseg.io.orientation import STEPS, UPRIGHT, as_shown
from vseg.io.planes import Coding, Planes, find_coding, rows_of
from vseg.io.previews import scale_for
from vseg.io.tone_mapping import HLG, PQ, tone_map

UNNAMED_MATRICES = (0, 2, 3)  # RGB, which no YUV frame can mean; unspecified; reserved.
RARE_MATRICES = {
    8: "YCgCo",
    10: "BT.2020 with constant luminance",
    11: "SMPTE ST 2085",
    12: "chromaticity-derived",
    13: "chromaticity-derived with constant luminance",
    14: "ICtCp",
    15: "IPT-C2",
    16: "YCgCo-Re",
    17: "YCgCo-Ro",
}
HD_WIDTH, SD_HEIGHT = 1280, 576  # Players guess BT.709 from this width on, and above this height.
CROPPING_FORMATS = ("mov", "matroska")
# By default FFmpeg rounds down, and every picture comes out a level too dark.
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT

_log_level_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Geometry:
    """How the stored pixels of a video are cropped, stretched and turned."""

    crop: tuple[int, ...]
    """Pixels to take off the left, right, top and bottom."""
    pixel_aspect: Fraction
    orientation: int

    @classmethod
    def of(cls, container: InputContainer, stream: av.VideoStream, first: av.VideoFrame) -> Self:
        crop = _container_crop(container, stream)
        if sum(crop[:2]) >= first.width or sum(crop[2:]) >= first.height:
            crop = (0, 0, 0, 0)
        return cls(crop, stream.sample_aspect_ratio or Fraction(1), _orientation(first))

    def shape(self, frame: av.VideoFrame, *, stretched: bool) -> tuple[int, int]:
        """The height and width of the cropped, upright picture."""
        height, width = frame.height - sum(self.crop[2:]), frame.width - sum(self.crop[:2])
        width = round(width * self.pixel_aspect) if stretched else width
        return (width, height) if STEPS[self.orientation][0] else (height, width)


AS_STORED = Geometry((0, 0, 0, 0), Fraction(1), UPRIGHT)


class Display:
    """Converts the frames of one video, on one thread, to at most `area` pixels."""

    def __init__(
        self, path: Path | str, geometry: Geometry, levels: Levels | None, area: int | None = None
    ) -> None:
        self._path, self._geometry, self._levels, self._area = path, geometry, levels, area
        self._reformatter = VideoReformatter()
        self._codings: dict[object, Coding | None] = {}

    def planes(self, frame: av.VideoFrame) -> Planes | None:
        """The frame's own samples, if they lie as it is shown and the core can read them."""
        return self._planes(frame) if self._geometry == AS_STORED else None

    def show(self, frame: av.VideoFrame) -> Pixels:
        left, right, top, bottom = self._geometry.crop
        aspect = float(self._geometry.pixel_aspect)
        scale_y = scale_for(frame.width * aspect, frame.height, self._area)
        scale_x = scale_y * aspect
        rows = _span(top, frame.height - bottom, scale_y)
        columns = _span(left, frame.width - right, scale_x)
        width = max(round(frame.width * scale_x), columns.stop)
        height = max(round(frame.height * scale_y), rows.stop)
        check_size(width, height, self._path)
        image = self._to_rgb(frame, width, height)[rows, columns]
        shown = as_shown(image, self._geometry.orientation)
        # A frame that needs no conversion is the decoder's own.
        return np.array(shown) if frame.format.name == "rgb24" else np.ascontiguousarray(shown)

    def _to_rgb(self, frame: av.VideoFrame, width: int, height: int) -> Pixels:
        if _is_yuv(frame) and frame.colorspace in RARE_MATRICES:
            raise VsegError(
                f"{self._path}: its colour matrix, {RARE_MATRICES[frame.colorspace]}, "
                "is not supported; convert the video to BT.709"
            )

        def converted(pixel_format: str, method: int | None = None) -> av.VideoFrame:
            return self._reformatter.reformat(
                frame,
                width,
                height,
                pixel_format,
                src_colorspace=guessed_matrix(frame),
                interpolation=method if self._area is None else Interpolation.AREA,
                threads=1,
            )

        if (width, height) == (frame.width, frame.height) and (planes := self._planes(frame)):
            return planes.to_rgb()
        if frame.color_trc in (PQ, HLG):
            wide_gamut = frame.color_primaries != ColorPrimaries.BT709
            signal = np.asarray(converted("rgb48le").to_ndarray(), np.uint16)
            return tone_map(signal, frame.color_trc, wide_gamut=wide_gamut)
        if self._levels and (pixel_format := deep_format(frame)):
            return self._levels.apply(converted(pixel_format).to_ndarray())
        if self._area is not None or not _is_yuv(frame):
            return np.asarray(converted("rgb24").to_ndarray(), np.uint8)
        return _interleaved(converted("gbrp", EXACT))  # Twice as fast as an exact rgb24.

    def _planes(self, frame: av.VideoFrame) -> Planes | None:
        if self._area is not None or frame.color_trc in (PQ, HLG):
            return None

        def exactly(probe: av.VideoFrame) -> Pixels:
            matrix = guessed_matrix(frame)
            return _interleaved(
                probe.reformat(format="gbrp", src_colorspace=matrix, interpolation=EXACT, threads=1)
            )

        tags = (frame.colorspace, frame.color_range, frame.interlaced_frame)
        if (kind := (frame.format.name, frame.width, frame.height, tags)) not in self._codings:
            self._codings[kind] = find_coding(frame, exactly)
        return None if (coding := self._codings[kind]) is None else Planes.of(frame, coding)


def guessed_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """None if the frame names its own, or needs none."""
    if not _is_yuv(frame) or frame.colorspace not in UNNAMED_MATRICES:
        return None
    if frame.color_trc in (PQ, HLG):
        return Colorspace.BT2020
    is_hd = frame.width >= HD_WIDTH or frame.height > SD_HEIGHT
    return Colorspace.ITU709 if is_hd else Colorspace.ITU601


def deep_format(frame: av.VideoFrame) -> str | None:
    """The format in which to scale a frame whose samples may fill only part of their range."""
    components = frame.format.components
    if frame.color_trc in (PQ, HLG) or components[0].bits <= 8:
        return None
    if len(components) < 3:
        return "gray16le"
    return "rgb48le" if frame.format.is_rgb and components[0].bits == 16 else None


def _is_yuv(frame: av.VideoFrame) -> bool:
    return not frame.format.is_rgb and len(frame.format.components) >= 3


def _interleaved(planar: av.VideoFrame) -> Pixels:
    green, blue, red = (rows_of(plane)[:, : plane.width] for plane in planar.planes)
    return np.asarray(cv2.merge([red, green, blue]), np.uint8)


def _span(start: int, stop: int, scale: float) -> slice:
    return slice(round(start * scale), round(start * scale) + max(1, round((stop - start) * scale)))


def _orientation(frame: av.VideoFrame) -> int:
    """From the display matrix, which may mirror as well as turn; `frame.rotation` misses that."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    a, b, c, d = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    steps = (transposed, -1 if down < 0 else 1, -1 if across < 0 else 1)
    return next(code for code, each in STEPS.items() if each == steps)


def _container_crop(container: InputContainer, stream: av.VideoStream) -> tuple[int, ...]:
    """MP4's clean aperture or Matroska's crop. PyAV gives them only in FFmpeg's printed summary."""
    summary = ""
    if container.format.name.startswith(CROPPING_FORMATS):
        with _log_level_lock:
            level = av.logging.get_level()
            av.logging.set_level(av.logging.INFO)
            try:
                summary = container.dumps_format()  # type: ignore[attr-defined]
            finally:
                av.logging.set_level(level)
    own = re.search(rf"^  Stream #0:{stream.index}\b.*\n((?:    .*\n)*)", summary, re.MULTILINE)
    crop = own and re.search(
        r"^ +Frame [Cc]ropping: (\d+)/(\d+)/(\d+)/(\d+)$", own[1], re.MULTILINE
    )
    return tuple(map(int, crop.groups())) if crop else (0, 0, 0, 0)

"""Cut objects out of their frames: over another background, or as a matte."""

from collections.abc import Generator, Iterator
from contextlib import closing
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from vseg.arrays import Field, Mask, Pixels
from vseg.errors import VsegError
from vseg.exporting.matte import cut_out
from vseg.io import Source, open_source
from vseg.rendering.covers import grown
from vseg.rendering.options import Backdrop, RenderJob
from vseg.runs import SavedFrame

CHROMA_GREEN = (0, 177, 64)
TIME_SLACK = 1e-3  # Seconds. Containers round the times of frames by less.


def background(job: RenderJob) -> Iterator[tuple[SavedFrame, Pixels]]:
    """The objects over a colour, an image, or a video that loops."""
    pictures = _timed_pictures(CHROMA_GREEN if job.background is None else job.background)
    with closing(pictures):
        start, until, behind = None, -np.inf, None
        for frame, image in job.selection.frames_with_images():
            start = frame.time if start is None else start
            while until <= frame.time - start + TIME_SLACK:
                (picture, until), behind = next(pictures), None
            behind = _filling(picture, image.shape) if behind is None else behind
            colours, opacity = objects_alone(job, frame, image)
            if job.invert:
                yield frame, blended(image, behind, opacity)
            else:
                yield frame, blended(behind, colours, opacity)


def matte(job: RenderJob) -> Iterator[tuple[SavedFrame, Pixels]]:
    """The objects in white on black."""
    for frame, image in job.selection.frames_with_images():
        _, opacity = objects_alone(job, frame, image)
        levels = np.rint(255 * (1 - opacity if job.invert else opacity)).astype(np.uint8)
        yield frame, np.dstack([levels] * 3)


def objects_alone(job: RenderJob, frame: SavedFrame, image: Pixels) -> tuple[Pixels, Field]:
    """The chosen objects' colours and opacity. Without a feather, the edge follows the image."""
    mask: Mask = job.selection.labels(frame) > 0
    if job.margin or job.feather is not None:
        return image, grown(mask, job.margin or 0, job.feather or 0)
    rgba = cut_out(image, mask)
    return np.ascontiguousarray(rgba[..., :3]), np.divide(rgba[..., 3], 255, dtype=np.float32)


def blended(under: Pixels, over: Pixels, opacity: Field) -> Pixels:
    return np.asarray(cv2.blendLinear(under, over, 1 - opacity, opacity), np.uint8)


def _timed_pictures(backdrop: Backdrop) -> Generator[tuple[Pixels, float], None, None]:
    """Without end: each picture, and the second at which the next one replaces it."""
    if isinstance(backdrop, str | PathLike) and Path(backdrop).exists():
        yield from _looped(open_source(backdrop, stills=True))
    else:
        yield np.full((1, 1, 3), _colour(backdrop), np.uint8), np.inf


def _looped(source: Source) -> Iterator[tuple[Pixels, float]]:
    start = 0.0
    while True:
        with closing(iter(source)) as frames:
            shown = next(frames)
            for frame in frames:
                yield shown.image, start + frame.time
                shown = frame
        start += shown.time + 1 / source.fps if shown.index else np.inf
        yield shown.image, start


def _colour(backdrop: Backdrop) -> tuple[int, ...]:
    try:
        if isinstance(backdrop, str | PathLike):
            return ImageColor.getrgb(str(backdrop))[:3]
        red, green, blue = bytes(list(backdrop))
    except (ValueError, TypeError):
        raise VsegError(
            f"the background {str(backdrop)!r} is neither a file nor a colour such as green"
        ) from None
    return red, green, blue


def _filling(picture: Pixels, shape: tuple[int, ...]) -> Pixels:
    """Scaled and cropped to fill the frame."""
    return np.array(ImageOps.fit(Image.fromarray(picture), (shape[1], shape[0])))

"""Cut objects out of their frames: over another background, or as a matte."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache, partial
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from vseg._core.rendering import blend, grown
from vseg.arrays import Field, Mask, Pixels
from vseg.errors import VsegError
from vseg.exporting.matte import unmix
from vseg.io import Source, open_source
from vseg.io.video_writer import Drawing
from vseg.rendering.options import Backdrop, RenderJob
from vseg.runs import SavedFrame

CHROMA_GREEN = (0, 177, 64)
TIME_SLACK = 1e-3  # Seconds. Containers round the times of frames by less.


def background(job: RenderJob) -> Iterator[Drawing]:
    """The objects over a colour, an image, or a video that loops."""
    pictures = _timed_pictures(CHROMA_GREEN if job.background is None else job.background)
    with closing(pictures):
        start, until, behind = None, -np.inf, None
        for frame, original in job.selection.originals():
            start, image = frame.time if start is None else start, original.image
            while until <= frame.time - start + TIME_SLACK:
                (picture, until), behind = next(pictures), None
            behind = behind or cache(partial(_filling, picture, image.shape))
            draw = partial(_composite, job, frame, image, behind)
            yield Drawing(frame.time, draw, original.planes)


def matte(job: RenderJob) -> Iterator[Drawing]:
    """The objects in white on black."""

    def draw(frame: SavedFrame, image: Pixels) -> Pixels:
        levels = cv2.convertScaleAbs(isolate(job, frame, image), alpha=255, beta=-255 * job.invert)
        return np.asarray(cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB), np.uint8)

    for frame, image in job.selection.frames_with_images():
        yield Drawing(frame.time, partial(draw, frame, image))


def isolate(job: RenderJob, frame: SavedFrame, image: Pixels) -> Field:
    """The chosen objects' opacity.

    Without a feather it follows the image, whose fringe loses the background's tint in place.
    """
    mask: Mask = job.selection.labels(frame) > 0
    if job.margin or job.feather is not None:
        return grown(mask, job.margin or 0, job.feather or 0)
    return np.multiply(unmix(image, mask), 1 / 255, dtype=np.float32)


def _composite(
    job: RenderJob, frame: SavedFrame, image: Pixels, behind: Callable[[], Pixels]
) -> Pixels:
    under, over = (image.copy(), behind()) if job.invert else (behind().copy(), image)
    blend(under, over, isolate(job, frame, image))
    return under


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

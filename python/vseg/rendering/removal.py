"""Take the objects out of the picture, and show the ground that other frames saw."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from operator import call

import cv2
import numpy as np

from vseg.arrays import Mask, Pixels
from vseg.io.video_writer import Drawing
from vseg.motion.camera import camera_motion
from vseg.rendering.covers import Cover, Reach, combined, covers
from vseg.rendering.ends import absences, bridge, loose_ends
from vseg.rendering.erasing import erased
from vseg.rendering.filling import inpainted
from vseg.rendering.ground import PlateFiller, Surround
from vseg.rendering.options import RenderJob
from vseg.rendering.plates import Plates
from vseg.rendering.pyramid import Pyramid, level_for
from vseg.runs import SavedFrame

MARGIN_SHARE = 0.06
STRETCH_SECONDS = 10.0  # Long enough for a walker to pass, and short enough to follow the light.


def remove(job: RenderJob) -> Iterator[Drawing]:
    """One pass makes the plates, and a second fills each frame from them."""
    selection = job.selection
    plates = job.resources.enter_context(Plates(STRETCH_SECONDS, selection.workers))

    def draw(
        position: int, frame: SavedFrame, image: Pixels, chosen: list[Cover], staying: list[Cover]
    ) -> Pixels:
        find_ground = partial(PlateFiller, plates, position)
        result = erased(image, chosen, staying, find_ground, with_shadows=job.margin is None)
        if staying:
            kept = np.isin(frame.labels, [each.id for each in staying])
            cv2.copyTo(image, kept.view(np.uint8), result)
        return result

    _collect(job, plates)
    frames = zip(selection.originals(), selection.workers.map(call, _covers(job)), strict=True)
    for position, ((frame, original), found) in enumerate(frames):
        chosen = [each for each in found if selection.ids is None or each.id in selection.ids]
        staying = [each for each in found if each not in chosen]
        if any(cover.in_doubt for cover in chosen):
            job.doubtful_frames.append(frame.index)
        drawn = partial(draw, position, frame, original.image, chosen, staying)
        yield Drawing(frame.time, drawn, original.planes)


def empty_scene(job: RenderJob) -> Pixels:
    """The first frame's view without any object."""
    with Plates(math.inf, job.selection.workers) as plates:
        shape = _collect(job, plates)
        picture, missing = np.zeros(shape, np.uint8), np.ones(shape[:2], bool)
        level = level_for(shape)
        small = Pyramid(picture)[level]
        hole = np.ones(small.shape[:2], bool)
        whole = Surround(level, (0, 0), small, hole, ~hole, ~hole)
        PlateFiller(plates, 0, whole).fill(picture, missing, (0, 0))
    return inpainted(picture, missing)


def _covers(job: RenderJob) -> Iterator[Callable[[], list[Cover]]]:
    """Of every object, since one that stays is no ground either."""
    run = job.selection.run
    times = [frame.time for frame in run]
    guesses = (guess for gap in absences(loose_ends(run, None)) for guess in bridge(*gap, times))
    return covers(run, None, Reach(job.margin, job.feather, MARGIN_SHARE), guesses)


def _collect(job: RenderJob, plates: Plates) -> tuple[int, ...]:
    """Make the plates, and return the frames' shape."""

    def view(image: Pixels, make_covers: Callable[[], list[Cover]]) -> tuple[Pixels, Mask]:
        return image, combined(make_covers(), image.shape) < 1

    frames = camera_motion(job.selection.frames_with_images())
    for (frame, image, step), make_covers in zip(frames, _covers(job), strict=True):
        plates.add(partial(view, image, make_covers), image.shape[:2], frame.time, step)
    plates.finish()
    return image.shape

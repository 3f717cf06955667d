"""Take the objects out of the picture, and show the ground that other frames saw."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np

from vseg.arrays import Field, Mask, Pixels
from vseg.motion.camera import camera_motion
from vseg.rendering.compositing import blended
from vseg.rendering.covers import Cover, Reach, Window, combined, covers, grown
from vseg.rendering.ends import bridge, gaps, loose_ends
from vseg.rendering.filling import inpainted
from vseg.rendering.ground import ground_behind
from vseg.rendering.options import RenderJob
from vseg.rendering.plates import Plates
from vseg.runs import SavedFrame
from vseg.windows import window

MARGIN_SHARE = 0.06
STRETCH_SECONDS = 10.0  # Long enough for a walker to pass, and short enough to follow the light.
SURROUND = 0.6  # Of a hole's longer side: the ground that plates are fitted to, and shadows lie on.
SHADOW_CONTRAST = 10  # Grey levels, above three times what noise and misalignment leave.
SHADOW_EDGE = 4  # Pixels of margin, and as many of feather, for the penumbra.


def remove(job: RenderJob) -> Iterator[tuple[SavedFrame, Pixels]]:
    """One pass makes the plates, and a second fills each frame from them."""
    selection = job.selection
    with Plates(STRETCH_SECONDS) as plates:
        _collect(job, plates)
        frames = zip(selection.frames_with_images(), _covers(job), strict=True)
        for position, ((frame, image), found) in enumerate(frames):
            chosen = [each for each in found if selection.ids is None or each.id in selection.ids]
            staying = [each for each in found if each not in chosen]
            erased = _erased(job, image, chosen, staying, partial(ground_behind, plates, position))
            if staying:
                kept = np.isin(frame.labels, [each.id for each in staying])
                erased[kept] = image[kept]
            if any(cover.in_doubt for cover in chosen):
                job.doubtful_frames.append(frame.index)
            yield frame, erased


def empty_scene(job: RenderJob) -> Pixels:
    """The first frame's view without any object."""
    with Plates(math.inf) as plates:
        blank = np.zeros(_collect(job, plates), np.uint8)
        hole = np.ones(blank.shape[:2], bool)
        ground, known = ground_behind(plates, 0, np.s_[0:, 0:], blank, ~hole, hole)
    return inpainted(ground, ~known)


def _covers(job: RenderJob) -> Iterator[list[Cover]]:
    """Of every object, since one that stays is no ground either."""
    run = job.selection.run
    times = [frame.time for frame in run]
    guesses = (guess for gap in gaps(loose_ends(run, None)) for guess in bridge(*gap, times))
    return covers(run, None, Reach(job.margin, job.feather, MARGIN_SHARE), guesses)


def _collect(job: RenderJob, plates: Plates) -> tuple[int, ...]:
    """Make the plates, and return the frames' shape."""
    frames = camera_motion(job.selection.frames_with_images())
    for (frame, image, step), found in zip(frames, _covers(job), strict=True):
        plates.add(image, combined(found, image.shape) < 1, frame.time, step)
    plates.finish()
    return image.shape


def _erased(
    job: RenderJob,
    image: Pixels,
    chosen: list[Cover],
    staying: list[Cover],
    find_ground: Callable[[Window, Pixels, Mask, Mask], tuple[Pixels, Mask]],
) -> Pixels:
    result, opacity = image.copy(), combined(chosen, image.shape)
    others = combined(staying, image.shape) > 0
    for part, hole in _holes(opacity > 0):
        clear, share = (opacity[part] == 0) & ~others[part], hole * opacity[part]
        ground, known = find_ground(part, result[part], clear, hole)
        ground = inpainted(ground, ~known & (share >= 1))
        if job.margin is None:
            shadows = _shadows(result[part], ground, clear & known, hole, others[part])
            share = np.maximum(share, shadows)
        result[part] = blended(result[part], ground, share)
    return result


def _holes(covered: Mask) -> Iterator[tuple[Window, Mask]]:
    """Each connected part, within a window that holds its surround."""
    count, parts, boxes, _ = cv2.connectedComponentsWithStats(covered.view(np.uint8))
    for number in range(1, count):
        left, top, width, height, _ = boxes[number].tolist()
        part = window((left, top, width, height), round(SURROUND * max(width, height)))
        yield part, parts[part] == number


def _shadows(image: Pixels, ground: Pixels, comparable: Mask, hole: Mask, others: Mask) -> Field:
    """What differs from the ground and touches this object alone: shadows, and missed parts."""
    difference = cv2.blur(cv2.cvtColor(cv2.absdiff(image, ground), cv2.COLOR_RGB2GRAY), (5, 5))
    usual = np.median(difference[comparable]) if comparable.any() else 0
    differs = comparable & (difference > SHADOW_CONTRAST + 3 * usual)
    count, numbers = cv2.connectedComponents(differs.view(np.uint8))
    parts, attached = np.asarray(numbers, np.int32), np.zeros(count, bool)
    for neighbour, verdict in ((hole, True), (others, False)):
        attached[parts[cv2.dilate(neighbour.view(np.uint8), np.ones((3, 3))) > 0]] = verdict
    return grown(attached[parts] & differs, SHADOW_EDGE, SHADOW_EDGE)

"""Place each frame of a run in the scene, so that the camera's own motion can be taken out."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.exporting.selection import Selection
from vseg.frames import PRESETS, working_shape
from vseg.frames.working import resize
from vseg.io.clock import frame_durations
from vseg.measuring.ground import Ground
from vseg.motion.camera import (
    STILL,
    Homography,
    camera_motion,
    grid_points,
    largest_shift,
    mapped,
    resizing,
)
from vseg.runs.previews import PLAIN_GROUND
from vseg.runs.reading import DECODED_AT_ONCE

MOVED_SHARE = 0.05  # Of the frame's longer side. A view that strays less only shakes.
MOST_PICTURES = 24
PRESET = PRESETS["default"]


@dataclass
class SceneMap:
    """Scene coordinates are the first frame's pixels, continued beyond its edges."""

    shape: tuple[int, ...]
    scale: float | None
    ground: Ground | None
    durations: list[float] = field(default_factory=list)
    """The seconds that each frame stands for."""
    steps: list[Homography | None] = field(default_factory=list)
    """Onto each frame from the one before; None where a shot starts."""
    poses: list[Homography] = field(default_factory=list)
    """From each frame to the scene. Similarities, since no plane can hold a long pan."""
    pictures: list[tuple[Pixels, Homography]] = field(default_factory=list)
    """A few frames with their poses: the first, and small copies of others."""

    @property
    def camera_moves(self) -> bool:
        limit = MOVED_SHARE * max(self.shape)
        moved = (pose for pose in self.poses if pose is not STILL)
        return any(largest_shift(pose, self.shape) > limit for pose in moved)

    @property
    def has_cuts(self) -> bool:
        return any(step is None for step in self.steps[1:])

    def to_floor(self) -> Iterator[Homography]:
        """From each frame to the units of `scale` or `ground`."""
        if self.ground is None:
            scaling = np.diag([self.scale or 1, self.scale or 1, 1.0])
            yield from (scaling @ pose for pose in self.poses)
            return
        homography = self.ground.homography
        for step in self.steps:
            if step is not None and step is not STILL:
                homography = homography @ np.linalg.inv(step)
            yield homography

    def follow(self, selection: Selection, *, fixed_camera: bool) -> None:
        """Read the input. Under a fixed camera it only tells the cuts, and may be missing."""
        run = selection.run
        self.durations = frame_durations(run.times, run.fps)
        if fixed_camera and not selection.can_read_input:
            self.steps, self.poses = [STILL] * len(run), [STILL] * len(run)
            self.pictures = [(np.full((*self.shape, 3), PLAIN_GROUND, np.uint8), STILL)]
            return
        pose, images = STILL, _images(selection)
        with closing(images):
            first = next(images)
            for number, image, step in camera_motion(enumerate(selection.watch(images))):
                if step is not None and fixed_camera:
                    step = STILL
                elif step is not None and step is not STILL:
                    enlarge = resizing(image.shape, self.shape)
                    step = enlarge @ step @ np.linalg.inv(enlarge)
                    # Without a scale, a pixel of any frame is one unit of the scene.
                    pose = pose @ _similarity(np.linalg.inv(step), self.shape, bool(self.scale))
                self.steps.append(step)
                self.poses.append(pose)
                if number % (len(run) // MOST_PICTURES + 1) == 0:
                    self.pictures.append((image if number else first, pose))
        if len(self.steps) < len(run):
            raise VsegError(f"{run.path} has more frames than its input; segment that again")


def _images(selection: Selection) -> Generator[Pixels, None, None]:
    """The run's first frame, and then a small copy of each of its frames."""
    run, input, workers = selection.run, selection.input, selection.workers
    originals = (original.image for _, original in run.originals(input))
    if not selection.is_from_files:
        yield (first := next(originals))
        small = working_shape(first.shape[0], first.shape[1], PRESET)
        yield from (resize(image, *small) for image in chain([first], originals))
        return
    opening = workers.submit(next, originals)
    source, indices = run.source(input), set(run.indices)
    previews = source.previews(rate=math.inf, area=PRESET.working_area, threads=workers.threads)
    with closing(previews), closing(workers.prefetched(previews, DECODED_AT_ONCE)) as frames:
        images = islice((each.image for each in frames if each.index in indices), len(run))
        started = list(islice(images, 1))
        yield workers.result(opening)
        yield from chain(started, images)


def _similarity(homography: Homography, shape: tuple[int, ...], with_zoom: bool) -> Homography:
    """The nearest one over the frame. Points are complex numbers here."""
    points = grid_points(shape)
    before, after = points @ [1, 1j], mapped(homography, points) @ [1, 1j]
    turn = np.vdot(before - before.mean(), after) / np.vdot(before - before.mean(), before)
    turn = turn if with_zoom else turn / abs(turn)
    shift = after.mean() - turn * before.mean()
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]]
    )

"""Place each frame of a run in the scene, so that the camera's own motion can be taken out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from vseg.arrays import Pixels
from vseg.frames import PRESETS, working_shape
from vseg.frames.working import resize
from vseg.motion.camera import STILL, Homography, camera_motion, grid_points, largest_shift, mapped

MOVED_SHARE = 0.05  # Of the frame's longer side. A view that strays less only shakes.
MOST_PICTURES = 24


@dataclass
class SceneMap:
    """Scene coordinates are the first frame's pixels, continued beyond its edges."""

    shape: tuple[int, ...]
    steps: list[Homography | None] = field(default_factory=list)
    """Onto each frame from the one before; None where a shot starts."""
    poses: list[Homography] = field(default_factory=list)
    """From each frame to the scene. Similarities, since no plane can hold a long pan."""
    pictures: list[tuple[Pixels, Homography]] = field(default_factory=list)
    """A few frames with their poses: the first, and small copies of others."""

    @property
    def camera_moves(self) -> bool:
        limit = MOVED_SHARE * max(self.shape)
        return any(largest_shift(pose, self.shape) > limit for pose in self.poses)


def fixed_scene(length: int, backdrop: Pixels, images: Iterable[Pixels]) -> SceneMap:
    """The `images`, of any size, only tell where the cuts are."""
    steps: list[Homography | None] = [STILL] * length
    for position, _, step in camera_motion(enumerate(images)):
        if step is None:
            steps[position] = None
    return SceneMap(backdrop.shape[:2], steps, [STILL] * length, [(backdrop, STILL)])


def map_scene(
    frames: Iterable[tuple[object, Pixels]],
    length: int,
    shape: tuple[int, ...],
    *,
    follow_zoom: bool,
) -> SceneMap:
    """Without `follow_zoom`, a pixel of any frame is one unit of the scene."""
    scene, pose = SceneMap(shape), STILL
    small = working_shape(shape[0], shape[1], PRESETS["default"])
    for number, (_, image, step) in enumerate(camera_motion(frames)):
        if step is not None and step is not STILL:
            pose = pose @ _similarity(np.linalg.inv(step), shape, follow_zoom)
        scene.steps.append(step)
        scene.poses.append(pose)
        if number % (length // MOST_PICTURES + 1) == 0:
            scene.pictures.append((resize(image, *small) if number else image, pose))
    return scene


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

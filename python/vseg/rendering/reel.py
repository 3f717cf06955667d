"""A small copy of a run's footage, to be looked through both ways before a video is written."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from vseg.arrays import Flow, Pixels
from vseg.frames import PRESETS
from vseg.frames.spool import Spool
from vseg.frames.working import resize, working_shape
from vseg.motion import dense_flow
from vseg.motion.camera import Homography, camera_motion
from vseg.runs import SavedFrame
from vseg.workers import Workers

JPEG = (cv2.IMWRITE_JPEG_QUALITY, 90)  # About 30 kB a frame.
KEPT_IN_MEMORY = 8  # Frames. Each step starts where the last one ended.


@dataclass(frozen=True, slots=True, eq=False)
class ReelStep:
    """From a frame to its neighbour, which may be the earlier one."""

    position: int
    image: Pixels
    """The neighbour."""
    seconds: float
    flow: Flow
    camera: Homography | None
    """None across a cut."""


class Reel:
    """Frames at the working size, by their position in the run. They wait in a temporary file."""

    def __init__(self, shape: tuple[int, int]) -> None:
        """`shape` is that of the run's frames."""
        self.shape = working_shape(*shape, PRESETS["default"])
        self.scale = np.divide(self.shape, shape)[::-1]
        """Its pixels for each of the run's, in x and y."""
        self.times: list[float] = []
        self.cameras: list[Homography | None] = []
        """The camera's motion into each frame; None where a shot starts."""
        self._spool: Spool[Pixels] = Spool()
        self._recent = lru_cache(KEPT_IN_MEMORY)(self._decoded)

    def close(self) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, position: int) -> Pixels:
        return self._recent(position)

    def record(self, frames: Iterable[tuple[SavedFrame, Pixels]], workers: Workers) -> None:
        def reduced(pair: tuple[SavedFrame, Pixels]) -> tuple[tuple[float, Pixels], Pixels]:
            image = resize(pair[1], *self.shape)
            jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), JPEG)[1]
            return (pair[0].time, jpeg), image

        for (time, jpeg), _, camera in camera_motion(workers.map(reduced, frames)):
            self._spool[len(self)] = jpeg
            self.times.append(time)
            self.cameras.append(camera)

    def step(self, start: int, end: int) -> ReelStep:
        images, camera = (self[start], self[end]), self.cameras[max(start, end)]
        first, second = (np.asarray(cv2.cvtColor(i, cv2.COLOR_RGB2GRAY), np.uint8) for i in images)
        if camera is not None and end < start:
            camera = np.linalg.inv(camera)
        seconds = abs(self.times[end] - self.times[start])
        return ReelStep(end, images[1], seconds, dense_flow(first, second), camera)

    def _decoded(self, position: int) -> Pixels:
        return np.asarray(cv2.imdecode(self._spool[position], cv2.IMREAD_COLOR_RGB), np.uint8)

"""OpenCV's DIS flow (Kroeger et al., ECCV 2016), made safe to call from any thread."""

import threading
from functools import lru_cache
from typing import cast

import cv2

from vseg.arrays import Flow, Pixels
from vseg.frames.presets import Preset
from vseg.frames.working import SHORTEST_SIDE


def dense_flow(first: Pixels, second: Pixels, preset: Preset) -> Flow:
    """Where each pixel of the grey image `first` lies in `second`, relative to its own place."""
    if min(first.shape) < SHORTEST_SIDE:
        raise ValueError(f"flow needs sides of {SHORTEST_SIDE} pixels or more")
    solver = _solver(threading.get_ident(), first.shape, preset)
    return cast(Flow, solver.calc(first, second, None))  # type: ignore[call-overload]


@lru_cache(maxsize=32)
def _solver(thread: int, shape: tuple[int, ...], preset: Preset) -> cv2.DISOpticalFlow:
    """A solver keeps buffers and adapts its settings to the image: one per thread and size."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    solver.setFinestScale(preset.finest_level)
    solver.setPatchStride(preset.patch_stride)
    solver.setGradientDescentIterations(preset.descent_steps)
    solver.setVariationalRefinementIterations(0)
    return solver

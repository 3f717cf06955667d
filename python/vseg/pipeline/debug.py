"""A video of what `segment` sees, in four panels."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from vseg.arrays import Field, Pixels
from vseg.engine import finish_frame, sigmoid
from vseg.errors import VsegError
from vseg.io.video_writer import VideoWriter
from vseg.motion import Observation
from vseg.pipeline.reporting import TrackedFrame
from vseg.runs.overlay import COLOURS, draw_overlay


class DebugVideo:
    def __init__(self, path: Path, fps: float) -> None:
        if path.exists():
            raise VsegError(f"{path}: the file exists; remove it, or name another debug video")
        self._writer = VideoWriter(path, fps)

    def write(self, result: TrackedFrame) -> None:
        observation = result.context.observation
        step = observation.step
        small = replace(step.frame, image=step.image.rgb)
        objects = draw_overlay(finish_frame(small, small.image, result.labels, result.states))
        top = [
            _titled(_tracks(observation), "tracks by motion group"),
            _titled(_heat(sigmoid(observation.motion.log_odds)), "evidence of motion"),
        ]
        bottom = [
            _titled(_heat(result.context.belief), "with colour, background and memory"),
            _titled(objects, f"objects in frame {small.index}"),
        ]
        self._writer.write(np.vstack([np.hstack(top), np.hstack(bottom)]), small.time)

    def close(self) -> None:
        self._writer.close()


def _tracks(observation: Observation) -> Pixels:
    canvas = np.asarray(observation.step.image.rgb // 2, np.uint8)
    if observation.before is not None:
        paths = observation.before.paths
        # A third of the path shows the direction without burying the picture.
        tails = paths.positions + np.nan_to_num(paths.starts - paths.positions) / 3
        lines = np.rint(np.stack([paths.positions, tails], axis=1)).astype(np.int32)
        for group in np.unique(paths.groups[paths.groups >= 0]):
            colour = COLOURS[group % len(COLOURS)]
            cv2.polylines(canvas, list(lines[paths.groups == group]), False, colour, 2)
    return canvas


def _heat(probability: Field) -> Pixels:
    colours = cv2.applyColorMap((255 * probability).astype(np.uint8), cv2.COLORMAP_INFERNO)
    return np.asarray(cv2.cvtColor(colours, cv2.COLOR_BGR2RGB), np.uint8)


def _titled(panel: Pixels, title: str) -> Pixels:
    panel[:20] //= 4
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(panel, title, (6, 14), font, 0.45, (255, 255, 255), 1, cv2.LINE_AA)
    return panel

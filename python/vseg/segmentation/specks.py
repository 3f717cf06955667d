"""Movers too small for flow, before a fixed camera.

The plate shows them as specks at the working size. Each is followed by its place alone, and cut
out of the input's own pixels around it, so its cost follows its area.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np

from vseg._core.image import to_lab
from vseg._core.labelling import connected_components
from vseg._core.motion import Plate
from vseg._core.segmentation import SpotOptions, find_spots
from vseg.arrays import Mask, Pixels, size_of
from vseg.engine.finishing import LEAST_SPEED
from vseg.motion import Observation
from vseg.results import Frame, VideoObject
from vseg.windows import Box, window


@dataclass(frozen=True, slots=True, kw_only=True)
class SpeckOptions:
    """Lengths are working pixels."""

    jump: float = 10.0
    """The fastest that a new speck may move. Later it stays within half that of its course."""
    proving_frames: int = 6
    """A speck is an object once it has been seen for this long..."""
    least_travel: float = 6.0
    """...and has got this far, plus its own length, without much of a detour."""


OPTIONS, SPOTS = SpeckOptions(), SpotOptions()


@dataclass(slots=True, eq=False)
class SpeckTrack:
    """Points are x + iy."""

    label: int
    start: complex
    centre: complex
    velocity: complex = 0
    way: float = 0.0
    frames: int = 1
    unseen: int = 0
    proven: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Speck:
    """A track in one frame."""

    track: SpeckTrack
    box: Box
    motion: complex
    background: list[float]
    contrast: list[float]
    """The plate's Lab colour under it, and its own less that."""


class SpeckFinder:
    """Follows the specks of a clip. A track may be proven after its first specks are handed out."""

    def __init__(self, ignored: Mask) -> None:
        self._ignored = ignored
        self._tracks: list[SpeckTrack] = []
        self._labels = count(1)

    def find(self, observation: Observation, plate: Plate, foreground: Mask) -> list[Speck]:
        """The specks that lie clear of the larger parts of `foreground`."""
        before = observation.before
        if before is None or observation.advancing or plate.blank or _is_rippling(observation):
            self._tracks = []
            return []
        spots = find_spots(plate, observation.step.image.lab, foreground, self._ignored, SPOTS)
        for track in self._tracks:
            moved = complex(*before.background.moved((track.centre.real, track.centre.imag)))
            track.start += moved - track.centre
            track.centre, track.unseen = moved + track.velocity, track.unseen + 1
        tracks = self._link([box for box, _, _ in spots])
        return [
            Speck(track, box, track.velocity, *colours)
            for track, (box, *colours) in zip(tracks, spots, strict=True)
        ]

    def _link(self, boxes: list[Box]) -> list[SpeckTrack]:
        """The track of each box: the nearest pairs go first."""
        centres = [complex(x + w / 2, y + h / 2) for x, y, w, h in boxes]
        expected = [track.centre for track in self._tracks]
        reaches = [OPTIONS.jump / min(track.frames, 2) for track in self._tracks]
        distances = np.abs(np.subtract.outer(centres, expected)) / reaches
        found: dict[int, SpeckTrack] = {}
        for box, number in sorted(
            np.argwhere(distances < 1).tolist(), key=lambda at: distances[at[0], at[1]]
        ):
            if box not in found and (track := self._tracks[number]).unseen:
                found[box] = track
                self._update(track, centres[box], max(boxes[box][2:]))
        self._tracks = [
            track
            for track in self._tracks
            if track.unseen <= (OPTIONS.proving_frames if track.proven else track.frames > 2)
        ]
        for box, centre in enumerate(centres):
            if box not in found:
                found[box] = SpeckTrack(next(self._labels), centre, centre)
                self._tracks.append(found[box])
        return [found[box] for box in range(len(boxes))]

    def _update(self, track: SpeckTrack, centre: complex, length: int) -> None:
        miss = centre - track.centre
        track.way += abs(miss + track.unseen * track.velocity)
        track.velocity = track.velocity + miss / (track.unseen * min(track.frames, 2))
        track.centre, track.frames, track.unseen = centre, track.frames + 1, 0
        travel = abs(centre - track.start)
        track.proven = track.proven or (
            track.frames >= OPTIONS.proving_frames
            and travel > max(OPTIONS.least_travel + length, 0.7 * track.way)
            and not self._is_snowing()
        )

    def _is_snowing(self) -> bool:
        """Many specks, and nearly all of them fall."""
        velocities = [track.velocity for track in self._tracks if track.frames > 2]
        falling = sum(each.imag > abs(each.real) / 2 for each in velocities)
        return bool(falling > 0.7 * len(velocities) + OPTIONS.proving_frames)


def _is_rippling(observation: Observation) -> bool:
    """Glints on water travel too. A blank background counts as dynamic, but does not change."""
    return (
        observation.before is not None
        and observation.motion.dynamic > 0.5
        and cv2.mean(observation.before.back.background_error)[0] > 1
    )


def with_specks(covered: Mask, specks: Iterable[Speck]) -> Mask:
    """Add what the plate must not learn: the specks that are objects, or may soon be."""
    for speck in specks:
        if speck.track.proven or 1 < speck.track.frames <= 2 * OPTIONS.proving_frames:
            covered[window(speck.box)] = True
    return covered


class SpeckPainter:
    """Adds the specks of proven tracks to finished frames."""

    def __init__(self, new_ids: Iterator[int]) -> None:
        self._new_ids = new_ids
        self._ids: dict[int, int] = {}

    def paint(self, frame: Frame, specks: Iterable[Speck], small: Pixels) -> Frame:
        """`small` is the working image. Other objects keep their pixels, and what touches them."""
        if not (proven := [each for each in specks if each.track.proven]):
            return frame
        scale, objects = size_of(frame.image) / size_of(small), list(frame.objects)
        for speck in proven:
            left, top, width, height = np.rint(speck.box * np.tile(scale, 2)).astype(int).tolist()
            around = window((left, top, width, height))
            mask = _cut_out(speck, frame.image[around])
            rows, columns = np.nonzero(mask)
            if not len(rows) or frame.labels[around].any():
                continue
            if (label := speck.track.label) not in self._ids:
                self._ids[label] = next(self._new_ids)
            frame.labels[around][mask] = self._ids[label]
            x, y, across, down = cv2.boundingRect(mask.view(np.uint8))
            dx, dy = (scale * (speck.motion.real, speck.motion.imag)).tolist()
            objects.append(
                VideoObject(
                    id=self._ids[label],
                    box=(left + x, top + y, across, down),
                    area=len(rows),
                    centroid=(left + float(columns.mean()), top + float(rows.mean())),
                    motion=(dx, dy),
                    moving=abs(speck.motion) > LEAST_SPEED,
                )
            )
        return replace(frame, objects=tuple(sorted(objects, key=lambda each: each.id)))


def _cut_out(speck: Speck, rgb: Pixels) -> Mask:
    """The pixels that lie over half way from the background's colour to the speck's own."""
    along = (to_lab(rgb) - np.array(speck.background)) @ speck.contrast
    _, peak, _, (x, y) = cv2.minMaxLoc(cv2.blur(along, (3, 3)))
    parts = connected_components(along > max(peak, 0) / 2)
    return np.asarray((parts == parts[y, x]) & (parts > 0))

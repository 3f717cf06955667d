"""`vseg.measure`: one pass over a run's objects fills every table and picture."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import get_args

import numpy as np
from PIL import Image

from vseg.errors import VsegError
from vseg.exporting.selection import Selection, Watcher
from vseg.frames import PRESETS
from vseg.io import Input
from vseg.io.clock import frame_durations
from vseg.io.folders import output_path
from vseg.io.manifest import staged_folder
from vseg.measuring.counting import Crossing, LineCounter, ZoneStay, ZoneTimer
from vseg.measuring.paths import AnchorPoint, follow_paths
from vseg.measuring.pictures import ScenePictures
from vseg.measuring.scene import SceneMap, fixed_scene, map_scene
from vseg.measuring.shapes import Line, Shapes, Zone, read_lines, read_zones
from vseg.measuring.summary import ObjectSummary, PathRow
from vseg.measuring.tables import write_table
from vseg.runs import Run
from vseg.runs.footage import open_footage_run
from vseg.threads import serial_opencv

FILES = ("paths.csv", "summary.csv", "crossings.csv", "zones.csv", "paths.png", "heatmap.png")
PLAIN_GROUND = 96  # The grey level behind the paths when the input is not at hand.


@dataclass(frozen=True)
class Measurement:
    """The rows of `summary.csv`, `crossings.csv` and `zones.csv`."""

    objects: list[ObjectSummary]
    crossings: list[Crossing]
    """In order of time."""
    zones: list[ZoneStay]
    counts: dict[str, dict[str, int]]
    """For each line, the number of crossings in each of its two directions."""
    camera_moves: bool
    """Then the lines and zones, which stay in the picture, do not stay on the ground."""


def measure(
    run: Run | str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    lines: Shapes = (),
    zones: Shapes = (),
    scale: float | None = None,
    anchor: AnchorPoint = "centre",
    ids: Iterable[int] | None = None,
    fixed_camera: bool = False,
    input: Input | None = None,
    overwrite: bool = False,
    watch: Watcher = iter,
) -> Measurement:
    """Measure the paths of a run's objects, their crossings of lines and their time in zones.

    Args:
        run: A run or its folder.
        out: The folder for the tables and pictures. None writes nothing.
        lines: For each name, `(x1, y1, x2, y2)` in pixels of the input.
        zones: For each name, a polygon's corners, or two opposite corners of a rectangle.
        scale: The length of one pixel of the first frame, in the unit that you want.
        anchor: The point that stands for an object: its "centre", or the "foot" below it.
        ids: The objects to measure; by default all.
        fixed_camera: Take the camera to be still, and look in the input only for cuts.
        input: The run's video or frames, if they have moved or were arrays.
        overwrite: Accept a folder that holds files, and replace an earlier measurement in it.
        watch: Wraps the iteration over the input's frames, for a progress bar such as `tqdm`.

    Example:
        >>> vseg.measure("run", "counts", lines={"door": (384, 0, 384, 576)}).counts
        {'door': {'left': 17, 'right': 15}}
    """
    if scale is not None and not (isinstance(scale, Real) and 0 < scale < math.inf):
        raise VsegError(f"scale must be the length of a pixel, above 0, not {scale!r}")
    if anchor not in get_args(AnchorPoint):
        raise VsegError(f"anchor must be {' or '.join(get_args(AnchorPoint))}, not {anchor!r}")
    run = open_footage_run(run)
    selection = Selection(run, None if ids is None else frozenset(ids), False, 0, input, watch)
    shape = run[0].labels.shape
    tally = _Tally(read_lines(lines, shape), read_zones(zones, shape), scale, anchor)
    with serial_opencv():
        if out is None:
            scene = _scene(selection, shape, fixed_camera, scale)
            deque(tally.rows(selection, scene), maxlen=0)
            return tally.result(scene)
        folder = output_path(out)
        with staged_folder(folder, "measure", FILES, overwrite=overwrite, inputs=()) as staging:
            return _write(staging, tally, selection, _scene(selection, shape, fixed_camera, scale))


class _Tally:
    """Everything that is summed over the samples."""

    def __init__(
        self, lines: list[Line], zones: list[Zone], scale: float | None, anchor: AnchorPoint
    ) -> None:
        self._counters = {line: LineCounter(line) for line in lines}
        self._timers = {zone: ZoneTimer(zone) for zone in zones}
        self._summaries: dict[int, ObjectSummary] = {}
        self._scale, self._anchor = float(scale or 1), anchor

    def rows(
        self, selection: Selection, scene: SceneMap, pictures: ScenePictures | None = None
    ) -> Iterator[PathRow]:
        run = selection.run
        frames = ((frame.index, frame.time, selection.objects(frame)) for frame in run)
        durations = frame_durations((frame.time for frame in run), run.fps)
        for sample in follow_paths(frames, durations, run.fps, scene, self._anchor):
            row = PathRow.of(sample, self._scale)
            new = ObjectSummary(row.id, row.name, row.time, row.time)
            self._summaries.setdefault(row.id, new).add(sample, row.speed)
            for counter in self._counters.values():
                counter.add(sample)
            for timer in self._timers.values():
                timer.add(sample)
            if pictures:
                pictures.add(sample)
            yield row

    def result(self, scene: SceneMap) -> Measurement:
        crossings = [each for counter in self._counters.values() for each in counter.crossings]
        counts = Counter((crossing.line, crossing.direction) for crossing in crossings)
        return Measurement(
            sorted(self._summaries.values(), key=lambda summary: summary.id),
            sorted(crossings, key=lambda crossing: crossing.time),
            [stay for timer in self._timers.values() for stay in timer.stays.values()],
            {
                line.name: {way: counts[line.name, way] for way in line.directions}
                for line in self._counters
            },
            scene.camera_moves,
        )

    def captions(self) -> Iterator[tuple[Line | Zone, str]]:
        for line, counter in self._counters.items():
            yield line, f"{line.name}: {len(counter.crossings)}"
        for zone, timer in self._timers.items():
            yield zone, f"{zone.name}: {sum(stay.entries for stay in timer.stays.values())}"


def _scene(
    selection: Selection, shape: tuple[int, ...], fixed_camera: bool, scale: float | None
) -> SceneMap:
    run, input = selection.run, selection.input
    if not fixed_camera:
        frames = selection.frames_with_images()
        return map_scene(frames, len(run), shape, follow_zoom=scale is not None)
    if input is None and not (run.input and run.input.exists()):
        return fixed_scene(len(run), np.full((*shape, 3), PLAIN_GROUND, np.uint8), ())
    (backdrop,) = (frame.image for frame in islice(run.frames(input), 1))
    previews = run.source(input).previews(rate=math.inf, area=PRESETS["default"].working_area)
    with closing(previews):
        images = (frame.image for frame in islice(previews, len(run)))
        return fixed_scene(len(run), backdrop, selection.watch(images))


def _write(folder: Path, tally: _Tally, selection: Selection, scene: SceneMap) -> Measurement:
    paths, summary, crossings, zones, path_picture, heat_map = (folder / name for name in FILES)
    pictures = ScenePictures(scene)
    write_table(paths, PathRow, tally.rows(selection, scene, pictures))
    result = tally.result(scene)
    write_table(summary, ObjectSummary, result.objects)
    write_table(crossings, Crossing, result.crossings)
    write_table(zones, ZoneStay, result.zones)
    Image.fromarray(pictures.paths(tally.captions())).save(path_picture, compress_level=1)
    Image.fromarray(pictures.heat_map()).save(heat_map, compress_level=1)
    return result

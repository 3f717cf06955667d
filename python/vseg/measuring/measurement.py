"""`vseg.measure`: one pass over a run's objects fills every table and picture."""

import math
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from vseg.errors import VsegError
from vseg.exporting.selection import Selection, Watcher
from vseg.io import Input
from vseg.io.clock import frame_durations
from vseg.io.folders import output_path
from vseg.io.manifest import staged_folder
from vseg.io.png import write_png
from vseg.io.time_of_day import recording_start
from vseg.measuring.chart import write_chart
from vseg.measuring.counting import Crossing, RouteCount, ZoneStay
from vseg.measuring.ground import Ground
from vseg.measuring.intervals import IntervalCount, Intervals
from vseg.measuring.options import Duration, MeasureKeywords, MeasureOptions, read_interval
from vseg.measuring.paths import follow_paths
from vseg.measuring.pictures import PlanPicture, ScenePictures
from vseg.measuring.rests import RestBout
from vseg.measuring.scene import SceneMap
from vseg.measuring.shapes import read_lines, read_zones
from vseg.measuring.summary import ObjectSummary, PathRow
from vseg.measuring.tables import write_table
from vseg.measuring.tally import Tally
from vseg.measuring.video import write_video
from vseg.rows import Rows
from vseg.runs import Run
from vseg.runs.footage import open_footage_run
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

KIND = "measure"
FILES = (
    *("paths.csv", "summary.csv", "crossings.csv", "zones.csv", "rests.csv"),
    *("paths.png", "heatmap.png"),
)
CUT_WARNING = "{} has a cut; the ground points hold after it only if the view is the same"


@dataclass(frozen=True)
class Measurement:
    """The rows of the tables. Each is a list that also has `to_pandas()`."""

    objects: Rows[ObjectSummary]
    crossings: Rows[Crossing]
    """In order of time."""
    zones: Rows[ZoneStay]
    counts: dict[str, dict[str, int]]
    """For each line, the number of crossings in each of its two directions."""
    camera_moves: bool
    """Then the lines and zones, which stay in the picture, do not stay on the ground."""
    intervals: Rows[IntervalCount]
    """Those of `counts.csv`; none without `every`."""
    routes: Rows[RouteCount]
    rests: Rows[RestBout]
    paths: Rows[PathRow] | None
    """None without `keep_paths`."""
    ground: Ground | None
    """The plane that was fitted to the ground points, with its `error`."""


def measure(
    run: Run | str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    ids: Iterable[int] | None = None,
    input: Input | None = None,
    overwrite: bool = False,
    watch: Watcher = iter,
    **options: Unpack[MeasureKeywords],
) -> Measurement:
    """Measure the paths of a run's objects: their speeds, crossings, time in zones and rests.

    Args:
        run: A run or its folder.
        out: The folder for the tables and pictures. None writes nothing.
        ids: The objects to measure; by default all.
        input: The run's video or frames, if they have moved or were arrays.
        overwrite: Accept a folder that holds files, and replace an earlier measurement in it.
        watch: Wraps each pass over the frames, for a progress bar such as `tqdm`.
        **options: The fields of `vseg.measuring.MeasureOptions`.

    Example:
        >>> vseg.measure("run", "counts", lines={"door": (384, 0, 384, 576)}).counts
        {'door': {'left': 17, 'right': 15}}
    """
    chosen = MeasureOptions(**options)
    if chosen.video and out is None:
        raise VsegError("the video needs a folder to be written to")
    if chosen.video and isinstance(input, Iterator):
        raise VsegError("the video reads the frames again; give a list, not an iterator")
    run = open_footage_run(run)
    kept = None if ids is None else frozenset(ids)
    with serial_opencv(), Workers(thread_count(chosen.threads)) as workers:
        survey = _Survey(Selection(run, kept, False, 0, input, watch, workers=workers), chosen)
        if out is None:
            return survey.run()
        folder, names = output_path(out), survey.file_names()
        with staged_folder(folder, KIND, names, overwrite=overwrite, inputs=()) as staging:
            return survey.write(staging)


class _Survey:
    """One measurement. All that the user gave is checked before any work is done."""

    def __init__(self, selection: Selection, options: MeasureOptions) -> None:
        self._selection, self._options = selection, options
        shape = selection.run[0].labels.shape
        lines, zones = read_lines(options.lines, shape), read_zones(options.zones, shape)
        ground = None if options.ground is None else Ground.fit(options.ground, shape)
        self._tally = Tally(lines, zones, options.min_rest)
        self._scene = SceneMap(shape, options.scale, ground)
        self._paths = Rows[PathRow]((), PathRow) if options.keep_paths else None
        self._intervals = None if options.every is None else self._split(options.every)
        if options.video:
            selection.run.source(selection.input)  # It refuses an input that is gone.

    def file_names(self) -> list[str]:
        optional = {
            "routes.csv": len(self._tally.lines) > 1,
            "counts.csv": self._intervals,
            "counts.png": self._intervals,
            "ground.png": self._scene.ground,
            "measured.mp4": self._options.video,
        }
        return [*FILES, *(name for name, is_wanted in optional.items() if is_wanted)]

    def run(self) -> Measurement:
        self._follow_camera()
        deque(self._rows([]), maxlen=0)
        return self._result()

    def write(self, folder: Path) -> Measurement:
        self._follow_camera()
        scene, view = self._scene, ScenePictures(self._scene)
        canvases: dict[str, ScenePictures | PlanPicture] = {"paths.png": view}
        if scene.ground:
            canvases["ground.png"] = PlanPicture(scene.ground, scene.pictures[0][0])
        write_table(folder / "paths.csv", PathRow, self._rows(list(canvases.values())))
        result, totals = self._result(), self._tally.running_totals()
        tables: dict[str, Rows[Any]] = {
            "summary.csv": result.objects,
            "crossings.csv": result.crossings,
            "zones.csv": result.zones,
            "rests.csv": result.rests,
            "routes.csv": result.routes,
            "counts.csv": result.intervals,
        }
        for name in tables.keys() & self.file_names():
            write_table(folder / name, tables[name].row_type, tables[name])
        pictures = {name: each.paths(totals.at(math.inf)) for name, each in canvases.items()}

        def save(name: str) -> None:
            write_png(folder / name, pictures[name] if name in pictures else view.heat_map(), KIND)

        self._selection.workers.share(save, ["heatmap.png", *pictures])
        if self._intervals:
            write_chart(folder / "counts.png", result.intervals, self._intervals)
        if self._options.video:
            write_video(folder / "measured.mp4", self._selection, totals)
        return result

    def _split(self, every: Duration) -> Intervals:
        if not self._tally.lines:
            raise VsegError("every counts the crossings of lines, so it needs a line")
        selection, run = self._selection, self._selection.run
        is_stamped = selection.can_read_input and selection.is_from_files
        source = run.source(selection.input) if is_stamped else None
        end = run.times[-1] + frame_durations(run.times, run.fps)[-1]
        clock = recording_start(source, self._options.start_time)
        return Intervals.covering(run.times[0], end, read_interval(every), clock)

    def _follow_camera(self) -> None:
        scene = self._scene
        scene.follow(self._selection, fixed_camera=self._options.fixed_camera)
        if scene.ground and scene.has_cuts:
            warnings.warn(CUT_WARNING.format(self._selection.run.path), stacklevel=1)

    def _rows(self, canvases: list[ScenePictures | PlanPicture]) -> Iterator[PathRow]:
        selection, scene = self._selection, self._scene
        is_mirrored = scene.ground is not None and scene.ground.is_mirrored
        frames, foot = selection.frames_with_bodies(), self._options.follows_foot
        for sample in follow_paths(frames, scene, selection.run.fps, foot=foot):
            self._tally.add(sample)
            for canvas in canvases:
                canvas.add(sample)
            row = PathRow.of(sample, is_mirrored=is_mirrored)
            if self._paths is not None:
                self._paths.append(row)
            yield row

    def _result(self) -> Measurement:
        tally, intervals = self._tally, self._intervals
        crossings, names = tally.crossings(), tally.names()
        counts = intervals.count(crossings, tally.lines, names) if intervals else []
        return Measurement(
            Rows(tally.objects(), ObjectSummary),
            Rows(crossings, Crossing),
            Rows(tally.stays(), ZoneStay),
            tally.counts(),
            self._scene.camera_moves,
            Rows(counts, IntervalCount),
            Rows(tally.routes.routes(tally.lines, names), RouteCount),
            Rows(sorted(tally.rests.bouts, key=lambda bout: bout.start), RestBout),
            self._paths,
            self._scene.ground,
        )

"""The footage with what was counted in it, to check the tables by."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from vseg.arrays import Pixels
from vseg.exporting.selection import Selection
from vseg.io.video_writer import VideoWriter
from vseg.measuring.marks import draw_marks
from vseg.measuring.tally import RunningTotals
from vseg.motion.camera import STILL
from vseg.results import Frame
from vseg.runs import draw_overlay
from vseg.workers import Workers


def write_video(path: Path, selection: Selection, totals: RunningTotals, workers: Workers) -> None:
    def draw(frame: Frame) -> Pixels:
        if selection.ids is not None:
            frame = replace(frame, objects=tuple(o for o in frame.objects if o.id in selection.ids))
        canvas = draw_overlay(frame)
        draw_marks(canvas, totals.at(frame.index), STILL)
        return canvas

    run = selection.run
    frames = workers.prefetched(run.frames(selection.input))
    with closing(frames), VideoWriter(path, run.fps, source=run.source(selection.input)) as video:
        for frame in selection.watch(frames):
            video.write(draw(frame), frame.time)

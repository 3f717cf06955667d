"""The footage with what was counted in it, to check the tables by."""

from functools import partial
from pathlib import Path

from vseg.arrays import Pixels
from vseg.exporting.selection import Selection
from vseg.io import SourceFrame
from vseg.io.video_writer import Drawing, VideoWriter
from vseg.measuring.marks import draw_marks
from vseg.measuring.tally import RunningTotals
from vseg.motion.camera import STILL
from vseg.results import Frame
from vseg.runs import SavedFrame, draw_overlay


def write_video(path: Path, selection: Selection, totals: RunningTotals) -> None:
    def draw(saved: SavedFrame, original: SourceFrame) -> Pixels:
        image, objects = original.image, tuple(selection.objects(saved))
        frame = Frame(saved.index, saved.time, saved.stem, image, saved.labels, objects)
        canvas = draw_overlay(frame)
        draw_marks(canvas, totals.at(saved.index), STILL)
        return canvas

    run, pairs = selection.run, selection.originals()
    drawings = (Drawing(saved.time, partial(draw, saved, original)) for saved, original in pairs)
    with VideoWriter(path, run.fps, source=run.source(selection.input)) as video:
        video.write_all(drawings, selection.workers)

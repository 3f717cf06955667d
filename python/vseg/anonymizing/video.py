"""`vseg.anonymize`: find everyone, and write the video with them blurred."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from vseg.anonymizing.covering import LEAST_SCORE, FrameCovers, frame_covers
from vseg.anonymizing.looks import INTERVAL, complete_looks
from vseg.arrays import Pixels
from vseg.detectors import Detector
from vseg.detectors.options import ClassesInput, DetectorInput, Wanted
from vseg.errors import VsegError
from vseg.exporting.selection import Selection
from vseg.io import Input, Position, Source, open_source
from vseg.io.folders import output_path
from vseg.io.manifest import claimed_file
from vseg.io.video_writer import Drawing, FinishedVideoWriter, share_threads
from vseg.pipeline.config import Config
from vseg.progress import tracked
from vseg.proposals.looks import LookOptions
from vseg.rendering.obscuring import obscured
from vseg.rendering.reel import Reel
from vseg.rendering.spooled_frames import SpooledFrames
from vseg.runs import Run, open_run, save
from vseg.runs.footage import open_footage_run
from vseg.runs.record import RECORD_FILE
from vseg.segmentation.assembly import Assembly
from vseg.segmentation.options import SegmentOptions
from vseg.segmentation.segmenter import results_of
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

PERSON = "person"
VEHICLES = ("bus", "car", "motorcycle", "truck")
"""A detector takes one for another, so each stands for all."""


@dataclass(frozen=True)
class Anonymized:
    path: Path
    doubtful_frames: list[int]
    """Where someone is lost within the picture. Watch these frames."""
    detected: bool
    """Whether the detector found anything at all."""
    has_sound: bool


def anonymize(
    input: Input | Run,
    dest: str | PathLike[str],
    *,
    detect: ClassesInput = PERSON,
    detector: DetectorInput | None = None,
    mute: bool = False,
    keep_run: str | PathLike[str] | None = None,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    overwrite: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Anonymized:
    """Write a video in which every person is blurred, and all else that moves.

    Args:
        input: What `segment` takes; or a run or its folder, whose objects are then covered too.
        dest: An `.mp4` or `.mov` file. It gets none of the input's metadata.
        detect: The classes to cover beside people. Any vehicle stands for all.
        detector: A name on the Hugging Face hub, a folder, or a function from an image to boxes.
        mute: Leave out the sound.
        keep_run: A folder for the run, to correct and give as `input`. Its overlay shows everyone.
        first: The first frame to read: its index from 0, or a time such as "1:30".
        last: The last frame to read, included; None reads to the end.
        fps: Frames a second, for arrays and folders. The default is 25.
        bgr: The arrays are in OpenCV's order of channels.
        overwrite: Replace a file, and a run, that vseg wrote.
        device: torch's name for where the detector runs.
        threads: The most threads to use.

    Raises:
        VsegError: Among other causes, the `detect` extra is missing. Nothing is then written.

    Example:
        >>> vseg.anonymize("street.mp4", "public.mp4", mute=True).doubtful_frames
        [41, 42]
    """
    options = SegmentOptions(
        lookahead="all", detect=detect, detector=detector, device=device, threads=threads
    )
    with ExitStack() as stack:
        run = frames = None
        if isinstance(input, str | PathLike) and Path(input, RECORD_FILE).is_file():
            input = open_run(input)
        if isinstance(input, Run):
            run = open_footage_run(input)
            if (first, last, fps, keep_run) != (0, None, None, None):
                raise VsegError(
                    f"{run.path} is a run: first, last, fps and keep_run are not for it"
                )
            source = run.source()
        else:
            if isinstance(input, Iterator):
                input = stack.enter_context(closing(SpooledFrames(input)))
            source = open_source(input, first=first, last=last, fps=fps, bgr=bgr)
            frames = None if source.path else input
        path, inputs = output_path(dest), [*source.files, *(run.files() if run else ())]
        stack.enter_context(claimed_file(path, overwrite=overwrite, inputs=inputs))
        drawing, encoding = share_threads(thread_count(threads))
        video = FinishedVideoWriter(
            path, source.fps, source=source, threads=encoding, sound=not mute, timecode=False
        )
        assembly, finder = _assembled(options, source)
        if run is None:
            folder = keep_run or stack.enter_context(TemporaryDirectory(prefix="vseg-"))
            run = save(results_of(source, assembly), folder, overwrite=overwrite)
        with serial_opencv(), Workers(drawing) as workers:
            watch = partial(tracked, title="anonymize", total=len(run))
            selection = Selection(run, None, False, 0, frames, watch, workers=workers)
            return _write(selection, finder, video, path)


def _assembled(options: SegmentOptions, source: Source) -> tuple[Assembly, Detector]:
    """Only the classes that were asked for must be known: a detector of faces has no `person`."""
    config = Config(looks=LookOptions(busy=INTERVAL, calm=INTERVAL))
    assembly = Assembly(options, config, source.fps, source.fit_mask)
    detector = assembly.detector
    assert detector is not None
    classes = set(detector.wanted.classes)
    if classes:
        classes |= {PERSON, *(() if classes.isdisjoint(VEHICLES) else VEHICLES)}
    detector.wanted, detector.looks = Wanted(tuple(sorted(classes)), movers=True), {}
    assembly.options = replace(options, detect=str(detector.wanted))
    return assembly, detector


def _write(
    selection: Selection, detector: Detector, video: FinishedVideoWriter, path: Path
) -> Anonymized:
    run, workers, doubtful = selection.run, selection.workers, []

    def draw(image: Pixels, covers: FrameCovers) -> Pixels:
        return obscured(image, covers.make())

    def drawings(covered: Iterator[FrameCovers]) -> Iterator[Drawing]:
        for covers, (frame, original) in zip(covered, selection.originals(), strict=True):
            if covers.in_doubt:
                doubtful.append(frame.index)
            yield Drawing(frame.time, partial(draw, original.image, covers), original.planes)

    with closing(Reel(run[0].labels.shape)) as reel, video:
        reel.record(selection.frames_with_images(), workers)
        looks = complete_looks(detector, (each for _, each in selection.originals()), reel)
        video.write_all(drawings(frame_covers(run, reel, looks, workers)), workers)
    detected = any((each.scores >= LEAST_SCORE).any() for each in looks.values())
    return Anonymized(path, doubtful, detected, video.has_sound)

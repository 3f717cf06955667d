"""Feeding frames to the forward pass, which sleeps while nothing happens."""

from collections import deque
from collections.abc import Iterable, Iterator

from vseg.frames import WorkingImage
from vseg.io import SourceFrame
from vseg.io.detections import Detections
from vseg.motion import StepQueue
from vseg.segmentation.discovery.drafts import Draft
from vseg.segmentation.idling import Idle, QuietCounter
from vseg.segmentation.options import SegmentOptions
from vseg.segmentation.stream import Stream
from vseg.segmentation.tuning import IDLING
from vseg.workers import Workers


class Feed:
    """Each frame comes out once, in order, as a draft or as idle, whatever the threads.

    Idle frames are alike, so the pass takes the frames before and after a sleep as consecutive.
    """

    def __init__(
        self, stream: Stream, options: SegmentOptions, workers: Workers, *, ahead: int = 0
    ) -> None:
        """The workers get up to `ahead` frames ahead, which delays the results by as many."""
        self._stream, self._options, self._workers, self._ahead = stream, options, workers, ahead
        self._steps, self._quiet = (
            StepQueue(options.flow, workers),
            QuietCounter(options.sensitivity),
        )
        self._boxes: deque[Detections | None] = deque()
        self._owed: deque[SourceFrame] = deque()
        """Those that are being analysed, and have not come out yet."""
        self._held: deque[tuple[SourceFrame, WorkingImage]] = deque()
        """The newest idle ones, which may hold the faint beginning of something."""

    def push(
        self, frame: SourceFrame, image: WorkingImage, boxes: Detections | None
    ) -> Iterator[Draft | Idle]:
        if not self._stream.detected and self._options.debug_video is None:
            self._quiet.observe(image)
        asleep_for = self._quiet.frames - self._options.frames_ahead - IDLING.settling_frames
        if asleep_for <= 0:
            yield from self._wake()
            self._owed.append(frame)
            yield from self._analyse(frame, image, boxes)
            return
        if asleep_for == 1:
            yield from self._catch_up()
            while self._owed:
                yield Idle(self._owed.popleft())
        self._held.append((frame, image))
        if len(self._held) > min(self._options.frames_ahead, IDLING.held_frames):
            frame, image = self._held.popleft()
            if asleep_for % IDLING.refresh_period == 0:  # The plate keeps up with the light.
                yield from self._analyse(frame, image, None)
            yield Idle(frame)

    def finish(self) -> Iterator[Draft | Idle]:
        yield from self._wake()
        yield from self._catch_up()
        yield from self._wanted(self._stream.finish(self._workers if self._ahead else None))

    def _wake(self) -> Iterator[Draft]:
        while self._held:
            frame, image = self._held.popleft()
            self._owed.append(frame)
            yield from self._analyse(frame, image, None)

    def _analyse(
        self, frame: SourceFrame, image: WorkingImage, boxes: Detections | None
    ) -> Iterator[Draft]:
        self._steps.push(frame, image)
        self._boxes.append(boxes)
        return self._advance(self._ahead)

    def _catch_up(self) -> Iterator[Draft]:
        yield from self._advance(0)
        yield from self._wanted(self._stream.catch_up())

    def _advance(self, ahead: int) -> Iterator[Draft]:
        while len(self._steps) > ahead:
            step, boxes = self._steps.pop(), self._boxes.popleft()
            workers = self._workers if self._ahead else None
            yield from self._wanted(self._stream.push(step, boxes, workers))

    def _wanted(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        """Less those whose frames have come out as idle."""
        for draft in drafts:
            if self._owed and draft.sensed.observation.step.frame.index == self._owed[0].index:
                self._owed.popleft()
                yield draft

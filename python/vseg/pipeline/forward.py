"""The forward pass of `segment`. `Pipeline.step` is a frame's whole way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from vseg.arrays import Mask
from vseg.detectors import Detector
from vseg.engine.moment import Moment
from vseg.frames import Preset
from vseg.io import SourceFrame
from vseg.io.detections import Detections
from vseg.motion import Observation
from vseg.motion.analysis import MotionAnalysis
from vseg.pipeline.config import Config
from vseg.pipeline.foreground import ForegroundModel
from vseg.pipeline.idling import IdleGate
from vseg.pipeline.reporting import ReportDelay, TrackedFrame
from vseg.pipeline.scale import Reducer
from vseg.proposals.blobs import BlobProposer
from vseg.proposals.boxes import BoxProposer
from vseg.proposals.context import Proposer
from vseg.proposals.looks import LookSchedule
from vseg.proposals.specks import SpeckProposer
from vseg.results import Frame
from vseg.threads import serial_opencv
from vseg.tracking.labelling import share_proposals
from vseg.tracking.proposal import Proposal
from vseg.tracking.tracker import Tracker
from vseg.workers import Workers


class FrameSink(Protocol):
    """Turns tracked frames, and idle ones, into results: at once, or when their shot has ended."""

    def push(self, tracked: TrackedFrame | SourceFrame) -> Iterator[Frame]: ...
    def finish(self) -> Iterator[Frame]: ...


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class PipelineOptions:
    """What the user and the input decide."""

    preset: Preset
    fps: float
    lookahead: int
    sensitivity: float = 1.0
    min_area: int | None = None
    count: int | None = None
    ignored: Mask | None = None
    from_boxes: bool = False
    """`step` is given boxes, and they are the objects."""
    detector: Detector | None = None
    """It is asked for them. With neither, the objects are what moves."""
    watch: Callable[[TrackedFrame], None] | None = None
    """It is shown every frame, so none is idle."""


class Pipeline:
    def __init__(
        self,
        options: PipelineOptions,
        config: Config,
        sink: FrameSink,
        workers: Workers,
        ahead: int = 0,
    ) -> None:
        """The workers get up to `ahead` frames ahead, which delays the results by as many."""
        self._options, self._config, self._sink = options, config, sink
        self._delay = int(config.tracker_share * options.lookahead)
        self._reducer = Reducer(options.preset, options.fps, options.lookahead, config.scale)
        may_sleep = not (options.from_boxes or options.watch)
        self._gate = IdleGate(
            config.idle, options.sensitivity, options.lookahead, may_sleep=may_sleep
        )
        self._motion = MotionAnalysis(
            config.motion,
            options.preset,
            workers,
            lookahead=options.lookahead - self._delay,
            ahead=ahead,
            sensitivity=options.sensitivity,
            ignored=options.ignored,
        )
        self._detections: dict[int, Detections] = {}

    def step(self, frame: SourceFrame | None, boxes: Detections | None = None) -> Iterator[Frame]:
        """Take the next frame, or None at the end, and give the frames that are now decided."""
        gate, sink, finish = self._gate, self._sink, frame is None
        if frame is not None and boxes is not None:
            self._detections[frame.index] = boxes
        with serial_opencv():
            awake = gate.admit(self._reducer.push(frame), finish=finish)
        for observation in self._motion.advance(awake, catch_up=gate.asleep, finish=finish):
            if observation.before is None:
                self._start_shot(observation)
            tracker, detections = self._tracker, self._detections.pop(observation.index, None)
            with serial_opencv():
                moment = Moment.observed(observation)
                predicted = tracker.predict(moment)
                context = self._foreground.cut(observation, moment, predicted, detections)
                proposals: list[Proposal] = []
                for propose in self._proposers:
                    proposals += propose(context, predicted, proposals)
                claims = tracker.associate(proposals, predicted)
                labels = share_proposals(
                    moment, claims, predicted.carried, self._config.tracker.contest
                )
                tracker.update(
                    moment, labels, context.stirring(labels), time_lapse=observation.time_lapse
                )
                self._foreground.learn(context, labels, tracker.tracks)
            for tracked in self._reports.push(context, labels):
                if self._options.watch is not None:
                    self._options.watch(tracked)
                if gate.release(tracked.context.observation.step.frame):
                    yield from sink.push(tracked)
        for idle in gate.idle():
            yield from sink.push(idle)
        if finish:
            yield from sink.finish()

    def _start_shot(self, first: Observation) -> None:
        options, config, image = self._options, self._config, first.step.image
        life_cycle = config.tracker.life_cycle
        blob_area = life_cycle.least_area / self._reducer.zoom**2
        least_area = blob_area * min(image.grey.size / options.preset.working_area, 1)
        if options.min_area is not None:
            least_area = options.min_area * image.rgb.size / first.step.frame.image.size
        tracking = replace(config.tracker, life_cycle=replace(life_cycle, least_area=least_area))
        self._tracker = Tracker(tracking, delay=self._delay, count=options.count)
        self._foreground = ForegroundModel(image.shape, config.foreground)
        self._reports = ReportDelay(self._tracker, self._delay)
        self._proposers: list[Proposer] = []
        if options.detector is not None:
            looks = LookSchedule(options.detector, config.looks)
            self._proposers.append(BoxProposer(config.boxes, looks))
        elif options.from_boxes:
            self._proposers.append(BoxProposer(config.boxes, lambda context, _: context.detections))
        if not self._proposers or (options.detector and options.detector.wanted.movers):
            self._proposers.append(SpeckProposer(config.specks, blob_area))
            self._proposers.append(BlobProposer(config.figures, config.slips))

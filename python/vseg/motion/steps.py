"""Turning frames into steps, which join each frame to the one before it by two-way flow."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from vseg._core.motion import PATCH_STRIDE, dense_flow
from vseg.arrays import Flow
from vseg.errors import VsegError
from vseg.frames.presets import Preset
from vseg.frames.working import WorkingImage, to_working_size
from vseg.io import SourceFrame
from vseg.io.clip import Video
from vseg.io.source import is_file
from vseg.workers import Task, Workers

FRAMES_AHEAD_PER_THREAD = 2
"""Enough queued flow to keep the workers busy while the caller handles a slow frame."""
MOST_FRAMES_AHEAD = 8
"""Bounds memory: with more threads the serial stages set the pace anyway."""


@dataclass(frozen=True, slots=True, eq=False)
class Link:
    """The flow between two frames, in working pixels."""

    forward: Flow
    """On the earlier frame, pointing into the later."""
    backward: Flow
    """On the later frame, pointing into the earlier."""

    @classmethod
    def between(
        cls, earlier: WorkingImage, later: WorkingImage, stride: int = PATCH_STRIDE
    ) -> Self:
        first, second = earlier.grey, later.grey
        return cls(dense_flow(first, second, stride), dense_flow(second, first, stride))


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    frame: SourceFrame
    image: WorkingImage
    link: Link | None
    """From the previous frame; None on the first, and after a pause."""


class StepQueue:
    """Starts the flow for each frame as it is pushed, and hands out steps in order."""

    def __init__(self, preset: Preset, workers: Workers) -> None:
        self._stride = preset.patch_stride
        self._workers = workers
        self._previous: WorkingImage | None = None
        self._waiting: deque[tuple[SourceFrame, WorkingImage, Task[Link] | None]] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def push(self, frame: SourceFrame, image: WorkingImage, *, linked: bool = True) -> None:
        previous, self._previous = self._previous, image
        link = None
        if previous is not None and linked:
            link = self._workers.submit(Link.between, previous, image, self._stride)
        self._waiting.append((frame, image, link))

    def pop(self) -> Step:
        frame, image, link = self._waiting.popleft()
        return Step(frame, image, None if link is None else self._workers.result(link))


def flow_steps(
    frames: Iterable[SourceFrame], preset: Preset, workers: Workers, *, from_file: bool = False
) -> Generator[Step, None, None]:
    """Steps for all frames, computed a little ahead. Frames before bad input are delivered."""
    queue, failure = StepQueue(preset, workers), None
    try:
        for frame in read_ahead(workers, frames, from_file=from_file):
            queue.push(frame, to_working_size(frame.image, preset))
            if len(queue) > frames_ahead(workers):
                yield queue.pop()
    except VsegError as error:
        failure = error
    while queue:
        yield queue.pop()
    if failure is not None:
        raise failure


def frames_ahead(workers: Workers) -> int:
    most = min(FRAMES_AHEAD_PER_THREAD * workers.threads, MOST_FRAMES_AHEAD)
    return most if workers.threads > 1 else 0


def read_ahead(
    workers: Workers, frames: Iterable[SourceFrame], *, from_file: bool
) -> Iterator[SourceFrame]:
    """The workers read frames that come `from_file`. A caller's iterable may need its thread."""
    if is_file(frames) and isinstance(frames.clip, Video):
        # A video decodes in order. That sets the pace, so a worker does nothing in between.
        return frames.frames(workers.prefetched)
    return workers.prefetched(iter(frames)) if from_file else iter(frames)

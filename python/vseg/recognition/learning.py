"""`learn`: from finished runs to a model."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from vseg.arrays import Pixels
from vseg.errors import VsegError
from vseg.io import Input
from vseg.progress import tracked
from vseg.recognition.classes import MOST_CLASSES, RunNames, gather_classes
from vseg.recognition.classifier import Classifier, import_scikit_learn, require_scikit_learn
from vseg.recognition.exemplars import Exemplars
from vseg.recognition.features import Projection
from vseg.recognition.model import Model
from vseg.recognition.options import SamplingOptions
from vseg.recognition.sampling import TrainingView, ViewSample, plan_views, sample_views
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

if TYPE_CHECKING:
    from vseg.runs import Run, SavedFrame

RunInput: TypeAlias = "Run | str | PathLike[str]"

T = TypeVar("T")


def learn(
    runs: RunInput | Iterable[RunInput],
    *,
    names: RunNames | Sequence[RunNames] = None,
    only_named: bool = False,
    inputs: Sequence[Input | None] | None = None,
    threads: int | None = None,
    watch: Callable[[Iterable[Any]], Iterable[Any]] = iter,
) -> Model:
    """Learn what the objects of some runs look like. It needs the `learn` extra.

    Args:
        runs: Complete runs of `segment` or `propagate`, or their folders.
        names: For each run, one name for all its objects, names by object id, or None. A single
            run needs no list. Objects with one name form one class; each other object is a class
            of its own, called `folder:id`.
        only_named: Leave out the objects that have no name.
        inputs: For each run, its input if that has moved or was arrays, or None.
        threads: The most threads to use. None means one for each CPU.
        watch: Wraps the stream of frames that are read, to show progress.

    Raises:
        VsegError: A run is incomplete or has no objects, or its input has moved or changed.

    Example:
        >>> model = vseg.learn(["walk", "yard"], names=["dog", {1: "dog", 3: "cart"}])
        >>> model.save("farm.vseg")
    """
    require_scikit_learn()
    opened = _open_runs(runs)
    if isinstance(names, str | Mapping):
        names = [names]
    classes, left_out = gather_classes(
        opened, _for_each(opened, names, "names"), only_named=only_named
    )
    if left_out:
        warnings.warn(
            f"a model holds {MOST_CLASSES} classes, so the {left_out} unnamed objects that were "
            "seen least are left out; give objects of a kind one name",
            stacklevel=2,
        )
    sampling = SamplingOptions()
    plan = plan_views(list(classes.values()), sampling)
    moved = _for_each(opened, inputs, "inputs")
    with serial_opencv(), Workers(thread_count(threads)) as workers:
        workers.submit(import_scikit_learn)
        frames = _planned(opened, moved, plan, workers)
        total = sum(map(len, opened))
        with closing(frames):
            wanted = (each for each in tracked(watch(frames), "sample", total) if each.views)
            samples = workers.map(partial(_sample, sampling), enumerate(wanted))
            return _fit(tuple(classes), list(chain.from_iterable(samples)), workers)


class _PlannedFrame(NamedTuple):
    saved: SavedFrame
    image: Pixels
    views: Sequence[TrainingView]


def _planned(
    runs: Sequence[Run],
    inputs: Sequence[Input | None],
    plan: Mapping[tuple[int, int], Sequence[TrainingView]],
    workers: Workers,
) -> Generator[_PlannedFrame, None, None]:
    streams = [
        run.originals(input, workers=workers) for run, input in zip(runs, inputs, strict=True)
    ]
    for number, stream in enumerate(streams):
        with closing(stream):
            for saved, original in stream:
                yield _PlannedFrame(saved, original.image, plan.get((number, saved.index), ()))


def _sample(options: SamplingOptions, numbered: tuple[int, _PlannedFrame]) -> list[ViewSample]:
    seed, frame = numbered
    return sample_views(frame.image, frame.saved.labels, frame.views, seed, options)


def _open_runs(runs: RunInput | Iterable[RunInput]) -> list[Run]:
    from vseg.runs import Run, open_run  # It loads FFmpeg, which using a model does not need.

    opened = []
    for run in [runs] if isinstance(runs, Run | str | PathLike) else runs:
        if not isinstance(run, Run | str | PathLike):
            raise VsegError(f"learn takes saved runs, not {type(run).__name__}; use vseg.save")
        opened.append(run if isinstance(run, Run) else open_run(run))
        opened[-1].check_complete()
    if not opened:
        raise VsegError("there are no runs to learn from")
    return opened


def _for_each(runs: Sequence[Run], values: Sequence[T] | None, what: str) -> Sequence[T | None]:
    if values is None:
        return [None] * len(runs)
    if not isinstance(values, list | tuple) or len(values) != len(runs):
        raise VsegError(f"{what} must be a list with one entry for each of the {len(runs)} run(s)")
    return values


def _fit(names: tuple[str, ...], samples: list[ViewSample], workers: Workers) -> Model:
    from threadpoolctl import threadpool_limits

    for label, name in enumerate(names, 1):
        if all(each.label != label for each in samples):
            raise VsegError(f"{name} is in objects.csv but not in the masks; segment its run again")
    labels = np.array([each.label for each in samples], np.uint8)
    crops = [crop for each in samples for crop in each.crops]
    crop_labels = labels.repeat([len(each.crops) for each in samples])
    descriptors = np.vstack([each.descriptors for each in samples])
    # The sums of BLAS, and so the model, would change with the number of its threads.
    with threadpool_limits(1):
        projection = Projection.fit(descriptors)
        classifier = Classifier.train(crops, crop_labels, projection, workers)
    exemplars = Exemplars(
        projection.reduce(descriptors).astype(np.float16),
        np.vstack([each.offsets for each in samples]).astype(np.float16),
        labels.repeat([len(each.descriptors) for each in samples]),
    )
    return Model(names, projection, exemplars, classifier)

"""`learn`: from finished runs to a model."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from vseg.errors import VsegError
from vseg.io import Input
from vseg.recognition.classes import MOST_CLASSES, RunNames, gather_classes
from vseg.recognition.classifier import Classifier, require_scikit_learn
from vseg.recognition.exemplars import Exemplars
from vseg.recognition.features import Projection
from vseg.recognition.model import Model
from vseg.recognition.options import SamplingOptions
from vseg.recognition.sampling import TrainingSample, plan_views, take_sample
from vseg.threads import serial_opencv

if TYPE_CHECKING:
    from vseg.runs import Run

RunInput: TypeAlias = "Run | str | PathLike[str]"

T = TypeVar("T")


def learn(
    runs: RunInput | Iterable[RunInput],
    *,
    names: RunNames | Sequence[RunNames] = None,
    only_named: bool = False,
    inputs: Sequence[Input | None] | None = None,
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
    streams = [run.frames(input) for run, input in zip(opened, moved, strict=True)]
    frames = (
        (frame, plan.get((number, frame.index), ()))
        for number, stream in enumerate(streams)
        for frame in stream
    )
    with serial_opencv():
        return _fit(tuple(classes), take_sample(watch(frames), sampling))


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


def _fit(names: tuple[str, ...], sample: TrainingSample) -> Model:
    from threadpoolctl import threadpool_limits

    for label, name in enumerate(names, 1):
        if label not in sample.crop_labels:
            raise VsegError(f"{name} is in objects.csv but not in the masks; segment its run again")
    labels = np.array(sample.crop_labels, np.uint8)
    descriptors = np.vstack(sample.descriptors)
    # The sums of BLAS, and so the model, would change with the number of its threads.
    with threadpool_limits(1):
        projection = Projection.fit(descriptors)
        classifier = Classifier.train(sample.crops, labels, projection)
    exemplars = Exemplars(
        projection.reduce(descriptors).astype(np.float16),
        np.vstack(sample.offsets).astype(np.float16),
        np.array(sample.labels, np.uint8),
    )
    return Model(names, projection, exemplars, classifier)

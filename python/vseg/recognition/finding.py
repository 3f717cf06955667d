"""`find`: learned objects in pictures, without motion."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

from vseg.engine import finish_frame
from vseg.io import Input, Position, Source, SourceFrame, open_source
from vseg.recognition.cutting import find_objects
from vseg.recognition.features import working_image
from vseg.recognition.model import Model, ModelInput, as_model
from vseg.recognition.options import FindingConfig
from vseg.results import Frame, Results
from vseg.threads import thread_count
from vseg.workers import Workers


def find(
    model: ModelInput,
    input: Input,
    *,
    first: Position = 0,
    last: Position | None = None,
    bgr: bool = False,
    threads: int | None = None,
) -> Results:
    """Cut the objects that a model has learned out of pictures. Each picture stands alone.

    Args:
        model: What `learn` returned, or the file that it was saved to.
        input: An image, a folder of images of any sizes, a video, or (H, W, 3) uint8 RGB arrays.
        first: The first picture to read, by its index from 0 or its time.
        last: The last picture to read, included; None reads to the end.
        bgr: The arrays are in OpenCV's order of colours.
        threads: The most threads to use. None means one for each CPU.

    Returns:
        One `Frame` for each picture, computed as you iterate. The clearest object of the class
        `model.names[n - 1]` has the id `n`; further ones have ids above those of all classes.

    Raises:
        VsegError: The model or the input cannot be read.

    Example:
        >>> for frame in vseg.find("dog.vseg", "photos"):
        ...     print(frame.stem, [(obj.name, obj.box) for obj in frame.objects])
    """
    opened, workers = as_model(model), thread_count(threads)
    source = open_source(input, first=first, last=last, bgr=bgr, stills=True)
    options = {"classes": list(opened.names), "threads": None if threads is None else workers}
    return Results(_frames(opened, source, workers, FindingConfig()), source, "find", options)


def _frames(
    model: Model, source: Source, threads: int, config: FindingConfig
) -> Generator[Frame, None, None]:
    with Workers(threads) as workers, closing(iter(source)) as pictures:
        yield from workers.map(partial(_find_in, model, config), pictures)


def _find_in(model: Model, config: FindingConfig, picture: SourceFrame) -> Frame:
    small = working_image(picture.image)
    labels, found = find_objects(model, small, config)
    frame = finish_frame(picture, small.rgb, labels, {})
    objects = []
    for obj in frame.objects:
        name, score = found[obj.id]
        objects.append(replace(obj, name=name, score=score, confidence=score))
    return replace(frame, objects=tuple(objects))

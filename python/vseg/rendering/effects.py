"""`vseg.render`: choose an effect, and write its frames."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import cv2

from vseg.errors import VsegError
from vseg.exporting.selection import Selection, Watcher
from vseg.io import Input, atomic_path
from vseg.io.folders import output_path
from vseg.io.manifest import claimed_file
from vseg.io.video_writer import FinishedVideoWriter, share_threads
from vseg.rendering import compositing, obscuring, removal
from vseg.rendering.options import Backdrop, RenderJob, VideoEffect
from vseg.rendering.spooled_frames import SpooledFrames
from vseg.rendering.trails import trails
from vseg.runs import Run
from vseg.runs.footage import open_footage_run
from vseg.threads import serial_opencv, thread_count
from vseg.workers import Workers

Effect: TypeAlias = Literal["blur", "pixelate", "remove", "background", "matte", "trails", "plate"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
VIDEO_EFFECTS: dict[str, VideoEffect] = {
    "blur": obscuring.blur,
    "pixelate": obscuring.pixelate,
    "remove": removal.remove,
    "background": compositing.background,
    "matte": compositing.matte,
    "trails": trails,
}
TWO_PASS_EFFECTS = ("blur", "pixelate", "remove")
APPLIES_TO = {
    "ids": tuple(VIDEO_EFFECTS),
    "margin": ("blur", "pixelate", "remove", "background", "matte", "plate"),
    "feather": ("blur", "pixelate", "remove", "background", "matte"),
    "invert": ("blur", "pixelate", "background", "matte"),
    "background": ("background",),
}
IMAGE_FORMATS = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Rendering:
    path: Path
    doubtful_frames: list[int]
    """Where an object that was to be hidden is lost, shrinks or is unsure. Watch these frames."""


def render(
    run: Run | str | PathLike[str],
    effect: Effect,
    dest: str | PathLike[str],
    *,
    ids: Iterable[int] | None = None,
    margin: float | None = None,
    feather: float | None = None,
    invert: bool = False,
    background: Backdrop | None = None,
    input: Input | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    watch: Watcher = iter,
) -> Rendering:
    """Write the run's input with an effect on its objects, at its size and times, with its sound.

    Args:
        run: A run or its folder.
        effect: "blur", "pixelate", "remove", "background", "matte" or "trails", which write a
            video, or "plate", which writes the empty scene as an image.
        dest: An `.mp4` or `.mov` file; for "plate", a `.png` or `.jpg`.
        ids: The objects to treat; by default all.
        margin: Pixels by which the objects grow. Effects that hide them choose one by default.
        feather: The width in pixels of a soft edge outside the margin.
        invert: Swap the objects and the rest of the picture.
        background: A colour's name, "#rrggbb" or (r, g, b), or the path of an image or a video.
        input: The run's video or frames, if they have moved or were arrays.
        overwrite: Replace a file that vseg wrote.
        threads: The most threads to use. None means one for each CPU.
        watch: Wraps each pass over the frames, for a progress bar such as `tqdm`.

    Raises:
        VsegError: Among other causes, "blur" or "pixelate" would hide nothing.

    Example:
        >>> vseg.render("run", "blur", "blurred.mp4", ids=[2]).doubtful_frames
        [41, 42]
    """
    given = {"ids": ids, "margin": margin, "feather": feather, "background": background}
    _check_options(effect, given | {"invert": invert or None})
    run = open_footage_run(run)
    drawing, encoding = share_threads(thread_count(threads))
    if effect == "trails" and threads is None:  # So little is drawn that the encoder sets the pace.
        encoding = thread_count(None)
    with serial_opencv(), ExitStack() as resources:
        if isinstance(input, Iterator) and effect in TWO_PASS_EFFECTS and not invert:
            input = resources.enter_context(closing(SpooledFrames(input)))
        workers = resources.enter_context(Workers(drawing))
        chosen = None if ids is None else frozenset(ids)
        selection = Selection(run, chosen, False, 0, input, watch, workers=workers)
        job = RenderJob(
            selection=selection,
            margin=margin,
            feather=feather,
            invert=invert,
            background=background,
            resources=resources,
        )
        path, source = output_path(dest), run.source(input)
        inputs = [*source.files, *run.files()]
        if isinstance(background, str | PathLike):
            inputs.append(Path(background))
        with claimed_file(path, overwrite=overwrite, inputs=inputs):
            if effect in VIDEO_EFFECTS:
                with FinishedVideoWriter(path, run.fps, source=source, threads=encoding) as video:
                    video.write_all(VIDEO_EFFECTS[effect](job), workers)
            else:
                _write_plate(job, path)
    return Rendering(path, job.doubtful_frames)


def _check_options(effect: str, options: Mapping[str, object]) -> None:
    if effect not in EFFECTS:
        raise VsegError(f"there is no effect {effect!r}; choose from {', '.join(EFFECTS)}")
    for name, value in options.items():
        if value is not None and effect not in APPLIES_TO[name]:
            raise VsegError(
                f"the option {name} is for {', '.join(APPLIES_TO[name])}; not for {effect}"
            )


def _write_plate(job: RenderJob, path: Path) -> None:
    if path.suffix.lower() not in IMAGE_FORMATS:
        raise VsegError(f"{path}: a plate's name must end in one of {', '.join(IMAGE_FORMATS)}")
    image = cv2.cvtColor(removal.empty_scene(job), cv2.COLOR_RGB2BGR)
    with atomic_path(path) as partial:
        partial.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].data)

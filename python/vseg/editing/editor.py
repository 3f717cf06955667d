"""The edits. Each is saved with the run before it returns."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import astuple, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from vseg.arrays import Labels, Pixels
from vseg.editing.changes import find_object, with_id, with_mask, with_name
from vseg.editing.folder import redraw_overlay
from vseg.editing.footage import Footage
from vseg.editing.journal import Anchors, GroundPoint, Journal, Shape
from vseg.editing.lives import Life, lives_of
from vseg.editing.marks import Mark, checked_points
from vseg.editing.passes import Progress, passes_from, run_pass
from vseg.editing.saving import Change, EditedRun
from vseg.editing.solving import Solver
from vseg.errors import VsegError
from vseg.exporting.selection import Watcher
from vseg.io import Input, Source
from vseg.io.folders import locked
from vseg.io.palette import MAX_ID, VOID_ID
from vseg.refinement import RefineOptions, load_network
from vseg.results import VideoObject
from vseg.runs import Run, open_run
from vseg.threads import serial_opencv, thread_count

SAVE_INTERVAL = 0.3  # Seconds. Each save writes the whole table, so a pass saves in batches.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class EditOptions(RefineOptions):
    input: Input | None = None
    """The run's video or frames, if they have moved or were arrays."""
    defer: bool = False
    """Return from an edit once its own frame is saved, and leave the others to `resume`."""
    threads: int | None = None
    """The most threads to use; None is one for each CPU."""

    def __post_init__(self) -> None:
        RefineOptions.__post_init__(self)
        thread_count(self.threads)


class Editor:
    """A run that is open for editing. Edit from one thread at a time; any thread may look."""

    def __init__(self, path: Path, options: EditOptions) -> None:
        self.path, self.options = path, options
        self.progress: Progress | None = None
        """Of the pass that is under way."""
        self._pass: Generator[tuple[Progress, Change | None], None, None] | None = None
        with ExitStack() as stack:
            open_run(path)  # The lock would create the folder.
            stack.enter_context(locked(path))
            run = open_run(path)
            source = run.source(options.input)
            self._run = EditedRun(run)
            self.frames = _consecutive(list(self._run.frames), source, path)
            """The indices of the run's frames."""
            image = next(run.frames(options.input)).image
            self.size = image.shape[1], image.shape[0]
            """Width and height."""
            self._footage = Footage(source, image.nbytes)
            network = load_network(options, options.threads) if options.refine else None
            self._solver = Solver(self._footage, self.frames, network, options.threads)
            stack.callback(self._footage.close)
            stack.callback(self._drop_pass)
            self._cleanup: ExitStack | None = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(redraw=kind is None)

    def close(self, *, redraw: bool = True, watch: Watcher = iter) -> None:
        """Draw `overlay.mp4` anew if the masks have changed, and let go of the run."""
        cleanup, self._cleanup = self._cleanup, None
        if cleanup is not None:
            with cleanup:
                if redraw and self.journal.overlay_is_stale:
                    redraw_overlay(open_run(self.path), self.options.input, watch)
                    self._run.note(replace(self.journal, overlay_is_stale=False))

    @property
    def journal(self) -> Journal:
        """The anchors, the history, and the lines and zones."""
        return self._run.journal

    @property
    def revision(self) -> int:
        """Grows whenever the frames change."""
        return self._run.revision

    def image(self, frame: int) -> Pixels:
        """(H, W, 3) RGB."""
        return self._footage[self._checked(frame)].image.copy()

    def labels(self, frame: int) -> Labels:
        """(H, W) object ids."""
        return self._run.labels(self._checked(frame))

    def objects(self, frame: int) -> tuple[VideoObject, ...]:
        return self._run.frames[self._checked(frame)].objects

    def time(self, frame: int) -> float:
        """Seconds from the start of the input."""
        return self._run.frames[self._checked(frame)].time

    def lives(self) -> dict[int, Life]:
        """Each object's name, frames, anchors and doubt, by id."""
        return lives_of(self._run.frames, self.journal.anchors, self.frames, self.size)

    def doubts(self) -> list[tuple[int, int]]:
        """The id and the frame of each correction that looks worth making, the best first."""
        lives = self.lives().values()
        offers = [(worth, life.id, frame) for life in lives for worth, frame in life.corrections()]
        return [(id, frame) for _, id, frame in sorted(offers, reverse=True)]

    def add(self, frame: int, mark: Mark, *, follow: bool = True, take: bool = False) -> int:
        """Add an object, and return its id. The arguments are those of `correct`."""
        id = self._new_id()
        self._mark(id, None, frame, mark, follow, take, f"Add object {id}")
        return id

    def correct(
        self, id: int, frame: int, mark: Mark, *, follow: bool = True, take: bool = False
    ) -> None:
        """Set one object's mask in one frame, which becomes an anchor of that object.

        Args:
            id: The object.
            frame: The frame's index in the input.
            mark: A mask of this object alone, or a `Box`, `Strokes`, `Clicks` or a `Brush`.
            follow: Solve the object anew on both sides, as far as its neighbouring anchors.
            take: Let it take pixels from other objects. Otherwise they stay as they are.
        """
        life = self._life(id)
        self._mark(life.id, life.name, frame, mark, follow, take, f"Correct object {id}")

    def merge(self, id: int, other: int) -> None:
        """Make `other` a part of `id`, in all frames."""
        kept, gone = self._life(id), self._life(other)
        if id == other:
            raise VsegError(f"object {id} cannot be merged with itself")
        # An anchor that says "not here" no longer holds where the other one is.
        void = ({*kept.anchors} - {*kept.frames}) & {*gone.frames}
        void |= ({*gone.anchors} - {*gone.frames}) & {*kept.frames}
        anchors = self.journal.anchors.moved(gone.id, kept.id, self.frames.start)
        anchors = anchors.replaced(kept.id, anchors.of(kept.id) - void).replaced(gone.id, None)
        changes = self._relabelled(gone, kept.id, kept.name, self.frames.start)
        self._commit(changes, anchors, f"Merge object {other} into {id}", id, other)

    def split(self, id: int, frame: int) -> int:
        """Give the object a new id from `frame` on, and return that id."""
        life, frame, new = self._life(id), self._checked(frame), self._new_id()
        if not life.frames or not life.frames[0] < frame <= life.frames[-1]:
            raise VsegError(
                f"to be split, object {id} must show before frame {frame}, and from it on"
            )
        anchors = self.journal.anchors.moved(life.id, new, frame)
        # Neither half may be followed into the other's time.
        anchors = anchors.replaced(life.id, anchors.of(life.id) | {frame})
        anchors = anchors.replaced(new, anchors.of(new) | {frame - 1})
        self._commit(self._relabelled(life, new, None, frame), anchors, f"Split object {id}", id)
        return new

    def delete(self, id: int, *, first: int | None = None) -> None:
        """Remove the object, or only its part from frame `first` on."""
        life = self._life(id)
        first = self.frames.start if first is None else self._checked(first)
        anchors = self.journal.anchors.moved(life.id, None, first)
        remains = any(index < first for index in life.frames)
        anchors = anchors.replaced(life.id, anchors.of(life.id) | {first} if remains else None)
        self._commit(self._relabelled(life, None, None, first), anchors, f"Delete object {id}", id)

    def rename(self, id: int, name: str | None) -> None:
        """Set the object's name in all its frames. None or "" removes it."""
        if not isinstance(name, str | None):
            raise VsegError(f"a name must be text, not {name!r}")
        changes = (with_name(self._run.frames[i], id, name or None) for i in self._life(id).frames)
        self._commit(changes, self.journal.anchors, f"Rename object {id}", id)

    def undo(self) -> None:
        """Take back the last edit, with all the frames that followed from it."""
        self._check_open()
        self._drop_pass()
        self._run.undo()

    def redo(self) -> None:
        self._check_open()
        self._drop_pass()
        self._run.redo()

    def set_shapes(self, shapes: Iterable[Shape]) -> None:
        """Keep these lines and zones with the run, in place of the earlier ones."""
        self._check_open()
        shapes = tuple(shapes)
        if len({shape.name for shape in shapes} - {""}) < len(shapes):
            raise VsegError("each line and zone needs a name of its own")
        if any(len(checked_points(shape.points)) < 2 for shape in shapes):
            raise VsegError("a line needs two points, and a zone three or more")
        self._run.note(replace(self.journal, shapes=shapes))

    def set_ground(self, points: Iterable[GroundPoint]) -> None:
        """Keep these ground points with the run, in place of the earlier ones."""
        self._check_open()
        points = tuple(points)
        if not all(math.isfinite(number or 0) for point in points for number in astuple(point)):
            raise VsegError("each ground point needs finite numbers")
        self._run.note(replace(self.journal, ground=points))

    def resume(self, until: Callable[[], bool] = lambda: False) -> None:
        """Run the passes that are due, or pause when `until`, asked after each frame, is true."""
        self._check_open()
        try:
            while self.journal.anchors.due and not self._advance(until):
                pass
        except BaseException:
            self._drop_pass()
            raise

    def cancel(self) -> None:
        """Give up the passes that are due. The frames that they have reached stay."""
        self._check_open()
        self._drop_pass()
        if self.journal.anchors.due:
            self._run.note(replace(self.journal, anchors=replace(self.journal.anchors, due=())))

    def _mark(
        self,
        id: int,
        name: str | None,
        frame: int,
        mark: Mark,
        follow: bool,
        take: bool,
        title: str,
    ) -> None:
        saved, labels = self._run.frames[self._checked(frame)], self.labels(frame)
        with serial_opencv():
            wanted = self._solver.outline(id, saved.index, mark, labels == id)
        mask = wanted if take else wanted & ((labels == 0) | (labels == id))
        if 2 * mask.sum() < wanted.sum():  # What is left would be a poor likeness to follow.
            raise VsegError("most of the mark belongs to other objects; allow taking from them")
        if not mask.any() and id not in self.lives():
            raise VsegError(f"the mark covers nothing of frame {frame}")
        obj = find_object(saved, id) or VideoObject(
            id, (0, 0, 0, 0), 0, (0, 0), (0, 0), False, name=name
        )
        passes = passes_from(id, saved.index, mask, labels) if follow else []
        anchors = self.journal.anchors.added(id, saved.index, passes)
        self._commit(
            [with_mask(saved, labels, replace(obj, confidence=1.0), mask)], anchors, title, id
        )

    def _commit(self, changes: Iterable[Change], anchors: Anchors, title: str, *ids: int) -> None:
        self._check_open()
        if self.progress and self.progress.id in ids:
            self._drop_pass()
        self._run.commit(changes, anchors, title)
        if not self.options.defer:
            self.resume()

    def _advance(self, until: Callable[[], bool]) -> bool:
        """Solve and save one batch of the first pass that is due. True means pause."""
        anchors = self.journal.anchors
        self._pass = self._pass or run_pass(anchors.due[0], self._run, self._solver, self.frames)
        changes, deadline, pause = [], time.monotonic() + SAVE_INTERVAL, False
        for progress, change in self._pass:
            self.progress = progress
            changes += [change] if change else []
            if (pause := until()) or time.monotonic() > deadline:
                break
        else:
            self._drop_pass()
            anchors = replace(anchors, due=anchors.due[1:])
        if changes:
            self._run.commit(changes, anchors)
        elif anchors is not self.journal.anchors:
            self._run.note(replace(self.journal, anchors=anchors))
        return pause

    def _drop_pass(self) -> None:
        if self._pass is not None:
            self._pass.close()
        self._pass = self.progress = None

    def _relabelled(
        self, life: Life, id: int | None, name: str | None, first: int
    ) -> Iterator[Change]:
        for index in life.frames:
            if index >= first:
                yield with_id(self._run.frames[index], self.labels(index), life.id, id, name)

    def _life(self, id: int) -> Life:
        try:
            return self.lives()[id]
        except (KeyError, TypeError):
            raise VsegError(f"{self.path} has no object {id!r}") from None

    def _new_id(self) -> int:
        id = max(self.lives(), default=0) + 1
        if id > MAX_ID:
            raise VsegError(f"{self.path} has used up its ids; the limit is {MAX_ID}")
        return id + (id == VOID_ID)

    def _checked(self, frame: int) -> int:
        if frame not in self.frames:
            first, last = self.frames[0], self.frames[-1]
            raise VsegError(f"{self.path} has no frame {frame!r}; it has {first} to {last}")
        return int(frame)

    def _check_open(self) -> None:
        if self._cleanup is None:
            raise VsegError(f"{self.path}: the editor is closed")


def _consecutive(indices: list[int], source: Source, path: Path) -> range:
    frames = range(indices[0], indices[-1] + 1)
    if source.stills or len(frames) < 2 or indices != list(frames):
        raise VsegError(f"{path}: only a run of consecutive frames of one clip can be edited")
    return frames


def edit(run: Run | str | PathLike[str], **options: Any) -> Editor:
    """Open a run for editing. Close the editor, or use it in a `with` block.

    Args:
        run: A run or its folder.
        **options: See `EditOptions`.

    Example:
        >>> with vseg.edit("out") as editor:
        ...     editor.correct(2, 80, "fixed.png")
    """
    settings = EditOptions(**options)
    if isinstance(settings.input, Iterator):  # Frames are read many times.
        settings = replace(settings, input=list(settings.input))
    return Editor(run.path if isinstance(run, Run) else Path(run), settings)

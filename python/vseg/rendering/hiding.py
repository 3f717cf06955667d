"""All that a blur must cover. It trusts the run for what is there, but not for what is not."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

from vseg.errors import VsegError
from vseg.exporting.selection import Selection
from vseg.rendering.covers import Cover, Reach, covers
from vseg.rendering.ends import Guess, LooseEnd, absences, bridge, loose_ends
from vseg.rendering.pursuit import Trail, pursue
from vseg.rendering.reel import Reel
from vseg.rendering.strays import StrayFinder

NO_ID = 0  # Of the cover of something that is not in the run.


def covers_to_hide(selection: Selection, reach: Reach) -> Generator[list[Cover], None, None]:
    """The covers of each frame. A first pass over the footage comes before them."""
    run, workers = selection.run, selection.workers
    shape = run[0].labels.shape
    with ExitStack() as stack:
        reel = stack.enter_context(closing(Reel(shape)))
        reel.record(selection.frames_with_images(), workers)
        ends = loose_ends(run, selection.ids)
        pursuits = [workers.submit(pursue, run, reel, ends, way) for way in (1, -1)]
        finder = None
        if run.command == "segment" and selection.ids is None:
            finder = stack.enter_context(closing(StrayFinder(run, reel, workers)))
        trails = workers.result(pursuits[0]) | workers.result(pursuits[1])

        def strays(position: int) -> list[Cover]:
            pieces = finder.pieces(position) if finder else []
            return [cover for each in pieces if (cover := reach.cover(NO_ID, [each], shape))]

        def everything(numbered: tuple[int, Callable[[], list[Cover]]]) -> list[Cover]:
            position, found = numbered[0], numbered[1]()
            return [*found, *(replace(each, in_doubt=not found) for each in strays(position))]

        if not any(map(selection.objects, run)) and not any(map(strays, range(len(run)))):
            raise VsegError(
                f"{run.path}: there is no object to hide, so the video would show everything; "
                "mark what is to be hidden with vseg propagate or vseg review"
            )
        of_objects = covers(run, selection.ids, reach, _guesses(ends, trails, reel))
        yield from workers.map(everything, enumerate(of_objects))


def _guesses(ends: list[LooseEnd], trails: dict[LooseEnd, Trail], reel: Reel) -> Iterator[Guess]:
    """A pursuit can go astray, so a gap is bridged too, unless the object was out of view."""
    for trail in trails.values():
        yield from trail.guesses
    for lost, found in absences(ends):
        if not (trails[lost].has_left and trails[found].has_left):
            yield from bridge(lost, found, reel.times)

"""Where an object's mask may be wrong, and where a correction would help most."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from vseg.results import VideoObject

TRUSTED = 0.75  # Confidence above which a mask is rarely worth drawing again.
PATIENCE = 60  # Frames for which the engine seeks a lost object.
REACH = 10  # Frames: the deviation of the bell over which an anchor mends its neighbours.
BESIDE = 5  # Frames from an anchor in which the masks are as good as they can be made.
LASTING = 0.7  # The share of the doubt there that another anchor would leave.
WORTHWHILE = 0.005  # Mean doubt under the bell that a correction must promise to remove.

Values = NDArray[np.float64]


def doubt_of(
    rows: Mapping[int, VideoObject], anchors: frozenset[int], frames: range, size: tuple[int, int]
) -> tuple[range, Values]:
    """The frames around an object's life, and a doubt from 0 to 1 for each.

    It is the shortfall of confidence, and 1 where the object is missing for no reason.
    """
    seen = list(rows)
    span = range(max(frames.start, seen[0] - PATIENCE), min(frames.stop, seen[-1] + PATIENCE + 1))
    doubt = np.zeros(len(span))
    doubt[np.subtract(seen, span.start)] = [1 - obj.confidence / TRUSTED for obj in rows.values()]
    for before, after in pairwise([span.start - 1, *seen, span.stop]):
        if after - before > 1 and not any(before < anchor < after for anchor in anchors):
            gap = doubt[before + 1 - span.start : after - span.start]
            if before in rows and not _at_edge(rows[before], size):
                gap[:PATIENCE] = 1
            if after in rows and not _at_edge(rows[after], size):
                gap[-PATIENCE:] = 1
    doubt[[anchor - span.start for anchor in anchors if anchor in span]] = 0
    return span, doubt.clip(0, 1)


def corrections(span: range, doubt: Values, anchors: frozenset[int]) -> Iterator[tuple[float, int]]:
    """The worth and the frame of each correction that would help one object, the best first."""
    frames = np.array(span)
    distance = np.full(len(span), np.inf)
    for anchor in anchors:
        distance = np.minimum(distance, abs(frames - anchor))
    # Doubt that lasts right beside the anchors, as of a thin line, will outlast another one too.
    beside = doubt[(distance > 0) & (distance <= BESIDE)]
    curable = (doubt - LASTING * (beside.mean() if len(beside) else 0)).clip(0) * (
        1 - _bell(distance)
    )
    while True:
        worth = gaussian_filter1d(curable, REACH, mode="constant") * (curable > 0)
        best = int(worth.argmax())
        if worth[best] < WORTHWHILE:
            return
        yield float(worth[best]), span[best]
        curable *= 1 - _bell((frames - span[best]) / 2)


def _at_edge(obj: VideoObject, size: tuple[int, int]) -> bool:
    left, top, width, height = obj.box
    return min(left, top, size[0] - left - width, size[1] - top - height) <= 2


def _bell(offsets: Values) -> Values:
    return np.exp(-0.5 * (offsets / REACH) ** 2)

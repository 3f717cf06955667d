"""The tracker's one cost: how likely it is that what was last seen here is what turns up there.

It joins tracks to proposals from frame to frame, lost objects to new ones, and whole tracklets.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from vseg._core.engine import Extent, Sighting
from vseg.arrays import Palette
from vseg.engine.palette import similarity
from vseg.tracking.camera_pose import CameraPose
from vseg.tracking.options import LinkOptions

Odds = NDArray[np.float64]


class Endpoint(NamedTuple):
    """An object at the start or the end of a stretch in which it was seen. Points are x + iy."""

    frame: int
    place: complex
    """In the shot's first frame..."""
    zoom: complex
    """...from which this factor leads to the directions and lengths of its own."""
    velocity: complex
    """Against the background."""
    area: float
    cropped: bool
    """It touches the frame's edge, where objects come and go."""
    palette: Palette

    @classmethod
    def of(
        cls,
        frame: int,
        camera: CameraPose,
        body: Extent | Sighting,
        palette: Palette,
        cropped: bool,
    ) -> Self:
        place, velocity = camera.to_scene(complex(*body.centre)), complex(*body.velocity)
        return cls(frame, place, camera.scale, velocity, body.area, cropped, palette)


def link_odds(
    ends: Sequence[Endpoint],
    starts: Sequence[Endpoint],
    options: LinkOptions,
    *,
    gated: bool = True,
    overlap: int = 0,
) -> Odds:
    """For each end and start: the log-odds that they are one object, against that they are two.

    What no object could have done has the odds -inf, if they are `gated`.
    """
    if not (ends and starts):
        return np.zeros((len(ends), len(starts)))
    end, start = _stacked(ends, (-1, 1)), _stacked(starts, (1, -1))
    frames, way = start.frame - end.frame, start.zoom * (start.place - end.place)
    elapsed = abs(frames).clip(1)
    near = np.maximum(np.sqrt((end.area + start.area) / 8), options.least_spread)
    speed = (abs(end.velocity) + abs(start.velocity)) / 2
    spread = near + elapsed * (options.drift * speed + near / 25)
    miss = np.hypot(*(abs(way - each.velocity * frames) for each in (end, start))) / spread
    by_place = -3 * np.log1p(miss**2 / 4) - np.log(spread / near)  # Student's t: things turn.
    growth = np.log(end.area / start.area) ** 2 / (1 + elapsed / 30)
    odds: Odds = options.ending + by_place - options.size_weight * np.log1p(growth)

    possible = frames > np.where(end.cropped | start.cropped, 0, -overlap)
    if gated:
        heading = end.velocity + start.velocity
        has_turned = (end.velocity * start.velocity.conj()).real <= 0
        is_behind = (way * heading.conj()).real < -options.gate / 2 * near * abs(heading)
        on_course = (frames <= options.longest_gap) & (miss < options.gate * np.sqrt(2))
        # Most who come in where another went out are someone else, and all who come in elsewhere.
        has_left = end.cropped & (frames > 2)
        returns = start.cropped & has_turned & (abs(way) < options.gate * near)
        possible &= np.where(has_left, returns, on_course & (has_turned | ~is_behind))
        doubt = options.colour_weight * (options.return_similarity - options.usual_similarity)
        odds = np.where(has_left, -doubt - np.log((elapsed / options.return_frames).clip(1)), odds)
    odds[~possible] = -np.inf
    shown = (np.minimum(end.area, start.area) / options.sure_area).clip(0, 1)
    for row, column in np.argwhere(possible).tolist():
        alike = similarity(ends[row].palette, starts[column].palette) - options.usual_similarity
        odds[row, column] += options.colour_weight * shown[row, column] * alike
    return odds


def best_links(odds: Odds) -> dict[int, int]:
    """The column for each row that gets one, in the likeliest matching."""
    from scipy.optimize import linear_sum_assignment  # SciPy is slow to load.

    rows, columns = linear_sum_assignment(odds.clip(0), maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if odds[row, column] > 0}


def _stacked(endpoints: Sequence[Endpoint], shape: tuple[int, int]) -> Any:
    """One endpoint, whose fields but the palette are arrays."""
    *fields, palettes = zip(*endpoints, strict=True)
    return Endpoint._make([*(np.array(each).reshape(shape) for each in fields), palettes])

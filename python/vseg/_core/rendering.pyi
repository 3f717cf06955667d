from numpy.typing import ArrayLike

from vseg.arrays import Field, Flow, Mask, Pixels
from vseg.windows import Box

def grown(mask: Mask, margin: float, feather: float) -> Field:
    """1 within `margin` pixels of the mask, falling to 0 over `feather` more."""

def blend(image: Pixels, over: Pixels, opacity: Field, left: int = 0, top: int = 0) -> None:
    """Lay `over` on the image, in place."""

def cell_means(image: Pixels, cells: Box, side: int) -> Pixels: ...
def enlarged(cells: Pixels, side: int, part: Box) -> Pixels: ...
def mismatch(region: Field, colours: Field, weights: Field, places: Box) -> tuple[Field, Field]: ...
def patch(
    image: Pixels,
    missing: Mask,
    picture: Pixels,
    known: Pixels,
    flow: Flow,
    to_flow: ArrayLike,
    to_picture: ArrayLike,
    light: ArrayLike,
) -> None:
    """In place: fill those `missing` pixels that are `known`, and take them out of `missing`."""

def unmix_edge(image: Pixels, mask: Mask, edge: Mask, band: int) -> Pixels:
    """The alpha. In place, the `edge` of the image loses the background's tint."""

"""Write PNGs that say vseg wrote them, so that overwriting can spare every other file."""

from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.io.atomic import atomic_path
from vseg.io.images import open_image
from vseg.io.palette import MAX_ID, VOC_PALETTE, VOID_ID

SIGNATURE_KEY = "vseg"


def write_png(path: Path, image: Image.Image, kind: str) -> None:
    """Write `image`, signed with its `kind` and its file name: a renamed copy is the user's."""
    text = PngImagePlugin.PngInfo()
    text.add_text(SIGNATURE_KEY, _signature(path, kind))
    with atomic_path(path) as partial:
        image.save(partial, "PNG", pnginfo=text, compress_level=1)


def is_signed(path: Path, kind: str) -> bool:
    """Whether `write_png` wrote this file, as this `kind`."""
    if path.suffix != ".png" or path.is_symlink() or not path.is_file():
        return False
    try:
        with open_image(path) as image:
            return image.info.get(SIGNATURE_KEY) == _signature(path, kind)
    except VsegError:
        return False


def label_image(labels: Labels) -> Image.Image:
    """Indexed with the VOC palette, or 16-bit grey where an id is too large for that."""
    peak = int(labels.max())
    if peak > MAX_ID:
        raise VsegError(f"object id {peak} is too large for a PNG mask; the limit is {MAX_ID}")
    if peak >= VOID_ID:
        return Image.fromarray(labels.astype(np.uint16))
    image = Image.fromarray(labels.astype(np.uint8))
    image.putpalette(VOC_PALETTE.tobytes())
    return image


def _signature(path: Path, kind: str) -> str:
    return f"{kind} {path.name!a}"

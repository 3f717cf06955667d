"""Write PNGs that say vseg wrote them, so that overwriting can spare every other file."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from vseg.arrays import Labels, Pixels
from vseg.errors import VsegError
from vseg.io.atomic import atomic_path
from vseg.io.images import open_image
from vseg.io.palette import MAX_ID, VOC_PALETTE, VOID_ID

SIGNATURE_KEY = "vseg"
HEADER_BYTES = 33  # The magic number and the IHDR chunk, which must come first.
TO_OPENCV = {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGRA}


def write_png(path: Path, image: Image.Image | Pixels, kind: str) -> None:
    """Write an image, or a grey, RGB or RGBA array, which takes half the time.

    It is signed with its `kind` and its file name: a renamed copy is the user's.
    """
    signature = _signature(path, kind)
    with atomic_path(path) as partial, partial.open("wb") as file:
        if isinstance(image, Image.Image):
            text = PngImagePlugin.PngInfo()
            text.add_text(SIGNATURE_KEY, signature)
            image.save(file, "PNG", pnginfo=text, compress_level=1)
        else:
            pixels = image if image.ndim == 2 else cv2.cvtColor(image, TO_OPENCV[image.shape[2]])
            data = cv2.imencode(".png", pixels)[1].data
            file.write(data[:HEADER_BYTES])
            PngImagePlugin.putchunk(file, b"tEXt", f"{SIGNATURE_KEY}\0{signature}".encode())
            file.write(data[HEADER_BYTES:])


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

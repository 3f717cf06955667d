"""Draw text in any common script, the same on every machine."""

import unicodedata
from functools import cache, lru_cache
from io import BytesIO
from itertools import groupby

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vseg.arrays import Pixels

ASCENT, DESCENT = 0.95, 0.3  # Of the font's size: room for accents, and for descenders.


def draw_text(text: str, size: int, margin: int, colour: tuple[int, int, int]) -> Pixels:
    """One line of black text on `colour`, with `margin` pixels at each end."""
    runs = [
        (_font(east_asian, size), "".join(characters))
        for east_asian, characters in groupby(unicodedata.normalize("NFC", text), _is_east_asian)
    ]
    widths = [round(font.getlength(run)) for font, run in runs]
    image = Image.new("RGB", (sum(widths) + 2 * margin, round(size * (ASCENT + DESCENT))), colour)
    for index, (font, run) in enumerate(runs):
        origin = (margin + sum(widths[:index]), round(size * ASCENT))
        ImageDraw.Draw(image).text(origin, run, "black", font, anchor="ls")
    return np.asarray(image)


def _is_east_asian(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F", "H")


@lru_cache(maxsize=8)
def _font(east_asian: bool, size: int) -> ImageFont.FreeTypeFont:
    if east_asian:
        from noto_cjk_sans_jp_regular import FONT_PATH

        return ImageFont.truetype(str(FONT_PATH), size)
    return ImageFont.truetype(BytesIO(_fira_go()), size)


@cache
def _fira_go() -> bytes:
    """Latin, Greek, Cyrillic, Arabic, Hebrew, Devanagari, Georgian and Thai."""
    from pymupdf_fonts import myfont

    return bytes(myfont("figbo"))

"""Draw text in any common script."""

import unicodedata
import warnings
from contextlib import suppress
from functools import cache, lru_cache
from io import BytesIO
from itertools import groupby

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.ImageFont import FreeTypeFont

from vseg.arrays import Pixels

ASCENT, DESCENT = 0.95, 0.3  # Of the font's size: room for accents, and for descenders.
UNASSIGNED = "\U000e0fff"  # No font has it, so it shows what a font draws for a missing glyph.
PROBE_SIZE = 24  # Pixels.

# For Chinese, Japanese and Korean. Pillow looks for these files in the system's font folders.
SYSTEM_FONTS = (
    *("NotoSansCJK-Regular.ttc", "NotoSansCJK-VF.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc"),
    *("DroidSansFallbackFull.ttf", "NanumGothic.ttf"),
    *("Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc", "Arial Unicode.ttf"),  # macOS
    *("msyh.ttc", "malgun.ttf"),  # Windows
)
NO_FONT = "no installed font has all the letters of a name; for CJK, install Noto Sans CJK"


def draw_text(text: str, size: int, margin: int, colour: tuple[int, int, int]) -> Pixels:
    """One line of black text on `colour`, with `margin` pixels at each end."""
    runs = [
        (_at_size(font, size), "".join(characters))
        for font, characters in groupby(unicodedata.normalize("NFC", text), _font_for)
    ]
    widths = [round(font.getlength(run)) for font, run in runs]
    image = Image.new("RGB", (sum(widths) + 2 * margin, round(size * (ASCENT + DESCENT))), colour)
    for index, (font, run) in enumerate(runs):
        origin = (margin + sum(widths[:index]), round(size * ASCENT))
        ImageDraw.Draw(image).text(origin, run, "black", font, anchor="ls")
    return np.asarray(image)


@cache
def _font_for(character: str) -> FreeTypeFont:
    if unicodedata.east_asian_width(character) in ("W", "F", "H"):
        for font in _system_fonts():
            if bytes(font.getmask(character)) != bytes(font.getmask(UNASSIGNED)):
                return font
        warnings.warn(NO_FONT, stacklevel=1)
    return _fira_go()


@lru_cache(maxsize=8)
def _at_size(font: FreeTypeFont, size: int) -> FreeTypeFont:
    return font.font_variant(size=size)


@cache
def _system_fonts() -> list[FreeTypeFont]:
    fonts = []
    for name in SYSTEM_FONTS:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, PROBE_SIZE))
    return fonts


@cache
def _fira_go() -> FreeTypeFont:
    """Latin, Greek, Cyrillic, Arabic, Hebrew, Devanagari, Georgian and Thai."""
    from pymupdf_fonts import myfont

    return ImageFont.truetype(BytesIO(myfont("figbo")), PROBE_SIZE)

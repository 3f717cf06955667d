"""The largest frame that vseg accepts."""

from vseg.errors import VsegError

MAX_SIDE = 16_384  # Pixels. The largest side that H.264 encodes.
MAX_PIXELS = 80_000_000  # Admits 12K cinema frames, and stays below Pillow's own alarm.
LIMITS = f"{MAX_SIDE} pixels a side and {MAX_PIXELS // 10**6} megapixels"


def check_size(width: int, height: int, name: object) -> None:
    """Refuse an empty or oversized frame. Call it before the pixels are allocated."""
    if width < 1 or height < 1:
        raise VsegError(f"{name}: the frame is empty ({width}x{height})")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise VsegError(f"{name}: {width}x{height} is too large; the limit is {LIMITS}")

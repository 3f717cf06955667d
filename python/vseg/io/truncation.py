"""Tell whether a video file is shorter than its container says.

FFmpeg ends silently on many such files. A declared duration or frame count is often wrong in
healthy files, and a declared size in bytes is not.
"""

from pathlib import Path
from typing import BinaryIO

MATROSKA, MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
RIFF_UNKNOWN = 0xFFFFFFFF  # What a writer that cannot seek leaves as the size.
MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"sidx", b"uuid")


def is_truncated(path: Path) -> bool:
    """For Matroska, WebM, AVI, MP4 and MOV. False for other files."""
    try:
        with path.open("rb") as file:
            return _declared_size(file) > path.stat().st_size
    except (OSError, ValueError):  # Unreadable, or a size past what a file can have.
        return False


def _declared_size(file: BinaryIO) -> int:
    start = file.read(4)
    if start == b"RIFF":
        size = int.from_bytes(file.read(4), "little")
        return 0 if size == RIFF_UNKNOWN else 8 + size
    if start == MATROSKA:
        file.seek(_matroska_size(file), 1)
        return _matroska_size(file) + file.tell() if file.read(4) == MATROSKA_SEGMENT else 0
    return _mp4_end(file)


def _matroska_size(file: BinaryIO) -> int:
    """The leading zero bits count the further bytes. All ones mean unknown, which gives 0."""
    first = file.read(1)
    length = 9 - int.from_bytes(first).bit_length()
    all_ones = (1 << 7 * length) - 1
    return (int.from_bytes(first + file.read(length - 1)) & all_ones) % all_ones


def _mp4_end(file: BinaryIO) -> int:
    end = 0
    while True:
        file.seek(end)
        header = file.read(16)
        size = int.from_bytes(header[:4])
        if size == 1:  # The real size follows, in 64 bits.
            size = int.from_bytes(header[8:])
        if header[4:8] not in MP4_BOXES or size < 8:
            return end
        end += size

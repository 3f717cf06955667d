"""The samples of a TIFF page of more than 8 bits, exactly as they are stored.

tifffile knows every layout, but leaves LZW, packed bits and the predictor for floats to the
80 MB package imagecodecs. OpenCV has those, but misreads planes and applies some tags of its own
accord. So it is given one plane at a time, as a TIFF without such tags.
"""

import struct
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TIFF, TiffPage

from vseg.errors import VsegError
from vseg.io.levels import Samples

OPENCV_COMPRESSIONS = (
    *(COMPRESSION.LZW, COMPRESSION.PACKBITS),
    *(COMPRESSION.DEFLATE, COMPRESSION.ADOBE_DEFLATE),
)
OPENCV_TYPES = (np.int8, np.uint16, np.int16, np.int32, np.float32, np.float64)
PACKED_DEPTHS = (10, 12, 14)
HEADER_SIZE = 8
LONG = 4  # TIFF's code for a 32-bit number.


def stored_samples(page: TiffPage, path: Path) -> Samples:
    """(H, W, samples)."""
    if _suits_opencv(page):
        segments = np.split(
            np.column_stack([page.dataoffsets, page.databytecounts]), page.shaped[0]
        )
        return np.dstack([_decode_plane(page, plane) for plane in segments])
    try:
        return np.dstack(list(page.asarray(squeeze=False, maxworkers=1)[:, 0]))
    except (ValueError, NotImplementedError, ImportError) as error:
        if not isinstance(error, ImportError) and "imagecodecs" not in str(error):
            raise
        compression = getattr(page.compression, "name", page.compression)
        raise VsegError(
            f"{path}: this rare kind of TIFF ({page.bitspersample} bits, compression {compression})"
            " needs `pip install imagecodecs`"
        ) from error


def _suits_opencv(page: TiffPage) -> bool:
    if page.bitspersample in PACKED_DEPTHS:
        known = page.compression in (COMPRESSION.NONE, *OPENCV_COMPRESSIONS) and not page.is_tiled
    else:
        known = page.compression in OPENCV_COMPRESSIONS and page.bitspersample in (8, 16, 32, 64)
    return (
        known and page.dtype in OPENCV_TYPES and page.shaped[-1] != 2 and all(page.databytecounts)
    )


def _decode_plane(page: TiffPage, places: Samples) -> Samples:
    """`places` has the offset and size of each strip or tile."""
    file, segments = page.parent.filehandle, []
    for offset, size in places.tolist():
        file.seek(offset)
        segments.append(file.read(size))
    plain = np.frombuffer(_plain_tiff(page, segments), np.uint8)
    plane: Samples | None = cv2.imdecode(plain, cv2.IMREAD_UNCHANGED)
    if plane is None:
        raise ValueError("its samples do not unpack")
    if page.bitspersample in PACKED_DEPTHS:
        plane = plane >> (16 - page.bitspersample)  # OpenCV widens them.
    return plane if plane.ndim == 2 else plane[..., [2, 1, 0, 3][: plane.shape[2]]]


def _plain_tiff(page: TiffPage, segments: Sequence[bytes]) -> bytes:
    """A file of these strips or tiles, with only the tags that it takes to unpack them."""
    channels, sizes = page.shaped[-1], [len(segment) for segment in segments]
    *offsets, end = accumulate(sizes, initial=HEADER_SIZE)
    tags: dict[str, Sequence[int]] = {
        "ImageWidth": [page.imagewidth],
        "ImageLength": [page.imagelength],
        "BitsPerSample": [page.bitspersample],
        "Compression": [page.compression],
        "PhotometricInterpretation": [PHOTOMETRIC.RGB if channels > 1 else PHOTOMETRIC.MINISBLACK],
        "FillOrder": [page.fillorder],
        "SamplesPerPixel": [channels],
        "SampleFormat": [page.sampleformat],
    }
    if channels == 4:
        tags |= {"ExtraSamples": [EXTRASAMPLE.UNSPECIFIED]}
    if page.predictor > 1:
        tags |= {"Predictor": [page.predictor]}
    if page.is_tiled:
        tags |= {"TileWidth": [page.tilewidth], "TileLength": [page.tilelength]}
        tags |= {"TileOffsets": offsets, "TileByteCounts": sizes}
    else:
        tags |= {"RowsPerStrip": [page.rowsperstrip]}
        tags |= {"StripOffsets": offsets, "StripByteCounts": sizes}

    order, entries, arrays = page.parent.byteorder, b"", b""
    for code, values in sorted((TIFF.TAGS[name], values) for name, values in tags.items()):
        value_or_offset = values[0] if len(values) == 1 else end + len(arrays)
        entries += struct.pack(f"{order}2H2I", code, LONG, len(values), value_or_offset)
        arrays += struct.pack(f"{order}{len(values)}I", *values)
    header = (b"II*\0" if order == "<" else b"MM\0*") + struct.pack(f"{order}I", end + len(arrays))
    directory = struct.pack(f"{order}H", len(tags)) + entries + bytes(4)
    return b"".join([header, *segments, arrays, directory])

"""A temporary folder for the frames up to the last key frame, so that they can run backward."""

import pickle
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vseg.io import SourceFrame
from vseg.io.atomic import writing
from vseg.results import Frame
from vseg.threads import serial_opencv

JPEG = (
    *(cv2.IMWRITE_JPEG_QUALITY, 95),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
)
"""For the copies that are only analysed: a fraction of the size, and masks as good."""


class Spool:
    """Keeps consecutive frames and their results in `folder`, which must be private.

    Exact copies of the frames are kept only if `keep_originals` is set.
    """

    def __init__(self, folder: Path, first: int, *, keep_originals: bool) -> None:
        self._folder, self._keep_originals = folder, keep_originals
        self.indices = range(first, first)

    def add(self, frame: SourceFrame) -> None:
        jpeg = cv2.imencode(".jpg", frame.image[..., ::-1], JPEG)[1]
        self._write("copy", frame.index, replace(frame, image=jpeg))
        if self._keep_originals:
            self._write("original", frame.index, frame)
        self.indices = range(self.indices.start, frame.index + 1)

    def backward(self, start: int) -> Iterator[SourceFrame]:
        """Close copies of the frames from `start` down."""
        for index in range(start, self.indices.start - 1, -1):
            frame = self._take("copy", index)
            image = cv2.imdecode(frame.image, cv2.IMREAD_COLOR)
            assert image is not None
            with serial_opencv():
                image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
            yield replace(frame, image=image)

    def originals(self) -> Iterator[SourceFrame]:
        return (self._take("original", index) for index in self.indices)

    def keep_result(self, result: Frame) -> None:
        packed = zlib.compress(result.labels.astype(np.uint16).tobytes(), level=1)
        self._write("result", result.index, (packed, result.objects))

    def result(self, frame: SourceFrame | Frame) -> Frame:
        """The result that was kept for `frame`, on its image."""
        packed, objects = self._take("result", frame.index)
        labels = np.frombuffer(zlib.decompress(packed), np.uint16).reshape(frame.image.shape[:2])
        return Frame(
            frame.index, frame.time, frame.stem, frame.image, labels.astype(np.int32), objects
        )

    def _write(self, kind: str, index: int, value: object) -> None:
        with writing(self._folder), (self._folder / f"{kind}-{index}").open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)

    def _take(self, kind: str, index: int) -> Any:
        path = self._folder / f"{kind}-{index}"
        value = pickle.loads(path.read_bytes())
        path.unlink()
        return value

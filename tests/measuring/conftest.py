import csv
from dataclasses import replace

import numpy as np
import pytest

import vseg
from vseg.engine import finish_frame
from vseg.io import SourceFrame


@pytest.fixture
def drawn(tmp_path):
    """A run of these label images, whose objects get their `names` by id."""

    def run(masks, times=None, names=None, floor=None):
        def frames():
            for index, labels in enumerate(masks):
                image = np.zeros((*labels.shape, 3), np.uint8) if floor is None else floor
                time = index / 25 if times is None else times[index]
                frame = finish_frame(SourceFrame(index, time, str(index), image), image, labels, {})
                objects = (replace(obj, name=(names or {}).get(obj.id)) for obj in frame.objects)
                yield replace(frame, objects=tuple(objects))

        return vseg.save(frames(), tmp_path / "walk", overwrite=True)

    return run


@pytest.fixture
def walk(drawn):
    """A run of one 11-pixel square at these centres in a 120x90 frame; None hides it."""

    def run(centres, times=None):
        masks = np.zeros((len(centres), 90, 120), np.int32)
        for labels, centre in zip(masks, centres, strict=True):
            if centre is not None:
                x, y = centre
                labels[max(y - 5, 0) : y + 6, max(x - 5, 0) : x + 6] = 1
        return drawn(masks, times)

    return run


@pytest.fixture
def table():
    def read(path):
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return read

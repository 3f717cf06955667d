from types import SimpleNamespace

import cv2
import numpy as np
import pytest

COLOURS = {"person": (230, 30, 30), "car": (30, 30, 230), "dog": (30, 230, 30)}


class ByColour:
    """A detector that knows people and cars by their colours, and no dogs."""

    classes = ("person", "car")

    def __init__(self):
        self.seen = []
        """The number of each frame that it was shown."""

    def score(self, number):
        return 0.9

    def __call__(self, image):
        self.seen.append(number := int(image[0, 0, 0]))
        boxes, names = [], []
        for name in self.classes:
            mask = np.abs(image - np.array(COLOURS[name])).max(axis=-1) < 60
            for x, y, width, height, area in cv2.connectedComponentsWithStats(np.uint8(mask))[2][
                1:
            ]:
                if area > 20:
                    boxes.append((x, y, x + width, y + height))
                    names.append(name)
        return SimpleNamespace(
            xyxy=np.reshape(boxes, (-1, 4)),
            confidence=np.full(len(boxes), self.score(number)),
            class_id=None,
            data={"class_name": names},
        )


@pytest.fixture
def detector():
    return ByColour()


@pytest.fixture(scope="session")
def film():
    """`film(length, things)`; `things(index)` lists the class, left and top of each 16x30 thing.

    The first pixel holds the frame's number.
    """

    def clip(length, things, seed=0):
        random = np.random.default_rng(seed)
        noise = cv2.GaussianBlur(random.normal(0, 1, (96, 160)), (0, 0), 1.5)
        ground = (130 + 150 * noise).clip(60, 200).astype(np.uint8)
        grain = random.choice((-25, 25), (15, 8, 1)).repeat(2, 0).repeat(2, 1)
        images = [np.dstack([ground] * 3) for _ in range(length)]
        for index, image in enumerate(images):
            for name, left, top in things(index):
                place = image[top : top + 30, left : left + 16]
                place[:] = (COLOURS[name] + grain)[:, : place.shape[1]]
            image[0, 0, 0] = index
        return images

    return clip

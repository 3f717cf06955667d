import os

import cv2
import numpy as np
import pytest

from vseg.networks.hub import FILES
from vseg.refinement import RefineOptions, load_network
from vseg.refinement.network import MaskPrediction
from vseg.refinement.weights import MODELS, model_name

COLOURS = np.array([(230, 30, 30), (30, 30, 230)])


@pytest.fixture(scope="session")
def sam2():
    """The real network. Only with VSEG_TEST_NETWORK set is it downloaded, and required."""
    if not os.environ.get("VSEG_TEST_NETWORK"):
        for module in ("torch", "transformers"):
            pytest.importorskip(module, reason="the sam extra is not installed")
        from huggingface_hub import try_to_load_from_cache

        name = model_name(None)
        cached = (try_to_load_from_cache(name, f, revision=MODELS.revisions[name]) for f in FILES)
        if not all(isinstance(path, str) for path in cached):
            pytest.skip("SAM 2's weights are not in the cache; VSEG_TEST_NETWORK=1 downloads them")
    return load_network(RefineOptions(refine="sam2", device="cpu"), threads=1)


class ByColour:
    """Another `Network`: an object is all that has one of `COLOURS`."""

    def __init__(self):
        self.looks = 0
        self.quality = 0.95
        self.interrupted_look = None

    def encode(self, image):
        self.looks += 1
        if self.looks == self.interrupted_look:
            raise KeyboardInterrupt
        return np.abs(image[:, :, None] - COLOURS).max(axis=-1).transpose(2, 0, 1) < 60

    def outline(self, features, prompt):
        masks = [mask for mask in features if mask.any()]
        clicked = [m for m in masks if any(m[int(y), int(x)] for x, y in prompt.include)]
        answers = [*masks, features.any(axis=0)] if prompt.corners is not None else clicked
        return [self._answer(mask) for mask in answers or [features[0] & False]]

    def follow(self, features, key, recent):
        return self._answer(features[key].any(axis=0))

    def remember(self, features, outline):
        return (features & outline.mask).sum(axis=(1, 2)) > 0.2 * outline.mask.sum()

    def _answer(self, mask):
        return MaskPrediction(np.where(mask, 5, -5).astype(np.float32), self.quality * mask.any())


@pytest.fixture
def by_colour(monkeypatch):
    """`refine="sam2"` uses a `ByColour`, which is returned."""
    network = ByColour()
    for module in ("propagation.pipeline", "segmentation.segmenter"):
        monkeypatch.setattr(f"vseg.{module}.load_network", lambda *_: network)
    return network


@pytest.fixture(scope="session")
def paint():
    """`images, truths = paint(length, shapes)`; `shapes(index)` gives an ellipse for each id."""

    def clip(length, shapes, seed=0):
        random = np.random.default_rng(seed)
        noise = cv2.GaussianBlur(random.normal(0, 1, (96, 160)), (0, 0), 1.5)
        ground = (130 + 150 * noise).clip(60, 200).astype(np.uint8)
        images, truths = [], []
        for index in range(length):
            truth = np.zeros((96, 160), np.int32)
            image = np.dstack([ground] * 3)
            for id, (x, y, across, down) in shapes(index).items():
                cv2.ellipse(truth, (x, y), (across, down), 0, 0, 360, id, -1)
                grain = np.roll(noise, (y, x), (0, 1))[truth == id, None]
                image[truth == id] = (COLOURS[id - 1] + (100 * grain).clip(-25, 25)).astype("u1")
            images.append(image)
            truths.append(truth)
        return images, truths

    return clip

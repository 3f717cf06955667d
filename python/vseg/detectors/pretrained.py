"""An object detector of transformers, as a function from an image to boxes."""

import math
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForObjectDetection
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from vseg.arrays import Pixels
from vseg.detectors import resnet
from vseg.detectors.calibration import calibrated
from vseg.frames.working import resize
from vseg.io.detections import Detections
from vseg.networks.runtime import fastest_dtype, inference, load_pretrained, reading

KIND = "an object detector of transformers, such as facebook/detr-resnet-50"
AREA = 854 * 480
"""Pixels that a model is shown, if it takes any size. DETR's 1333x750 costs 2.5 times that."""
LEAST_SIDE = 32
"""Pixels: the stride of a backbone."""
LEAST_SCORE = 0.1
NO_CLASS = "N/A"
"""DETR's name for the numbers that COCO skips."""


class PretrainedDetector:
    def __init__(self, folder: Path, device: torch.device, threads: int) -> None:
        self._device, self._threads = device, threads
        with self._computing():
            model = load_pretrained(AutoModelForObjectDetection, folder, KIND, resnet.without_timm)
            self._model = model.to(device)
            resnet.speed_up(self._model, fastest_dtype(device))
        with reading(folder, KIND):
            self._processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
        self._names: dict[int, str] = model.config.id2label
        self.classes = [name for name in self._names.values() if name != NO_CLASS]

    def __call__(self, image: Pixels) -> Detections:
        with self._computing():
            outputs = self._model(**self._inputs(image).to(self._device))
            (found,) = self._processor.post_process_object_detection(
                outputs, threshold=LEAST_SCORE, target_sizes=[image.shape[:2]]
            )
        names = tuple(self._names.get(number, NO_CLASS) for number in found["labels"].tolist())
        boxes, scores = (np.asarray(found[key].cpu(), np.float32) for key in ("boxes", "scores"))
        if outputs.logits.shape[-1] > len(self._names):  # It has a class for "no object".
            scores = calibrated(scores, boxes, image.shape[0] * image.shape[1])
        return Detections(boxes, scores, names)

    def _inputs(self, image: Pixels) -> Any:
        takes_any_size = self._processor.size.get("shortest_edge") is not None
        if takes_any_size:
            scale = math.sqrt(AREA / (image.shape[0] * image.shape[1]))
            height, width = (max(round(scale * side), LEAST_SIDE) for side in image.shape[:2])
            image = resize(image, height, width)
        return self._processor(
            images=image,
            do_resize=not takes_any_size,
            input_data_format="channels_last",
            return_tensors="pt",
        )

    def _computing(self) -> AbstractContextManager[None]:
        return inference(
            self._threads,
            out_of_memory=f"too little memory for the detector on the device {self._device}: "
            "free 1 GB, or choose a smaller --detector or another --device",
        )

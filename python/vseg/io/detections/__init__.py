"""Read the boxes that another tool's detector found. docs/reference.md has the formats."""

from vseg.io.detections.arrays import as_detections
from vseg.io.detections.clip import ClipDetections, DetectionInput, open_detections
from vseg.io.detections.table import Detections

__all__ = ["ClipDetections", "DetectionInput", "Detections", "as_detections", "open_detections"]

"""Find the moving objects in a video, with no help."""

from vseg.segmentation.options import SegmentOptions
from vseg.segmentation.segmenter import Segmenter, segment

__all__ = ["SegmentOptions", "Segmenter", "segment"]

"""Read the videos, images and masks that people have, and write files that are whole or absent."""

from vseg.io.atomic import atomic_path
from vseg.io.clip import DEFAULT_FPS, SourceFrame, check_fps
from vseg.io.clock import Clock
from vseg.io.frame_arrays import copy_frame
from vseg.io.masks import MaskInput, MaskReader, read_mask
from vseg.io.positions import Position
from vseg.io.source import Input, Source, open_source

__all__ = [
    "DEFAULT_FPS",
    "Clock",
    "Input",
    "MaskInput",
    "MaskReader",
    "Position",
    "Source",
    "SourceFrame",
    "atomic_path",
    "check_fps",
    "copy_frame",
    "open_source",
    "read_mask",
]

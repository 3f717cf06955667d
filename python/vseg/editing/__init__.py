"""Correct a saved run, one object at a time."""

from vseg.editing.editor import Editor, edit
from vseg.editing.folder import blank_run
from vseg.editing.journal import GroundPoint, Shape
from vseg.editing.lives import Life
from vseg.editing.marks import Box, Brush, Clicks, Mark, Strokes

__all__ = [
    "Box",
    "Brush",
    "Clicks",
    "Editor",
    "GroundPoint",
    "Life",
    "Mark",
    "Shape",
    "Strokes",
    "blank_run",
    "edit",
]

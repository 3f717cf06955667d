"""Follow objects through a clip from the frames in which a user has marked them."""

from vseg.propagation.advice import suggest_key_frames
from vseg.propagation.keys import PromptWarning
from vseg.propagation.marks import Boxes, Clicks, Key, Scribbles
from vseg.propagation.options import PropagateOptions
from vseg.propagation.pipeline import propagate
from vseg.propagation.report import Trouble, find_trouble

__all__ = [
    "Boxes",
    "Clicks",
    "Key",
    "PromptWarning",
    "PropagateOptions",
    "Scribbles",
    "Trouble",
    "find_trouble",
    "propagate",
    "suggest_key_frames",
]

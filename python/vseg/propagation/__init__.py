"""Follow objects through a clip from the frames in which a user has marked them."""

from vseg.propagation.advice import suggest_key_frames
from vseg.propagation.keys import Boxes, Key, Scribbles
from vseg.propagation.options import PropagateOptions
from vseg.propagation.pipeline import propagate

__all__ = ["Boxes", "Key", "PropagateOptions", "Scribbles", "propagate", "suggest_key_frames"]

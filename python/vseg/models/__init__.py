"""The models by which `vseg.propagate` follows objects, and the parts to compose others from.

>>> from vseg import models
>>> model = models.Objects(models.Features(colour="yuv", flow=True), models.Mixture())
>>> results = vseg.propagate("clip.mp4", {0: "first.png"}, model=model)

Where they depart from Thirde (2007):

- For speed they run at the working size, and `Objects` only near the objects' box.
- Flow is DIS, and as a feature it is taken against the background's motion. A moving camera would
  otherwise shift every density between frames.
- The YUV matrix has -0.289, and anisotropy is 1 - l2/l1. The printed forms are misprints.
- Polarity is the mean gradient over its root mean square, which needs only convolutions.
- The gate 15.09 is kept, but is the 0.99 point of chi-squared with 5 degrees, not the 0.95 point.
- "interacting" scales with the object and turns the short way, and a round object does not turn.
  The Hotelling transform as printed ignores scale, and its axes can flip.
- An innovated object needs 50 working pixels, and at most 32 live at once. Texture alone would
  found hundreds.
"""

from vseg.models.combined import Combined
from vseg.models.decision import Decision
from vseg.models.densities import Gaussian, Independent, Kernel, Mixture
from vseg.models.features import Features
from vseg.models.interface import Estimate, Follower, Moment, Neighbour, PropagationModel
from vseg.models.named import NAMED_MODELS, model_named
from vseg.models.objects import Objects
from vseg.models.regions import Hierarchy, Regions

__all__ = [
    "NAMED_MODELS",
    "Combined",
    "Decision",
    "Estimate",
    "Features",
    "Follower",
    "Gaussian",
    "Hierarchy",
    "Independent",
    "Kernel",
    "Mixture",
    "Moment",
    "Neighbour",
    "Objects",
    "PropagationModel",
    "Regions",
    "model_named",
]

"""The models by which `vseg.propagate` follows objects, and the parts to compose others from.

>>> from vseg import models
>>> model = models.Objects(models.Features(colour="yuv", flow=True), models.Mixture())
>>> results = vseg.propagate("clip.mp4", {0: "first.png"}, model=model)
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

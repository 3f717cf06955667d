"""A pretrained network on a few frames, for the engine to fill in between.

Importing this needs neither torch nor weights: `load_network` fetches both.
"""

from vseg.refinement.loading import load_network, prepare
from vseg.refinement.network import Network
from vseg.refinement.options import RefineOptions
from vseg.refinement.prompting import outline_clicks

__all__ = ["Network", "RefineOptions", "load_network", "outline_clicks", "prepare"]

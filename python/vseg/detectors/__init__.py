"""A pretrained detector, or the user's function, that says what is one object and names it.

Importing this needs neither torch nor weights: `load_detector` fetches both.
"""

from vseg.detectors.loading import Detector, load_detector

__all__ = ["Detector", "load_detector"]

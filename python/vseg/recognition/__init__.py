"""Learn objects from runs in which they moved, then find and name them elsewhere."""

from vseg.recognition.finding import find
from vseg.recognition.learning import learn
from vseg.recognition.model import Model, ModelInput, open_model
from vseg.recognition.names import UNKNOWN
from vseg.recognition.naming import Namer

__all__ = ["UNKNOWN", "Model", "ModelInput", "Namer", "find", "learn", "open_model"]

"""Evidence of motion: what moves against the background, pixel by pixel."""

from vseg._core.evidence import Plate
from vseg.evidence.transitions import TrackPaths, Transition, TransitionMeter
from vseg.evidence.window import EvidenceWindow, Observation

__all__ = ["EvidenceWindow", "Observation", "Plate", "TrackPaths", "Transition", "TransitionMeter"]

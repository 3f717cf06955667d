"""Optical flow, the camera's motion, and the evidence that a pixel moves against it."""

from vseg._core.motion import Plate, dense_flow
from vseg.motion.config import MotionConfig
from vseg.motion.shots import ShotDetector
from vseg.motion.steps import Link, Step, StepQueue, flow_steps
from vseg.motion.transitions import TrackPaths, Transition, TransitionMeter
from vseg.motion.window import EvidenceWindow, Observation

__all__ = [
    "EvidenceWindow",
    "Link",
    "MotionConfig",
    "Observation",
    "Plate",
    "ShotDetector",
    "Step",
    "StepQueue",
    "TrackPaths",
    "Transition",
    "TransitionMeter",
    "dense_flow",
    "flow_steps",
]

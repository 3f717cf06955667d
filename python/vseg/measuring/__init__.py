"""Paths, speeds, line crossings and time in zones, from a run."""

from vseg.measuring.counting import Crossing, ZoneStay
from vseg.measuring.measurement import Measurement, measure
from vseg.measuring.summary import ObjectSummary

__all__ = ["Crossing", "Measurement", "ObjectSummary", "ZoneStay", "measure"]

"""Paths, speeds, line crossings, time in zones and rests, from a run."""

from vseg.measuring.counting import Crossing, RouteCount, ZoneStay
from vseg.measuring.intervals import IntervalCount
from vseg.measuring.measurement import Measurement, measure
from vseg.measuring.options import MeasureOptions
from vseg.measuring.rests import RestBout
from vseg.measuring.summary import ObjectSummary, PathRow

__all__ = [
    "Crossing",
    "IntervalCount",
    "MeasureOptions",
    "Measurement",
    "ObjectSummary",
    "PathRow",
    "RestBout",
    "RouteCount",
    "ZoneStay",
    "measure",
]

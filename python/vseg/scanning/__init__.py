"""When something moved, in a video or a run."""

from vseg.scanning.finding import events
from vseg.scanning.options import EventOptions
from vseg.scanning.timeline import Event

__all__ = ["Event", "EventOptions", "events"]

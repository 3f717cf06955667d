"""When something moved: in recordings, in a run, or before a live camera."""

from vseg.scanning.finding import events
from vseg.scanning.listing import ScannedFile
from vseg.scanning.options import EventOptions
from vseg.scanning.timeline import Event
from vseg.scanning.watching import watch

__all__ = ["Event", "EventOptions", "ScannedFile", "events", "watch"]

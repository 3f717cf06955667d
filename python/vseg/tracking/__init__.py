"""Point trajectories: making them from video, and reading and writing them."""

from vseg.tracking.tracks import UNASSIGNED, Tracks
from vseg.tracking.video import TrackOptions, track

__all__ = ["UNASSIGNED", "TrackOptions", "Tracks", "track"]

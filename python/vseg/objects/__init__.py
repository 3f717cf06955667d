"""From foreground masks to objects that keep their ids."""

from vseg.objects.tracker import Labelled, ObjectTracker

__all__ = ["Labelled", "ObjectTracker"]

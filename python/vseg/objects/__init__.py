"""From foreground masks to objects that keep their ids."""

from vseg.objects.drafts import Labelled
from vseg.objects.mover import Mover
from vseg.objects.tracker import ObjectTracker

__all__ = ["Labelled", "Mover", "ObjectTracker"]

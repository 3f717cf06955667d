"""The default model: appearance, motion and a match with the key frame, summed as log-odds."""

from vseg.models.combined.model import Combined

__all__ = ["Combined"]

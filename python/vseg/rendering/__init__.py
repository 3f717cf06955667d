"""Finished videos from a run: objects blurred, removed, cut out or traced."""

from vseg.rendering.effects import EFFECTS, Rendering, render

__all__ = ["EFFECTS", "Rendering", "render"]

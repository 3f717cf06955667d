"""Finished videos from a run: objects blurred, removed, cut out or traced."""

from vseg.rendering.effects import EFFECTS, Effect, Rendering, render

__all__ = ["EFFECTS", "Effect", "Rendering", "render"]

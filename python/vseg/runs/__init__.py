"""Save results to a folder, and read them back."""

from vseg.runs.overlay import draw_overlay
from vseg.runs.reading import Run, SavedFrame, open_run
from vseg.runs.saving import save

__all__ = ["Run", "SavedFrame", "draw_overlay", "open_run", "save"]

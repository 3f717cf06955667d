"""Find the moving objects in a video and cut them out, on a CPU, with no training."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vseg.errors import VsegError

if TYPE_CHECKING:
    from vseg import models, rigidity
    from vseg.anonymizing import anonymize
    from vseg.editing import edit
    from vseg.exporting import export
    from vseg.measuring import measure
    from vseg.propagation import propagate
    from vseg.recognition import find, learn, open_model
    from vseg.rendering import render
    from vseg.results import Frame, VideoObject
    from vseg.runs import Run, open_run, save
    from vseg.scanning import events, watch
    from vseg.segmentation import Segmenter, segment
    from vseg.trajectories.clustering import cluster
    from vseg.trajectories.tracks import Tracks
    from vseg.trajectories.video import track

__version__ = "0.3.0"
__all__ = [
    "Frame",
    "Run",
    "Segmenter",
    "Tracks",
    "VideoObject",
    "VsegError",
    "anonymize",
    "cluster",
    "edit",
    "events",
    "export",
    "find",
    "learn",
    "measure",
    "models",
    "open_model",
    "open_run",
    "propagate",
    "render",
    "rigidity",
    "save",
    "segment",
    "track",
    "watch",
]

# Names load on first use, so that `vseg --help` does not wait for NumPy and OpenCV.
_SUBMODULES = ("models", "rigidity")
_EXPORTS = {
    "anonymizing": ("anonymize",),
    "editing": ("edit",),
    "exporting": ("export",),
    "measuring": ("measure",),
    "propagation": ("propagate",),
    "recognition": ("find", "learn", "open_model"),
    "rendering": ("render",),
    "results": ("Frame", "VideoObject"),
    "runs": ("Run", "open_run", "save"),
    "scanning": ("events", "watch"),
    "segmentation": ("Segmenter", "segment"),
    "trajectories.clustering": ("cluster",),
    "trajectories.tracks": ("Tracks",),
    "trajectories.video": ("track",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return import_module(f"vseg.{name}")
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(f"vseg.{module}"), name)
        raise AttributeError(f"module 'vseg' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

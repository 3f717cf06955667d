"""Where one shot ends and the next begins: at a cut, a dissolve or a blank frame."""

from vseg._core.motion import ShotBoundaryDetector, ShotOptions
from vseg.motion.steps import Step


class ShotDetector:
    """Takes the steps of a clip in order, forward or backward in time."""

    def __init__(self, options: ShotOptions) -> None:
        self._detector = ShotBoundaryDetector(options)

    def starts_shot(self, step: Step) -> bool:
        """Blank frames, and those in the second half of a dissolve, are each a shot."""
        link = None if step.link is None else (step.link.forward, step.link.backward)
        return self._detector.starts_shot(step.image.lab, step.image.grey, link)

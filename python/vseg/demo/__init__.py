"""Synthetic scenes with exact ground truth, for `vseg demo` and for tests.

>>> ball = Mover(glide((40, 60), (3, 0)), size=(50, 50))
>>> scene = Scene([ball], camera=glide((0, 0), (1, 0)), length=20)
>>> image, labels = scene.render(0)
"""

from vseg.demo.paths import Pose, Route, glide, through
from vseg.demo.scene import Mover, Scene, demo_scene

__all__ = ["Mover", "Pose", "Route", "Scene", "demo_scene", "glide", "through"]

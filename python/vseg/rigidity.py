"""The public name of `vseg.trajectories.rigidity`: do these points move as one rigid body?"""

from vseg.trajectories.rigidity import RigidFit, Rotation, fit, inliers, rotation, score

__all__ = ["RigidFit", "Rotation", "fit", "inliers", "rotation", "score"]

"""The public name of `vseg.trajectories.rigidity`: do these points move as one rigid body?

Where it departs from Zhao (2019), chapter 7:

- The error is the fourth singular value for one point and one degree of freedom, in pixels. The
  plain value grows with the number of points, so no threshold would carry over.
- The condition on scale is reported apart. In the error, it would reject an approaching object.
- Any number of frames serves, relative to the centroid. One chosen point's noise would enter
  every row.
- Seeded RANSAC removes outliers, since one can tilt a least-squares fit.
- A rotation is an axis, a tilt and a spin in closed form, so that what is free is one angle. The
  thesis's system for Euler angles is misprinted.
"""

from vseg.trajectories.rigidity import RigidFit, Rotation, fit, inliers, rotation, score

__all__ = ["RigidFit", "Rotation", "fit", "inliers", "rotation", "score"]

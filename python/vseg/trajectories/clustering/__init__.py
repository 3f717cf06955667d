"""Group point trajectories by their motion.

Where "aem" and "aem+" depart from Zhao (2019), chapter 6:

- Groups are joined by 3D rigidity, since affine models part the faces of a turning body.
- Matches span up to four frames, so that slow motion rises above the noise.
- Two groups merge when their ratio 6.8, averaged over time, is high, and one that several others
  explain is dissolved. Otherwise a group that noise split off would stay for ever.
- A new group's members believe in it as much as in the one that they left, since the product 6.12
  needs a past. Each step adds a little to every belief, so that a track can outlive a wrong one.
- The likelihood is the inverse of the squared error plus a floor. 6.10 is 0 with one group, and
  barely separates two once a third is far off.
- Only pairs with a new group must pass 6.8, with that floor on both errors, or noise splits groups.
- The tracks most like the worst one seed a split, as the worst five may lie on different objects.
  Up to three splits are tried in a row: among equal movers, the first leaves a mixed group.
- A new group has a least size, as small ones were mostly spurious. At most 12 live at a time,
  unless a higher count is given.

AEM-b+ undoes the motion of the most widespread group after EM, the thesis's default placement.
"""

from vseg.trajectories.clustering.methods import ClusterOptions, cluster
from vseg.trajectories.clustering.result import Clustering

__all__ = ["ClusterOptions", "Clustering", "cluster"]

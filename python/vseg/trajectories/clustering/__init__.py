"""Group point trajectories by their motion."""

from vseg.trajectories.clustering.methods import ClusterOptions, cluster
from vseg.trajectories.clustering.result import Clustering

__all__ = ["ClusterOptions", "Clustering", "cluster"]

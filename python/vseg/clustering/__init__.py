"""Group point trajectories by their motion."""

from vseg.clustering.methods import ClusterOptions, cluster
from vseg.clustering.result import Clustering

__all__ = ["ClusterOptions", "Clustering", "cluster"]

"""The engine that `segment`, `propagate`, refinement and correction share."""

from vseg._core.labelling import (
    Region,
    barrier_distance,
    carry,
    carry_labels,
    connected_components,
    count_overlaps,
    graph_cut,
    measure_regions,
    region_means,
)
from vseg.engine.fields import sigmoid
from vseg.engine.finishing import ObjectState, finish_frame, label_objects

__all__ = [
    "ObjectState",
    "Region",
    "barrier_distance",
    "carry",
    "carry_labels",
    "connected_components",
    "count_overlaps",
    "finish_frame",
    "graph_cut",
    "label_objects",
    "measure_regions",
    "region_means",
    "sigmoid",
]

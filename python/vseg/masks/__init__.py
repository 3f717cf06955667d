"""The mask stage that `segment`, `propagate` and `find` share: from evidence to finished frames."""

from vseg._core.labelling import (
    ColourGrid,
    Region,
    barrier_distance,
    carry,
    carry_labels,
    count_overlaps,
    graph_cut,
    measure_regions,
    region_means,
    round_trip_error,
)
from vseg.masks.labelling import ObjectState, finish_frame, label_objects, sigmoid

__all__ = [
    "ColourGrid",
    "ObjectState",
    "Region",
    "barrier_distance",
    "carry",
    "carry_labels",
    "count_overlaps",
    "finish_frame",
    "graph_cut",
    "label_objects",
    "measure_regions",
    "region_means",
    "round_trip_error",
    "sigmoid",
]

"""Score masks, ids and track labels against ground truth, by the rules of the public benchmarks.

Results and truths are (H, W) label arrays: 0 is background, and `VOID` in the truth marks pixels
that are left out.
"""

from vseg.evaluation.clip_scores import (
    ClipScore,
    ObjectScore,
    cdnet_f,
    davis2016,
    davis2017,
    davis2017_guided,
)
from vseg.evaluation.frame_scores import VOID, boundary_f, jaccard, sqd, sqed
from vseg.evaluation.identity_scores import IdentityScore, Overlaps, box_iou, score_identities
from vseg.evaluation.label_scores import LabelScore, score_labels

__all__ = [
    "VOID",
    "ClipScore",
    "IdentityScore",
    "LabelScore",
    "ObjectScore",
    "Overlaps",
    "boundary_f",
    "box_iou",
    "cdnet_f",
    "davis2016",
    "davis2017",
    "davis2017_guided",
    "jaccard",
    "score_identities",
    "score_labels",
    "sqd",
    "sqed",
]

"""The real network."""

import cv2
import numpy as np
import pytest

import vseg
from vseg.errors import VsegError
from vseg.evaluation import jaccard
from vseg.propagation import Boxes, Clicks
from vseg.refinement import outline_clicks
from vseg.refinement.network import MaskPrediction
from vseg.refinement.weights import weights_folder


def one(index):
    return {1: (40 + 4 * index, 44, 20, 16)}


@pytest.mark.parametrize("key", [Boxes([(20, 28, 41, 33)]), Clicks([(40, 44)])])
def test_a_prompt_is_outlined_and_followed(sam2, paint, key):
    images, truths = paint(4, one)
    frames = vseg.propagate(images, {0: key}, refine="sam2", threads=1)
    assert min(jaccard(f.labels, t) for f, t in zip(frames, truths, strict=True)) > 0.85


@pytest.mark.parametrize(
    ("dtype", "timed_pointers"), [("bfloat16", True), ("float16", True), ("float32", False)]
)
def test_half_precision_and_sam_2_0s_layout(sam2, paint, tmp_path, dtype, timed_pointers):
    from transformers import Sam2VideoModel

    Sam2VideoModel.from_pretrained(
        weights_folder(None),
        dtype=dtype,
        enable_temporal_pos_encoding_for_object_pointers=timed_pointers,
        enable_occlusion_spatial_embedding=timed_pointers,
    ).save_pretrained(tmp_path)
    images, truths = paint(2, one)
    *_, last = vseg.propagate(images, {0: truths[0]}, refine="sam2", weights=tmp_path, threads=1)
    assert jaccard(last.labels, truths[-1]) > 0.85


def test_what_moves_is_outlined(sam2, paint):
    images, truths = paint(9, one)
    frames = list(vseg.segment(images, refine="sam2", threads=1))
    assert min(jaccard(f.labels, t) for f, t in zip(frames, truths, strict=True)) > 0.85
    assert {len(frame.objects) for frame in frames} == {1}


def test_clicks_add_and_remove(sam2, paint):
    (image,), (truth,) = paint(1, lambda _: {1: (60, 48, 24, 24), 2: (100, 48, 24, 24)})
    features, red, blue = sam2.encode(image), (55, 48), (105, 48)
    assert jaccard(outline_clicks(sam2, features, [red, blue]), truth > 0) > 0.85
    assert jaccard(outline_clicks(sam2, features, [red], [blue], truth > 0), truth == 1) > 0.85


def test_a_step_agrees_with_the_session_of_transformers(sam2, paint):
    import torch
    from transformers import Sam2VideoInferenceSession

    from vseg.refinement.sam2 import DEVIATION, MEAN, SIDE, load_model

    images, truths = paint(3, one)
    first, second = (cv2.resize(image, (SIDE, SIDE)) for image in images[::2])
    mask = cv2.resize(truths[0], (SIDE, SIDE), interpolation=cv2.INTER_NEAREST) > 0
    key = sam2.remember(sam2.encode(first), MaskPrediction(np.where(mask, 1, -1).astype("f"), 1))
    ours = sam2.follow(sam2.encode(second), key, []).log_odds

    model, session = (
        load_model(weights_folder(None), SIDE),
        Sam2VideoInferenceSession(dtype=torch.float32),
    )
    session.add_mask_inputs(session.obj_id_to_idx(1), 0, torch.tensor(mask).float()[None, None])
    session.obj_with_new_inputs = [1]
    for image in (first, second):
        pixels = torch.tensor((image - MEAN) / DEVIATION).float().permute(2, 0, 1)
        theirs = model(session, frame=pixels).pred_masks
    theirs = cv2.resize(theirs[0, 0].numpy(), (SIDE, SIDE))
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.99


def test_too_little_memory_has_a_remedy_and_torch_keeps_its_threads(sam2, monkeypatch):
    import torch

    threads = torch.get_num_threads()
    monkeypatch.setattr("vseg.refinement.sam2.resize", lambda *_: torch.empty(2**60, dtype=bool))
    with pytest.raises(VsegError, match=r"too little memory.*without --refine"):
        sam2.encode(np.zeros((9, 9, 3), np.uint8))
    assert torch.get_num_threads() == threads

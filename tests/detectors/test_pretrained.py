"""Real networks. Only with VSEG_TEST_NETWORK set is the default one downloaded, and required."""

import os
from importlib import import_module

import cv2
import numpy as np
import pytest

import vseg
from vseg.detectors import load_detector
from vseg.io import SourceFrame, open_source
from vseg.io.video_writer import FinishedVideoWriter

pytestmark = pytest.mark.skipif(
    not os.environ.get("VSEG_TEST_NETWORK"), reason="VSEG_TEST_NETWORK=1 runs the real detector"
)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """A pan over two of scikit-image's photographs: an astronaut, and a cat to her right."""
    photos = import_module("skimage.data")
    scene = np.hstack([cv2.resize(each, (256, 256)) for each in (photos.astronaut(), photos.cat())])
    path = tmp_path_factory.mktemp("clip") / "pan.mp4"
    with FinishedVideoWriter(path, 25) as video:
        for index in range(6):
            video.write(np.ascontiguousarray(scene[:, 2 * index : 2 * index + 496]))
    return path


def test_the_default_detector_names_a_person_and_a_cat(cli, clip, tmp_path):
    assert cli("segment", clip, "--detect", "person,cat", "-o", tmp_path)[0] == 0
    objects = sorted(vseg.open_run(tmp_path)[5].objects, key=lambda obj: obj.centroid)
    assert [obj.name for obj in objects] == ["person", "cat"]


def test_anonymize_hides_the_person_and_leaves_the_cat(cli, clip, tmp_path):
    assert cli("anonymize", clip, "-o", tmp_path / "out.mp4")[0] == 0
    before, after = (list(open_source(path))[3].image for path in (clip, tmp_path / "out.mp4"))

    def detail_kept(place):
        had, has = (cv2.Laplacian(image[place], cv2.CV_32F).var() for image in (before, after))
        return has / had

    assert detail_kept(np.s_[40:90, 85:125]) < 0.02 and detail_kept(np.s_[60:220, 330:450]) > 0.6


def test_an_unknown_class_is_refused_with_the_nearest(cli, clip, tmp_path):
    status, _, err = cli("segment", clip, "--detect", "motorbike", "-o", tmp_path)
    assert status == 1 and "the nearest are motorcycle" in err


@pytest.fixture
def other_model(tmp_path):
    """A tiny RT-DETR with random weights: a fixed input size, and a score for each class."""
    import transformers

    backbone = transformers.RTDetrResNetConfig(
        hidden_sizes=[8] * 4, depths=[1] * 4, embedding_size=8, out_indices=[2, 3, 4]
    )
    config = transformers.RTDetrConfig(
        backbone_config=backbone,
        encoder_in_channels=[8] * 3,
        decoder_layers=1,
        num_queries=5,
        initializer_bias_prior_prob=0.9,
        id2label={0: "Fish"},
    )
    transformers.RTDetrForObjectDetection(config).save_pretrained(tmp_path)
    size = {"height": 64, "width": 64}
    transformers.RTDetrImageProcessorPil(size=size).save_pretrained(tmp_path)
    return tmp_path


def test_another_detector_loads_from_a_folder(other_model):
    image = np.random.default_rng(0).integers(0, 255, (90, 120, 3), np.uint8)
    found = load_detector("fish", other_model)(SourceFrame(0, 0.0, "0", image))
    assert set(found.classes) == {"Fish"}


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "preprocessor_config.json"])
def test_a_damaged_file_is_named(other_model, file):
    (other_model / file).write_text("{")
    with pytest.raises(vseg.VsegError, match="cannot be read as an object detector"):
        load_detector("all", other_model)

from statistics import fmean

import pytest

import vseg
from bench.datasets import davis
from vseg.evaluation import jaccard


@pytest.fixture(scope="module")
def clips(data):
    return davis(["bear", "soapbox", "surf"])


@pytest.fixture(scope="module")
def learned(clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("davis")
    runs = [vseg.save(vseg.segment(c.folder, last=14), folder / c.name) for c in clips[:2]]
    return vseg.learn(runs, names=["bear", "soapbox"])


def test_later_frames_are_cut_out_as_stills(learned, clips):
    for id, clip in enumerate(clips[:2], 1):
        pairs = zip(vseg.find(learned, clip.frames[15:25:4]), clip.truths[15:25:4], strict=True)
        assert fmean(jaccard(frame.labels == id, truth > 0) for frame, truth in pairs) > 0.75


def test_nothing_is_found_in_other_clips(learned):
    pictures = [clip.frames[10] for clip in davis()[:10]]
    assert not any(frame.objects for frame in vseg.find(learned, pictures))


def test_objects_are_named_in_a_later_part_of_their_clip(learned, clips):
    names = []
    for clip in clips:
        *_, last = vseg.segment(clip.folder, first=40, last=47, names=learned)
        names.append(max(last.objects, key=lambda obj: obj.area).name)
    assert names == ["bear", "soapbox", "unknown"]

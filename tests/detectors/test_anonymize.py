"""`anonymize`, with a function in the network's place."""

import sys

import av
import cv2
import numpy as np
import pytest

import vseg
from vseg.detectors import load_detector
from vseg.editing import Box
from vseg.io import open_source


def street(index):
    return [("person", 10, 10), ("car", 120, 10), ("dog", 30 + 3 * index, 60)]


def sharp_frames(images, path, place):
    """Those in which the thing at `place(index)` keeps a tenth of its detail."""

    def detail(image, left, top):
        grey = cv2.cvtColor(image[top : top + 30, left : left + 16], cv2.COLOR_RGB2GRAY)
        return cv2.Laplacian(grey, cv2.CV_32F).var()

    pairs = enumerate(zip(images, open_source(path), strict=True))
    return [i for i, (a, b) in pairs if detail(b.image, *place(i)) > detail(a, *place(i)) / 10]


@pytest.mark.parametrize(("detect", "sharp_cars"), [("person", 12), ("car", 0)])
def test_people_and_unnamed_movers_are_always_hidden(film, detector, tmp_path, detect, sharp_cars):
    images, out = film(12, street), tmp_path / "out.mp4"
    result = vseg.anonymize(iter(images), out, detect=detect, detector=detector)
    assert not sharp_frames(images, out, lambda _: (10, 10))
    assert not sharp_frames(images, out, lambda index: (30 + 3 * index, 60))
    assert len(sharp_frames(images, out, lambda _: (120, 10))) == sharp_cars
    assert result.detected and not result.doubtful_frames and detector.seen == [0, 9, 11]


def test_one_weak_box_is_covered_as_far_as_the_looks_on_either_side(film, detector, tmp_path):
    images, out = film(19, street), tmp_path / "out.mp4"
    detector.score = lambda number: 0.25 * (number == 9)
    vseg.anonymize(images, out, detector=detector)
    assert not sharp_frames(images, out, lambda _: (10, 10))


def test_whoever_is_lost_stays_covered_and_is_reported(film, detector, tmp_path):
    images, out = film(14, street), tmp_path / "out.mp4"
    detector.score = lambda number: 0.9 * (number < 4)
    result = vseg.anonymize(images, out, detector=detector, fps=6)
    assert min(sharp_frames(images, out, lambda _: (10, 10))) > 8
    assert {6, 7, 8} <= set(result.doubtful_frames)


def test_both_sides_of_a_cut_are_looked_at(film, detector, tmp_path):
    images = film(4, street) + film(8, lambda _: [("person", 90, 40)], seed=1)[4:]
    vseg.anonymize(images, tmp_path / "out.mp4", detector=detector)
    assert {0, 3, 4} <= set(detector.seen)


@pytest.fixture
def phone_clip(film, tmp_path):
    """With sound, a place, a device, a date and a timecode."""
    path = tmp_path / "phone.mov"
    with av.open(path, "w", options={"movflags": "use_metadata_tags"}) as file:
        file.metadata.update(location="+48.8577+002.2950/", model="SecretPhone")
        video, audio = file.add_stream("libx264", 25), file.add_stream("aac", 48_000, layout="mono")
        video.width, video.height, video.metadata["timecode"] = 160, 96, "13:14:15:00"
        for tags in (file.metadata, video.metadata, audio.metadata):
            tags.update(creation_time="2021-03-04T05:06:07Z", handler_name="SecretPhone")
        for image in film(6, street):
            file.mux(video.encode(av.VideoFrame.from_ndarray(image)))
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 12_000), np.float32), "fltp", "mono")
        sound.sample_rate = 48_000
        file.mux([*audio.encode(sound), *audio.encode(), *video.encode()])
    return path


@pytest.fixture
def as_default(detector, monkeypatch):
    def load(detect, *_, **__):
        return load_detector(detect, detector)

    monkeypatch.setattr("vseg.segmentation.assembly.load_detector", load)


@pytest.mark.parametrize(
    ("options", "streams", "words"),
    [([], ["video", "audio"], "with its sound"), (["--mute"], ["video"], "without sound")],
)
def test_no_metadata_remains(cli, as_default, phone_clip, tmp_path, options, streams, words):
    status, out, _ = cli("anonymize", phone_clip, "-o", path := tmp_path / "out.mov", *options)
    assert status == 0 and words in out
    with av.open(path) as file:
        assert [stream.type for stream in file.streams] == streams
        tags = {*file.metadata, *(key for stream in file.streams for key in stream.metadata)}
    assert tags.isdisjoint({"creation_time", "timecode", "location"})
    assert b"Secret" not in path.read_bytes() and b"48.85" not in path.read_bytes()


def test_a_kept_run_can_be_corrected_and_anonymized_again(cli, as_default, phone_clip, tmp_path):
    run, out = tmp_path / "run", tmp_path / "out.mp4"
    assert cli("anonymize", phone_clip, "-o", out, "--keep-run", run)[0] == 0
    images = [frame.image for frame in open_source(phone_clip)]
    assert sharp_frames(images, out, lambda _: (120, 10))
    with vseg.edit(run) as editor:
        editor.add(0, Box(120, 10, 16, 30))
    assert cli("anonymize", run, "-o", out, "--overwrite")[0] == 0
    assert not sharp_frames(images, out, lambda _: (120, 10))


def test_without_the_extra_nothing_is_written(cli, phone_clip, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, _, err = cli("anonymize", phone_clip, "-o", tmp_path / "out.mp4")
    assert status == 1 and "detect extra: pip install" in err
    assert list(tmp_path.iterdir()) == [phone_clip]


@pytest.mark.parametrize("name", ["phone.mov", "out.gif"])
def test_a_bad_output_is_refused_before_the_work(detector, phone_clip, name):
    with pytest.raises(vseg.VsegError, match=name):
        vseg.anonymize(phone_clip, phone_clip.with_name(name), detector=detector, overwrite=True)
    assert not detector.seen

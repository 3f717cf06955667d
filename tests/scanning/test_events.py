import csv
import json
from dataclasses import replace
from itertools import islice
from unittest.mock import patch

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import vseg
from tests.io.videos import encode
from vseg import VsegError
from vseg.demo import Mover, Scene, through
from vseg.engine import ObjectState, finish_frame
from vseg.io import decoding, open_source
from vseg.io.video_writer import FinishedVideoWriter
from vseg.motion import StepQueue
from vseg.results import Results

MOVERS = [
    Mover(through({20: (-15, 25), 45: (100, 25)}), size=(28, 24)),
    Mover(through({110: (143, 70), 135: (40, 70)}), size=(28, 24), shape="box"),
]
SCENE = Scene(MOVERS, size=(128, 96), length=160, noise=2)
SPANS = [(0.8, 1.8), (4.4, 5.4)]


@pytest.fixture(scope="module")
def images():
    return [np.uint8(image * (1 - index / 800)) for index, image in enumerate(SCENE)]


@pytest.fixture(scope="module")
def video(images, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("events") / "in.mp4", images, audio="aac")


def spans(events):
    return np.array([(event.start, event.end) for event in events])


def scanned(images, **options):
    """The events, and the share of the frames for which flow was computed."""
    with patch.object(StepQueue, "push", autospec=True, side_effect=StepQueue.push) as push:
        return vseg.events(images, fps=8, threads=1, **options), push.call_count / len(images)


def test_noise_light_and_a_ticking_clock_cost_little_and_hide_no_small_object():
    mover = Mover(through({100: (30, 60), 115: (60, 60)}), size=(10, 10))
    scene = replace(SCENE, movers=[mover], length=150, noise=4)
    images = [np.uint8(image * (1 - index / 500)) for index, image in enumerate(scene)]
    for index, image in enumerate(images):
        cv2.putText(image, f"21:14:{10 + index // 8}", (4, 14), 0, 0.4, (255, 255, 255))
    events, analysed = scanned(images)
    assert spans(events) == pytest.approx(np.array([(12.5, 14.4)]), abs=0.4)
    assert analysed < 0.4


def test_what_moves_outside_the_zones_costs_little():
    mover = Mover(through({0: (10, 20), 80: (120, 20)}), size=(20, 20))
    images = list(replace(SCENE, movers=[mover], length=80))
    events, analysed = scanned(images, zones=[(0, 55, 128, 96)])
    assert not events and analysed < 0.3


def test_a_video_gives_a_table_clips_and_pictures(cli, video, tmp_path):
    status, text, _ = cli(
        "events", video, "-o", tmp_path, "--join", "--before", 0.5, "--threads", 1
    )
    assert status == 0 and "Found 2 events" in text
    with (tmp_path / "events.csv").open() as file:
        rows = list(csv.DictReader(file))
    times = np.array([(row["start"], row["end"]) for row in rows], float)
    assert times == pytest.approx(np.array(SPANS), abs=0.4)
    assert [row["objects"] for row in rows] == ["1", "1"]
    assert Image.open(tmp_path / "event-002.jpg").size == (128, 96)
    assert Image.open(tmp_path / "contact-sheet.jpg").size == (260, 96)
    lengths = []
    for name in ("event-001.mp4", "event-002.mp4", "events.mp4"):
        lengths.append(len(list(open_source(tmp_path / name))))
        with av.open(tmp_path / name) as file:
            assert file.streams.audio
    assert lengths[0] / 25 == pytest.approx(times[0, 1] - times[0, 0] + 2, abs=0.2)
    assert lengths[2] == pytest.approx(lengths[0] + lengths[1], abs=4)


def test_zones_and_a_scan_alone(images, tmp_path):
    zones = {"=low": (0, 55, 128, 96)}
    (event,) = vseg.events(images, tmp_path, zones=zones, scan_only=True, threads=1)
    assert (event.start, event.end) == pytest.approx(SPANS[1], abs=0.4)
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["events.csv"]
    assert '"\'=low"' in (tmp_path / "events.csv").read_text()


def test_what_is_too_fast_for_flow_is_an_event_and_a_flickering_lamp_is_not():
    dart = Mover(through({8: (-20, 60), 14: (340, 60)}), size=(30, 20))
    (event,) = vseg.events(Scene([dart], size=(320, 120), length=24), fps=8, threads=1)
    assert (event.start, event.end, event.objects) == pytest.approx((1.1, 1.9, 1), abs=0.2)
    lamp = np.array(list(replace(SCENE, movers=[], length=24)))
    lamp[8:16:2, 40:50, 60:70] = 255
    assert not vseg.events(lamp, fps=8, threads=1)


def test_the_events_before_damage_are_kept(cli, images, tmp_path):
    video = encode(tmp_path / "in.mkv", images)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 2 // 5])
    with pytest.raises(VsegError, match=r"truncated.*events before it"):
        vseg.events(video, tmp_path / "out", threads=1)
    assert len(list(open_source(tmp_path / "out/event-001.mp4"))) > 30
    status, text, _ = cli("events", video, "--scan-only")
    assert status == 1 and "0:00:0" in text


def flagged(input, moving, folder, **reading):
    """A run whose one object moves in these frames."""
    source = open_source(input, **reading)

    def frames():
        for frame in source:
            labels = np.zeros(frame.image.shape[:2], np.int32)
            labels[10:20, 10:20] = 1
            states = {1: ObjectState(moving=frame.index in moving)}
            yield finish_frame(frame, frame.image, labels, states)

    return vseg.save(Results(frames(), source, "segment", {}), folder)


def test_a_runs_pauses_and_short_events(images, tmp_path):
    run = flagged(images[:30], {2, 3, 4, 8, 9, 20}, tmp_path / "run")
    assert spans(vseg.events(run.path)).tolist() == [[0.08, 0.84]]
    assert spans(vseg.events(run, gap=0.2)).tolist() == [[0.08, 0.4]]
    assert len(vseg.events(run, gap=0, min_length=0)) == 3
    assert not vseg.events(run, zones=[(50, 50, 90, 90)]) and not vseg.events(run, min_area=101)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("in.mp4", {"display": (90, False), "encoder": {"g": "12"}}),
        ("in.mkv", {"encoder": {"g": "12", "x264-params": "open-gop=1"}, "audio": "flac"}),
        ("in.mp4", {"encoder": {"x264-params": "keyint=12:intra-refresh=1"}}),
        ("in.ts", {}),
        ("in.h264", {}),
        ("in.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
    ],
)
def test_a_clip_holds_its_frames_and_no_others(images, tmp_path, name, how):
    video = encode(tmp_path / name, images[15:50], **how)
    run = flagged(video, range(18, 26), tmp_path / "run")
    vseg.events(run, tmp_path / "out", before=0.12, after=0.08)
    originals = np.array([frame.image for frame in open_source(video)], int)
    with av.open(tmp_path / "out/event-001.mp4", options={"ignore_editlist": "1"}) as file:
        clip = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    errors = np.array([np.abs(originals - image).mean(axis=(1, 2, 3)) for image in clip])
    assert errors.argmin(axis=1).tolist() == list(range(15, 28))


@pytest.mark.parametrize("name", ["in.ts", "in.h264"])
@pytest.mark.parametrize(("margin", "passes"), [(0.04, 1), (0.2, 1), (1, 2)])
def test_many_clips_cost_few_passes(images, tmp_path, monkeypatch, name, margin, passes):
    video = encode(tmp_path / name, [image[:32, :32] for image in images])
    moving = range(30, 130, 10)
    run, packets, read = flagged(video, moving, tmp_path / "run"), [], decoding.VideoPackets
    monkeypatch.setattr(
        decoding, "VideoPackets", lambda *a: (packets.append(p) or p for p in read(*a))
    )
    vseg.events(run, tmp_path / "out", before=margin, after=margin, gap=0, min_length=0)
    assert len(packets) <= passes * len(images) + 10
    lengths = [len(list(open_source(clip))) for clip in (tmp_path / "out").glob("*.mp4")]
    assert lengths == [50 * margin + 1] * len(moving)


def test_a_pause_hides_no_event_and_is_part_of_none(images, tmp_path):
    times = [40 * index + 600_000 * (index >= 40) for index in range(160)]
    video = encode(tmp_path / "in.mp4", images, times=times, encoder={"bf": "0"})
    found = spans(vseg.events(video, threads=1))
    assert found[0] == pytest.approx((0.8, 1.6), abs=0.4)
    assert found[-1] == pytest.approx(np.add(SPANS[1], 600), abs=0.4)


def test_an_older_run_of_a_bare_stream_keeps_its_times(images, tmp_path):
    video = encode(tmp_path / "in.h264", images[:30], rate=10)
    record = flagged(video, range(10, 20), tmp_path / "run", fps=25).path / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"own_times": True}))
    vseg.events(tmp_path / "run", tmp_path / "out", before=0, after=0)
    assert len(list(open_source(tmp_path / "out/event-001.mp4"))) == 10


def until(count):
    """A watcher whose user presses Ctrl-C after so many frames."""

    def watch(frames):
        yield from islice(frames, count)
        raise KeyboardInterrupt

    return watch


def test_ctrl_c_keeps_the_events_found_so_far(video, tmp_path):
    found = []
    for count in (30, 2):  # The second has found nothing, and so replaces nothing.
        with pytest.raises(KeyboardInterrupt):
            vseg.events(video, tmp_path, watch=until(count), on_event=found.append, overwrite=True)
        assert spans(found) == pytest.approx(np.array(SPANS[:1]), abs=0.4)
        assert len((tmp_path / "events.csv").read_text().splitlines()) == 2


def test_ctrl_c_keeps_the_clips_that_are_finished(images, tmp_path, monkeypatch):
    run, write = flagged(images[:30], {2, 20}, tmp_path / "run"), FinishedVideoWriter.write

    def interrupted(self, image, time):
        write(self, image, time)
        if time > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(FinishedVideoWriter, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        vseg.events(
            run, tmp_path / "out", input=images[:30], gap=0, min_length=0, before=0, after=0.1
        )
    names = {path.name for path in (tmp_path / "out").iterdir()} - {".vseg-events.json"}
    assert names == {"events.csv", "event-001.mp4", "event-001.jpg"}


def test_bad_requests_are_named(video, cli, tmp_path):
    for footage, options, message in [
        (video, {"zones": [(0, 0, 200, 50)]}, "outside the frame, which is 128x96"),
        (video, {"before": -1}, "before must be"),
        (video, {"scan_only": True, "join": True}, "no video to join"),
        (video, {"input": video}, "no run"),
        (iter(SCENE), {}, "give a list"),
        (tmp_path / "none.mp4", {}, "no such file"),
    ]:
        with pytest.raises(VsegError, match=message):
            vseg.events(footage, tmp_path / "out", **options)
    assert not any(tmp_path.iterdir())
    assert cli("events", video)[0] == 2

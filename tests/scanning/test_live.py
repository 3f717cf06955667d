import csv
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import av
import numpy as np
import pytest

import vseg
from bench.camera import PASSWORD, PROGRAM, Camera, wait_until
from tests.io.videos import encode
from vseg import VsegError
from vseg.errors import LiveWarning
from vseg.io import connection, live, open_source

QUICK = {"gap": 0.3, "before": 0.4, "after": 0.2, "threads": 1}


@pytest.fixture
def camera(tmp_path):
    if PROGRAM is None:
        pytest.skip("install mediamtx, or set VSEG_MEDIAMTX to it, to test against an RTSP server")
    with Camera(tmp_path) as camera:
        yield camera


@pytest.fixture
def piped(tmp_path):
    """`piped(data)` is a named pipe that delivers the data."""

    def pipe(data):
        os.mkfifo(path := tmp_path / "pipe")
        threading.Thread(target=path.write_bytes, args=[data], daemon=True).start()
        return path

    return pipe


def span(event):
    return (event["start"], event["end"]) if isinstance(event, dict) else (event.start, event.end)


def shown(clip, images):
    """Which of the images each frame of the clip is."""
    with av.open(clip, options={"ignore_editlist": "1"}) as file:
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    return [np.abs(np.array(images, int) - each).mean(axis=(1, 2, 3)).argmin() for each in frames]


def test_a_camera_that_restarts_and_stalls_gives_the_events_of_the_file(camera, visit, tmp_path):
    (expected,) = vseg.events(visit, **QUICK)
    out, notices = tmp_path / "out", []
    watching = vseg.watch(camera.address, out, timeout=1, stop_after=3, **QUICK)
    with ThreadPoolExecutor(1) as pool:
        with camera.publishing(visit) as play:
            watched = pool.submit(notices.extend, (n for n in watching if n["type"] != "dropped"))
            play(speed=5)
        camera.restart()
        with camera.publishing(visit) as play:
            play(speed=5)
            wait_until(lambda: len(notices) > 6)
        with camera.publishing(visit) as play:
            play(speed=5)
        watched.result(30)
    assert " ".join(each["type"] for each in notices) == "start end lost gap " * 2 + "start end"
    assert notices[6]["cause"] == "no picture for 1 s"
    starts = [0, notices[3]["end"], notices[7]["end"]]
    for start, ended in zip(starts, notices[1::4], strict=True):
        assert np.subtract(span(ended), start) == pytest.approx(span(expected), abs=0.3)
        with av.open(out / f"event-00{ended['event']}.mp4") as clip:
            assert clip.streams.audio and len(list(clip.decode(video=0))) > 30
    told = datetime.fromisoformat(notices[0]["time_of_day"])
    assert abs(datetime.now().astimezone() - told).total_seconds() < 60
    written = b"".join(path.read_bytes() for path in out.iterdir())
    assert PASSWORD not in json.dumps(notices) and PASSWORD.encode() not in written


def test_the_pauses_between_tries_grow(visit, monkeypatch):
    clip, slept, tries = live.open_live(visit).clip, [], [0]
    monkeypatch.setattr(live, "sleep", slept.append)
    monkeypatch.setattr(clip, "_connect", lambda: tries.append(sum(slept)) or len(tries) > 8)
    assert clip.reconnect()
    assert np.diff(tries) == pytest.approx([0.5, 1, 2, 4, 8, 16, 30, 30])


def test_a_wrong_password_is_named_but_not_shown(camera, cli, tmp_path):
    address = camera.address.replace(PASSWORD, "hunter2")
    with pytest.raises(VsegError, match="password is wrong") as caught:
        next(vseg.watch(address, tmp_path / "out"))
    assert "hunter2" not in "".join(traceback.format_exception(caught.value, limit=0))
    assert caught.value.__context__ is None and not (tmp_path / "out").exists()
    for words in (
        ["events", address, address, "--json"],
        ["events", address.replace("hunter2", "hunter2/#"), "--json"],
        ["segment", address, address, "-o", tmp_path / "out"],
        ["track", address, "-o", tmp_path / "out.npz"],
    ):
        status, text, error = cli(*words)
        assert status and "hunter2" not in text + error
    with pytest.raises(VsegError, match=r"^rtsp://127.0.0.1:\d+/door: this needs a file"):
        vseg.track(address)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("in.mp4", {"muxer": {"movflags": "faststart"}, "display": (180, False)}),
        ("in.h264", {"encoder": {"bf": "0"}}),
        ("in.y4m", {"codec": "wrapped_avframe"}),
    ],
)
def test_a_pipe_gives_the_events_and_clips_of_the_file(walk, piped, tmp_path, name, how):
    video = encode(tmp_path / name, walk, **how)
    images = [frame.image for frame in open_source(video)]
    (event,) = vseg.events(video, tmp_path / "file", **QUICK)
    start, end = vseg.watch(piped(video.read_bytes()), tmp_path / "live", **QUICK)
    assert (start["type"], start["event"], start["start"]) == ("start", 1, end["start"])
    assert span(end) == pytest.approx(span(event), abs=0.01) and end["time_of_day"] is None
    clips = [shown(tmp_path / each / "event-001.mp4", images) for each in ("file", "live")]
    assert len(clips[0]) == len(clips[1]) and clips[0][15:30] == clips[1][15:30]
    (tmp_path / "live/mine.txt").write_text("mine")
    assert not list(vseg.watch(video, tmp_path / "live", overwrite=True, min_length=9))
    assert {path.name for path in (tmp_path / "live").glob("[!.]*")} == {"events.csv", "mine.txt"}


def test_a_signal_finishes_the_open_event(walk, tmp_path):
    video, out = encode(tmp_path / "in.ts", walk[:48], encoder={"bf": "0"}), tmp_path / "out"
    command = [sys.executable, "-m", "vseg", "events", "-", "--json", "-o", out]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(video.read_bytes() * 2)  # The second restarts the clock.
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["type"] == "start"
        process.terminate()
        assert json.loads(process.stdout.readlines()[-1])["type"] == "end"
        assert process.wait() == 128 + signal.SIGTERM
    assert len(list(csv.DictReader((out / "events.csv").read_text().splitlines()))) == 1
    assert len(list(open_source(out / "event-001.mp4"))) > 30


@pytest.mark.parametrize(("lag", "backlog"), [(0.05, 9), (9, 0.05)])
def test_a_slow_reader_loses_frames_and_is_told(camera, visit, monkeypatch, lag, backlog):
    monkeypatch.setattr(live, "MOST_LAG", lag)
    monkeypatch.setattr(connection, "LONGEST_BACKLOG", backlog)
    with camera.publishing(visit) as play, ThreadPoolExecutor(1) as pool:
        pool.submit(play, speed=5)
        indices = []
        with pytest.warns(LiveWarning, match=r"faster than vseg, which dropped \d+ frames"):
            for frame in live.open_live(camera.address):
                indices.append(frame.index)
                assert frame.time == pytest.approx(frame.index / 25, abs=0.05)
                time.sleep(0.03)
                if frame.index >= 40:
                    break
    assert len(indices) < 30


def test_segment_takes_a_pipe_and_ctrl_c_completes_its_run(walk, piped, tmp_path):
    results = vseg.segment(piped(encode(tmp_path / "in.mkv", walk).read_bytes()), first=20)
    assert results.options["lookahead"] == 8

    def interrupted():
        for frame in results:
            if frame.index == 35:
                signal.raise_signal(signal.SIGINT)
            yield frame

    with pytest.raises(KeyboardInterrupt):
        vseg.save(replace(results, frames=interrupted()), tmp_path / "run")
    run = vseg.open_run(tmp_path / "run")
    assert run.complete and 15 < len(run) < 40 and len(run[15].objects) == 1


def test_a_playlist_opens_no_network_address(piped, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        host = f"127.0.0.1:{server.getsockname()[1]}"
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{host}/a.ts\n#EXT-X-ENDLIST\n"
        concat = f"ffconcat version 1.0\nfile tcp://{host}\n"
        for name, text in {"a.m3u8": hls, "a.mp4": hls, "b.mp4": concat}.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(VsegError):
                vseg.events(tmp_path / name)
            with (tmp_path / name).open() as file, pytest.raises(VsegError, match="standard input"):
                monkeypatch.setattr(sys, "stdin", file)
                next(vseg.watch("-"))
        with pytest.raises(VsegError, match="cannot read"):
            next(vseg.watch(piped(hls.encode())))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

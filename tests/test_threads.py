"""vseg as a guest in another program."""

import os
import subprocess
import sys

import pytest

from vseg import threads


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="control groups are Linux's")
@pytest.mark.parametrize(
    ("own", "files", "count"),
    [
        ("0::/pod/app", {"pod/cpu.max": "250000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("3:cpu:/outside", {"cpu/cpu.cfs_quota_us": "2000", "cpu/cpu.cfs_period_us": "1000"}, 2),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "1000"}, 16),
    ],
)
def test_a_containers_quota_bounds_the_default(tmp_path, monkeypatch, own, files, count):
    for name, text in {"own": f"5:memory:/\n{own}", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    monkeypatch.setattr(threads, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))
    assert (threads.thread_count(None), threads.thread_count(40)) == (count, 40)


HOST = """
import multiprocessing, os, sys, cv2, numpy as np, vseg
from vseg.demo import Mover, Scene, glide
from vseg.io import open_source

images = list(Scene([Mover(glide((40, 40), (4, 1)), size=(44, 36))], size=(160, 120), length=6))
cv2.setNumThreads(3)

def watched(items):
    for item in items:
        assert cv2.getNumThreads() == 3
        yield item

def masks(threads):
    return [f.labels for f in watched(vseg.segment(watched(images), lookahead=2, threads=threads))]

alone = masks(1)
assert np.array_equal(masks(2), alone)
cv2.resize(images[0], (1280, 960))  # Starts OpenCV's threads, which a child will lack.
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert np.array_equal(pool.apply_async(masks, [1]).get(60), alone)

def forking(frames):
    for frame in frames:
        if frame.index == 3:
            if os.fork() == 0:
                sys.exit()
            os.wait()
        yield frame

run = vseg.save(forking(vseg.segment(images, threads=1)), sys.argv[1])
run.check_complete()
assert len(list(open_source(run.path / "overlay.mp4"))) == len(run) == 6
assert (run.path / "overlay.mp4").read_bytes().count(b"moov") == 1
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_host_keeps_its_opencv_threads_and_may_fork(tmp_path):
    done = subprocess.run([sys.executable, "-c", HOST, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

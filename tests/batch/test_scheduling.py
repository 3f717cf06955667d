import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from distributed import LocalCluster

import vseg
from vseg.batch import plan_jobs, run_jobs
from vseg.io.video_writer import VideoWriter

PATIENCE = 60  # Seconds after which a test gives up waiting.


def assert_same_masks(out, input, **options):
    for saved, frame in zip(vseg.open_run(out), vseg.segment(input, **options), strict=True):
        assert np.array_equal(saved.labels, frame.labels)
    assert frame.objects


def test_a_bad_clip_does_not_stop_the_others(cli, frame_folder, tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    status, out, err = cli("batch", tmp_path / "bad.mp4", frame_folder, "-o", tmp_path / "out")
    _, bad, good = out.splitlines()
    assert (status, err) == (1, "error: 1 of 2 clips failed\n")
    assert bad.split()[:2] == ["bad", "failed"]
    assert "not a video" in bad
    assert good.split()[:3] == ["frames", "done", "8"]
    assert_same_masks(tmp_path / "out/frames", frame_folder, lookahead="all")


@contextmanager
def worker(address):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
    command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([*command, "--nthreads", "1"], stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_clip_of_a_killed_worker_is_finished_by_another(scene, frame_folder, tmp_path):
    images = list(scene)
    with VideoWriter(tmp_path / "long.mp4", 25) as video:
        for image in (images + images[-2:0:-1]) * 5 + images[:4]:
            video.write(image)
    jobs = plan_jobs([tmp_path / "long.mp4", frame_folder], tmp_path / "out")
    with (
        ThreadPoolExecutor(1) as background,
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        address = cluster.scheduler_address
        with worker(address) as victim:
            outcomes = background.submit(list, run_jobs(jobs, scheduler=address))
            deadline = time.monotonic() + PATIENCE
            while not (jobs[0].out / "masks/00001.png").exists():
                assert time.monotonic() < deadline
                time.sleep(0.002)
            victim.kill()
        assert not vseg.open_run(jobs[0].out).complete
        with worker(address):
            assert [outcome.status for outcome in outcomes.result(PATIENCE)] == ["done"] * 2
            assert {outcome.status for outcome in run_jobs(jobs, scheduler=address)} == {"skipped"}
    assert_same_masks(jobs[0].out, jobs[0].input)


def test_a_missing_extra_is_named(cli, frame_folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", "tcp://127.0.0.1:1")
    error = cli("batch", frame_folder, "-o", tmp_path)[2]
    assert "127.0.0.1:1 needs Dask: pip install 'dask[distributed]'" in error


def test_a_missing_network_fails_before_any_clip(cli, frame_folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, out, err = cli("batch", frame_folder, "-o", tmp_path / "out", "--refine", "sam2")
    assert (status, out) == (1, "")
    assert "sam" in err

import json
import shutil
from pathlib import Path

import pytest

import vseg
from vseg.batch import Job, plan_jobs
from vseg.batch.jobs import run_job
from vseg.editing import Brush


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return [root / name for name in names]


def test_a_folder_of_clips_stands_for_those_in_it(tmp_path):
    touch(tmp_path, "10.MP4", "2.mov", "._2.mov", "notes.txt", "poster.jpg", "v1.2/0.png")
    touch(tmp_path, "docs/readme.txt", "out/0.png")
    jobs = plan_jobs([tmp_path, tmp_path / "2.mov"], tmp_path / "out")
    assert [job.out.name for job in jobs] == ["2", "10", "v1.2"]


def test_thumbnails_are_no_clips(tmp_path):
    touch(tmp_path, "a.mp4", "b.mp4", "a.jpg", "thumbs/a.jpg", "thumbs/b.mp4.jpg")
    touch(tmp_path, "door/1.mp4", "door/1.jpg", "door/2.mp4", "door/2.jpg", "yard/3.mp4")
    touch(tmp_path, "old/run.json", "old/overlay.mp4")
    jobs = plan_jobs([tmp_path], tmp_path / "out")
    assert [job.input.name for job in jobs] == ["a.mp4", "b.mp4", "1.mp4", "2.mp4", "3.mp4"]
    with pytest.raises(vseg.VsegError, match="videos and their thumbnails"):
        vseg.segment(tmp_path / "door")


def test_clips_of_one_name_get_different_folders(tmp_path):
    clips = touch(tmp_path, "a/clip.mp4", "b/Clip.mp4", "b/clip.mov", "b/other.mp4")
    names = [job.out.name for job in plan_jobs(clips, tmp_path / "out")]
    assert names == ["a-clip.mp4", "b-Clip.mp4", "clip.mov", "other"]


def test_each_clip_gets_the_detections_of_its_name(frame_folder, tmp_path):
    clip, _, _ = touch(tmp_path, "walk.mp4", "boxes/walk/1.txt", "boxes/frames.txt")
    boxes, out = tmp_path / "boxes", tmp_path / "out"
    (boxes / "frames.txt").write_text("1,-1,20,24,44,36,0.9,cat\n")
    first, second = plan_jobs([frame_folder, clip], out, detections=boxes)
    assert second.detections == boxes / "walk" and run_job(first, {}, False).status == "done"
    assert [obj.name for obj in vseg.open_run(first.out)[0].objects] == ["cat"]
    with pytest.raises(vseg.VsegError, match=r"no detections for run\.mp4; give one of run\.txt"):
        plan_jobs(touch(tmp_path, "run.mp4"), out, detections=boxes)


@pytest.fixture
def job(frame_folder, tmp_path):
    job = Job(frame_folder, tmp_path / "out")
    assert run_job(job, {"threads": 1}, overwrite=False).status == "done"
    return job


def test_only_a_complete_run_is_skipped(job):
    assert run_job(job, {"threads": 2}, overwrite=False).status == "skipped"
    (job.out / "masks/3.png").unlink()
    assert run_job(job, {}, overwrite=False).status == "done"
    mark_incomplete(job)
    assert run_job(job, {}, overwrite=False).status == "done"


def mark_incomplete(job, **changes):
    record = job.out / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"complete": False} | changes))


@pytest.mark.parametrize("lost", ["overlay.mp4", "masks/3.png", "the end"])
def test_only_overwrite_replaces_an_edited_run(job, lost):
    with vseg.edit(job.out) as editor:
        editor.rename(editor.add(0, Brush([(80, 10)], radius=4), follow=False), "mine")
    mark_incomplete(job) if lost == "the end" else (job.out / lost).unlink()
    outcome = run_job(job, {}, overwrite=False)
    if lost == "overlay.mp4":
        assert outcome.status == "skipped" and (job.out / lost).exists()
    else:
        assert "with edits" in outcome.error
    assert "mine" in (job.out / "objects.csv").read_text()
    assert run_job(job, {}, overwrite=True).status == "done"
    assert "mine" not in (job.out / "objects.csv").read_text()


def test_a_stopped_run_of_another_command_stays(job):
    mark_incomplete(job, command="propagate")
    assert "other options" in run_job(job, {}, overwrite=False).error


def test_another_run_is_neither_taken_for_this_one_nor_replaced(job):
    assert "other options" in run_job(job, {"lookahead": 1}, overwrite=False).error
    shutil.copy(job.input / "8.png", job.input / "9.png")
    assert "other frames" in run_job(job, {}, overwrite=False).error
    assert run_job(job, {}, overwrite=True).frames == 9


def test_a_stopped_job_leaves_an_incomplete_run(job):
    answers = iter([False] * 3 + [True])
    assert run_job(job, {}, overwrite=True, stopped=lambda: next(answers)).status == "failed"
    run = vseg.open_run(job.out)
    assert (len(run), run.complete, run.error) == (3, False, "interrupted")


def test_a_job_stops_in_a_pass_that_yields_no_frames_yet(frame_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("vseg.batch.jobs._checked", lambda frames, check: frames)
    job = Job(frame_folder, tmp_path / "out")
    assert run_job(job, {"lookahead": "all"}, False, stopped=lambda: True).error == "interrupted"


def test_a_batch_of_the_first_release_keeps_its_finished_runs(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "released/0.1.0", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    job, old = Job(tmp_path / "clip.mp4", tmp_path / "run"), {"names": "model.vseg"}
    assert run_job(job, old | {"lookahead": "all"}, overwrite=False).status == "skipped"
    assert "other options" in run_job(job, old | {"count": 2}, overwrite=False).error
    assert run_job(job, {}, overwrite=True).status == "done"
    assert "other options" in run_job(job, {"lookahead": "all"}, overwrite=False).error

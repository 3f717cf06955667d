import csv
import json
import shutil
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
from PIL import Image

import vseg
from tests.io.videos import encode
from vseg import VsegError
from vseg.io import open_source
from vseg.scanning.listing import list_files


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def card(walk, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "card/DCIM").mkdir(parents=True)
    shutil.copy(visit, folder / "10.MP4")
    encode(folder / "2.mkv", [image[:48] for image in walk])
    encode(folder / "3.mp4", walk[:20])
    (folder / "4.mp4").write_bytes(visit.read_bytes()[:999])
    Image.fromarray(walk[0]).save(folder / "5.jpg")
    (folder / "10.THM").write_text("")
    (folder / "._3.mp4").write_text("")
    return folder


def test_a_card_gives_one_table_and_a_row_for_each_file(cli, card, tmp_path):
    status, text, error = cli("events", "card", "-o", "card/out", "--join", "--threads", 1)
    assert status == 1 and "1 of 4 recordings failed" in error and "card/DCIM/2.mkv" in text
    out = tmp_path / "card/out"
    files = table(out / "files.csv")
    assert [(row["file"][10:], row["status"], row["events"]) for row in files] == [
        ("2.mkv", "scanned", "1"),
        ("3.mp4", "scanned", "0"),
        ("4.mp4", "failed", ""),
        ("5.jpg", "passed over", ""),
        ("10.MP4", "scanned", "1"),
        ("10.THM", "passed over", ""),
    ]
    assert "truncated" in files[2]["error"]
    rows = [(row["event"], row["file"]) for row in table(out / "events.csv")]
    assert rows == [("1", "card/DCIM/2.mkv"), ("2", "card/DCIM/10.MP4")]
    clips = [list(open_source(out / f"event{name}.mp4")) for name in ("-001", "-002", "s")]
    assert [clip[0].image.shape[0] for clip in clips] == [48, 64, 48]
    assert len(clips[2]) == len(clips[0]) + len(clips[1])
    assert Image.open(out / "contact-sheet.jpg").size == (196, 48)
    assert len(list_files([tmp_path / "card"])) == len(files)  # Its own clips are no recordings.


def test_an_interrupted_scan_goes_on_where_it_stopped(card, tmp_path):
    paths, seen = [card / "10.MP4", card / "2.mkv"], []

    def interrupted(outcomes):
        yield from islice(outcomes, 1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vseg.events(paths, "out", watch=interrupted, threads=1)
    assert [row["status"] for row in table(tmp_path / "out/files.csv")] == ["scanned", "waiting"]
    found = vseg.events(paths, "out", watch=lambda all: (seen.append(o) or o for o in all))
    assert [each.job.input.name for each in seen] == ["10.MP4"] and len(found) == 2
    assert len(list((tmp_path / "out").iterdir())) == 8
    with pytest.raises(VsegError, match="not empty"):
        vseg.events(paths, "out")


def test_a_script_needs_no_main_guard(card, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import vseg\nprint(vseg.events(['card/DCIM/3.mp4']))")
    assert subprocess.check_output([sys.executable, script], text=True) == "[]\n"


def test_a_dask_scheduler_takes_the_recordings(card):
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "n_workers": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp", **settings) as cluster:
        paths = [card / "2.mkv", card / "3.mp4"]
        (event,) = vseg.events(paths, scheduler=cluster.scheduler_address)
    assert event.file == str(paths[0])


def test_a_folder_of_images_is_one_clip(frame_folder, tmp_path):
    (frame_folder / "notes.txt").write_text("")
    assert len(vseg.events(frame_folder, tmp_path / "out", min_length=0, scan_only=True)) == 1
    assert not (tmp_path / "out/files.csv").exists()


def test_the_time_of_day_and_an_early_stop(cli, walk, tmp_path):
    video = encode(tmp_path / "in.mp4", walk * 2)
    words = ["--json", "--gap", 0.3, "--stop-after", 1, "--start-time", "2025-06-01T23:59:59.5"]
    start, end = map(json.loads, cli("events", video, *words)[1].splitlines())
    assert (start["type"], end["type"], end["file"]) == ("start", "end", str(video))
    assert start["time_of_day"].startswith("2025-06-02T00:00:00.")
    with pytest.raises(VsegError, match="that of one recording"):
        vseg.events([video, tmp_path / "other.mp4"], start_time="2025-06-01T12:00")


def test_what_is_ignored_is_no_event(visit):
    road = np.zeros((64, 96), bool)
    road[50:] = True
    assert vseg.events(visit, ignore=road) and not vseg.events(visit, ignore=~road)
    with pytest.raises(VsegError, match="region to ignore is 96x60"):
        vseg.events(visit, ignore=road[:60])

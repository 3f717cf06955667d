import os
from pathlib import Path

import pytest

from vseg import VsegError
from vseg.runs.rewriting import finish_rewrite, rewriting


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "run/masks").mkdir(parents=True)
    write(tmp_path / "run", "old")
    return tmp_path / "run"


def write(folder, text):
    (folder / "masks").mkdir(exist_ok=True)
    for name in ("table", "masks/0"):
        (folder / name).write_text(text)


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.is_file() and p.read_text() for p in folder.rglob("*")
    }


def test_a_rewrite_that_fails_changes_nothing(folder):
    with pytest.raises(ZeroDivisionError), rewriting(folder) as staging:
        write(staging, "new")
        raise ZeroDivisionError
    assert contents(folder) == {"table": "old", "masks": False, "masks/0": "old"}


def test_a_rewrite_that_stops_between_two_files_is_finished_later(folder, monkeypatch):
    def move_once(path, target):
        path.rename(target)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit), rewriting(folder) as staging:
        write(staging, "new")
        patch.setattr(Path, "replace", move_once)
    assert {contents(folder)[name] for name in ("table", "masks/0")} == {"old", "new"}
    finish_rewrite(folder)
    assert contents(folder) == {"table": "new", "masks": False, "masks/0": "new"}


def test_nothing_is_written_through_a_link(folder, tmp_path):
    (folder / "masks").rename(tmp_path / "elsewhere")
    (folder / "masks").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(VsegError, match="outside the run"), rewriting(folder) as staging:
        write(staging, "new")
    assert (folder / "table").read_text() == (tmp_path / "elsewhere/0").read_text() == "old"


def test_files_reach_the_disk_before_they_are_committed_and_their_names_after(folder, monkeypatch):
    flushed = {"old": set(), "new": set()}

    def fsync(descriptor):
        flushed[(folder / "table").read_text()].add(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    with rewriting(folder) as staging:
        write(staging, "new")
    assert {(folder / name).stat().st_ino for name in ("table", "masks/0", ".")} <= flushed["old"]
    assert {(folder / name).stat().st_ino for name in ("masks", ".")} <= flushed["new"]

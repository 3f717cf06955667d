import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import vseg

pytest.importorskip("fastapi", reason="install vseg[review] to test the server")


def ask(url, body=None, **headers):
    """The status and the text of the answer. The path goes out as it is written."""
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc)) as connection:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        headers["Content-Type"] = "application/json"
        connection.request(method, parts.path, content, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")


def status_when(address, condition):
    for _ in range(3000):
        if condition(status := json.loads(ask(f"{address}api/status")[1])):
            return status
        time.sleep(0.02)
    raise TimeoutError(status)


def ids(run):
    return {obj.id for frame in vseg.open_run(run) for obj in frame.objects}


@pytest.mark.parametrize("path", ["", "main.js", "api/clip", "api/frames/0/picture"])
def test_nothing_is_served_without_the_token(served, path):
    root = f"http://{urlsplit(served.address).netloc}/"
    assert ask(served.address + path)[0] == 200
    assert ask(root + path)[0] == 403
    assert ask(f"{served.address[:-2]}/{path}")[0] == 403


def test_another_origin_or_host_is_refused(served):
    own, port = f"http://{urlsplit(served.address).netloc}", urlsplit(served.address).port
    delete = f"{served.address}api/objects/1/delete", {"first": 0}
    for origin in ("http://example.invalid", "null", f"http://127.0.0.1:{port + 1}"):
        assert ask(*delete, Origin=origin)[0] == 403
    assert ask(*delete, Host=f"example.invalid:{port}")[0] == 403
    assert ids(served.run) == {1, 2}
    assert ask(*delete, Origin=own)[0] == 200
    assert ids(served.run) == {2}


@pytest.mark.parametrize(
    ("port", "host", "origin", "status"),
    [
        (80, "127.0.0.1", "http://127.0.0.1", 200),
        (80, "LocalHost:80", "http://localhost", 200),
        (80, "127.0.0.1", "http://127.0.0.1:8080", 403),
        (80, "127.0.0.1", "https://127.0.0.1", 403),
        (8080, "127.0.0.1", "http://127.0.0.1", 403),
        (8080, "127.0.0.1:8080", "http://127.0.0.1", 403),
    ],
)
def test_only_port_80_may_be_left_out(port, host, origin, status):
    from starlette.responses import Response
    from starlette.testclient import TestClient

    from vseg.review.guard import Guard

    guard = Guard(Response(), port)
    answer = TestClient(guard).get(guard.address, headers={"Host": host, "Origin": origin})
    assert answer.status_code == status


def test_the_address_for_the_browser_works_once(served):
    assert [ask(served.launch_address)[0] for _ in range(2)] == [307, 403]


def test_only_the_page_and_the_runs_frames_are_served(served, tmp_path):
    for path in ("../guard.py", "%2e%2e/guard.py", "run.json", "docs"):
        assert ask(served.address + path)[0] == 404
    assert ask(f"{served.address}api/frames/-1/picture")[0] == 400
    (served.run / "masks/1.png").rename(tmp_path / "outside.png")
    (served.run / "masks/1.png").symlink_to(tmp_path / "outside.png")
    assert "outside the run" in ask(f"{served.address}api/frames/0/masks")[1]
    (served.run / "masks/1.png").unlink()
    (tmp_path / "outside.png").rename(served.run / "masks/1.png")


def test_a_bad_request_gets_a_message(served):
    assert ask(f"{served.address}api/objects", {"frame": 0}) == (
        400,
        "give a box, strokes, clicks or a brush",
    )
    assert ask(f"{served.address}api/objects", {"frame": "x"})[1].startswith("frame: ")
    assert "no format or effect" in ask(f"{served.address}api/output", {"name": "../x"})[1]


@contextmanager
def held(monkeypatch, owner, name):
    """Keep callers of a method waiting until the block ends."""
    gate, method = threading.Event(), getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: gate.wait() and method(*args))
    try:
        yield
    finally:
        gate.set()


def test_an_output_keeps_edits_out_and_can_be_cancelled(served, monkeypatch):
    from vseg.review.outputs import OutputJob

    with held(monkeypatch, OutputJob, "write"):
        ask(f"{served.address}api/output", {"name": "binary"})
        assert "being written" in ask(f"{served.address}api/objects/1/delete", {"first": 0})[1]
        ask(f"{served.address}api/cancel", {})
    status_when(served.address, lambda status: status["output"]["state"] == "cancelled")
    assert not list(served.run.glob("exports/**/*.png"))


def test_a_pass_that_fails_is_reported_and_the_server_goes_on(served, frame_folder):
    picture = (frame_folder / "8.png").read_bytes()
    (frame_folder / "8.png").write_bytes(b"")
    ask(
        f"{served.address}api/objects/1/correct",
        {"frame": 0, "brush": {"points": [[40, 40]], "radius": 3}},
    )
    assert "8.png" in status_when(served.address, lambda status: status["failure"])["failure"]
    (frame_folder / "8.png").write_bytes(picture)
    assert ask(f"{served.address}api/undo", {})[0] == 200


@contextmanager
def command(*arguments):
    words = [sys.executable, "-m", "vseg", "review", *arguments, "--no-browser"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+/\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def test_a_killed_server_goes_on_where_it_was(frame_folder, tmp_path):
    run = tmp_path / "run"
    box = {"left": 28, "top": 25, "width": 42, "height": 35}
    with command(frame_folder, "-o", run) as (process, address):
        blank = (run / "overlay.mp4").read_bytes()
        assert ask(f"{address}api/objects", {"frame": 3, "box": box}) == (200, "1")
    assert ids(run) == {1}
    with command(frame_folder, "-o", run) as (process, address):
        assert (
            status_when(address, lambda status: not status["following"])["undo"] == "Add object 1"
        )
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert all(frame.objects for frame in vseg.open_run(run))
    assert (run / "overlay.mp4").read_bytes() != blank


def test_the_command_names_what_is_wrong(cli, perfect, frame_folder, tmp_path):
    other = vseg.save(perfect(frame_folder, last=4), tmp_path / "other").path
    assert "add -o RUN" in cli("review", frame_folder / "1.png")[2]
    assert "not a run" in cli("review", frame_folder)[2]
    assert "other frames" in cli("review", frame_folder, "-o", other)[2]
    assert "not empty" in cli("review", frame_folder, "-o", tmp_path)[2]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in cli("review", other, "--port", taken.getsockname()[1])[2]

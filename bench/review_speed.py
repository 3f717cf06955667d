"""How soon the server answers at 854x480: python -m bench.review_speed [edits] [seeks]

Each time is a median, from the request to the last byte of the frame that the page would show.
"""

import argparse
import json
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import av
import numpy as np

import vseg
from bench.report import print_table
from bench.scenes import Scene, scenes
from vseg.editing import footage
from vseg.io import open_source
from vseg.results import Results
from vseg.review.server import listen, serving

CLIP = "instances/soapbox"
OBJECT = 1
EDITED_FRAMES = range(5, 95, 10)
SHORT, LONG = 100, 10_000  # Frames. Both videos have one key frame in a hundred.
SEEKS = 30
HEADER = ["Wall ms", "Ratio", "CPU ms", "Ratio"]

Ask = Callable[..., bytes]


def edits(folder: Path, threads: int | None) -> None:
    (scene,) = scenes(CLIP)
    follow = partial(vseg.propagate, scene.video, {0: scene.key("mask") == OBJECT}, threads=threads)
    run = vseg.save(follow(), folder / "edits", overwrite=True)
    times = {"`propagate`, one object, a frame": [_timed(deque, follow(), 0) / len(run)]}
    with _server(run.path, threads) as ask:
        for frame in EDITED_FRAMES:
            obj = run[frame].objects[0]
            left, top, width, height = obj.box
            line = [[left + width / 4, obj.centroid[1]], [left + 3 * width / 4, obj.centroid[1]]]
            marks = {
                "Brush": {"brush": {"points": line, "radius": 8}},
                "Box": {"box": {"left": left, "top": top, "width": width, "height": height}},
                "Strokes": {"strokes": {"include": [line]}},
            }
            _look(ask, frame)
            for name, mark in marks.items():
                times.setdefault(name, []).append(_timed(_edit, ask, frame, mark))
                busy = _timed(_edit, ask, frame, mark)
                times.setdefault(f"{name}, while a pass runs", []).append(busy)
                ask("cancel", {})
    _print("Edited frame", times)


def seeks(folder: Path, threads: int | None) -> None:
    footage.CACHE_BYTES = 0  # Or the short run would soon be in memory whole.
    random = np.random.default_rng(0)
    places = [(SHORT - 1 - 13 * seek) % SHORT for seek in range(SEEKS)]
    times = {}
    for length in (SHORT, LONG):
        frames = places + SHORT * random.integers(length // SHORT, size=SEEKS)
        with _server(_looped_run(scenes(CLIP)[0], folder, length), threads) as ask:
            times[f"{length:,} frames"] = [_timed(_look, ask, frame) for frame in frames]
    _print("Seek", times)


def _looped_run(scene: Scene, folder: Path, length: int) -> Path:
    """A run of the clip played again and again. One that is there already is used."""
    video, out = folder / f"{length}.mp4", folder / str(length)
    if out.exists():
        return out
    frames = list(scene.run(prompt="mask"))
    frames = [*frames, *frames[::-1]][:SHORT]
    _write_looped([frame.image for frame in frames], video, length // SHORT)
    source = open_source(video)
    looped = (
        replace(frames[each.index % SHORT], index=each.index, time=each.time, stem=each.stem)
        for each in source
    )
    return vseg.save(Results(looped, source, "propagate", {}), out).path


def _write_looped(images: list[np.ndarray], path: Path, loops: int) -> None:
    options = {"preset": "veryfast", "x264-params": f"keyint={SHORT}:scenecut=0"}
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", 25, options)
        stream.height, stream.width = images[0].shape[:2]
        frames = [*(av.VideoFrame.from_ndarray(image, "rgb24") for image in images), None]
        packets = [packet for frame in frames for packet in stream.encode(frame)]
        for loop in range(loops):
            for packet in packets:
                copy = av.Packet(bytes(packet))
                copy.stream, copy.time_base = stream, packet.time_base
                copy.pts, copy.dts = packet.pts + loop * SHORT, packet.dts + loop * SHORT
                copy.is_keyframe, copy.duration = packet.is_keyframe, 1
                file.mux(copy)


@contextmanager
def _server(run: Path, threads: int | None) -> Iterator[Ask]:
    editor = vseg.edit(run, defer=True, threads=threads)
    with serving(editor, listen(0)) as guard:
        address = urlsplit(guard.address)

        def ask(path: str, body: Any = None) -> bytes:
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
            headers = {"Content-Type": "application/json"}
            connection.request(method, f"{address.path}api/{path}", content, headers)
            response = connection.getresponse()
            if response.status != 200:
                raise RuntimeError(response.read())
            return response.read()

        with closing(HTTPConnection(address.netloc)) as connection:
            yield ask
    editor.close(redraw=False)


def _look(ask: Ask, frame: int) -> None:
    ask(f"frames/{frame}/picture")
    ask(f"frames/{frame}/masks")


def _edit(ask: Ask, frame: int, mark: dict[str, Any]) -> None:
    ask(f"objects/{OBJECT}/correct", {"frame": frame, **mark})
    ask("status")
    ask(f"frames/{frame}/masks")


def _timed(function: Callable[..., object], *arguments: object) -> np.ndarray:
    """Wall and CPU milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    return 1000 * np.array([time.perf_counter() - wall, time.process_time() - cpu])


def _print(title: str, times: dict[str, list[np.ndarray]]) -> None:
    medians = {name: np.median(each, axis=0) for name, each in times.items()}
    base = next(iter(medians.values()))
    rows = [[name, *np.c_[each, each / base].ravel().tolist()] for name, each in medians.items()]
    print_table([title, *HEADER], rows)


def main() -> None:
    tables = {"edits": edits, "seeks": seeks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help="edits, seeks or, by default, both.")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Keep the runs for next time.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in given.tables or tables:
            tables[name](given.keep or Path(scratch), given.threads)


if __name__ == "__main__":
    main()

"""`--detect person` against the same detector on every frame under ByteTrack, on one thread.

python -m bench.detect people --cache detr
python -m bench.detect people --root validation --cache detr
python -m bench.detect people --detections

With `--detections` both take the clips' files, and no network runs. ByteTrack is the `trackers`
package's, and has the best of several thresholds on each clip.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import supervision
from trackers import ByteTrackTracker

from bench.cached_detector import CachedDetector
from bench.report import print_table
from bench.scene_scores import score_boxes
from bench.scenes import Scene, add_root_option, scenes
from vseg.detectors import load_detector
from vseg.io import open_source
from vseg.io.detections import Detections, open_detections

THRESHOLDS = ((0.7, 0.6), (0.5, 0.4), (0.9, 0.8))
"""To start a track and to count as sure. The first are the package's defaults."""


def byte_track(
    found: Sequence[Detections | None], fps: float, starting: float, sure: float
) -> Iterator[dict[int, np.ndarray]]:
    tracker = ByteTrackTracker(
        frame_rate=fps, track_activation_threshold=starting, high_conf_det_threshold=sure
    )
    for each in found:
        boxes = supervision.Detections.empty()
        if each:
            boxes = supervision.Detections(each.boxes, confidence=each.scores)
        tracked = tracker.update(boxes)
        pairs = zip(tracked.tracker_id.tolist(), tracked.xyxy, strict=True)
        yield {id: box for id, box in pairs if id >= 0}


def peer(scene: Scene, network: CachedDetector | None) -> tuple[float, float]:
    """IDF1, and the CPU seconds of one run."""
    source, clock = open_source(scene.video), network.clock if network else time.process_time
    start = clock()
    if network is None:
        file = open_detections(scene.detections, source)
        found = [file.at(frame.index, frame.image.shape[:2]) for frame in source]
    else:
        found = list(map(load_detector("person", network), source))
    detecting, start = clock() - start, clock()
    runs = [list(byte_track(found, source.fps, *each)) for each in THRESHOLDS]
    seconds = detecting + (clock() - start) / len(runs)
    return max(score_boxes(scene.folder, run)["IDF1"] for run in runs), seconds


def own(scene: Scene, network: CachedDetector | None) -> tuple[float, float]:
    options = {"detect": "person", "detector": network} if network else {"detections": True}
    clock = network.clock if network else time.process_time
    start = clock()
    boxes = [
        {obj.id: np.cumsum(np.reshape(obj.box, (2, 2)), axis=0).ravel() for obj in frame.objects}
        for frame in scene.run(threads=1, **options)
    ]
    seconds = clock() - start
    return score_boxes(scene.folder, boxes)["IDF1"], seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("groups", nargs="+", metavar="people[/CLIP]")
    add_root_option(parser)
    parser.add_argument("--cache", type=Path, help="Keeps each look, with the time that it took.")
    parser.add_argument("--detections", action="store_true", help="Only clips that have them.")
    parser.add_argument("--no-peer", action="store_true", help="Spare the looks at every frame.")
    given = parser.parse_args()
    cv2.setNumThreads(0)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for scene in (each for group in given.groups for each in scenes(group, given.root)):
            if given.detections and not scene.detections:
                continue
            network = None if given.detections else CachedDetector(given.cache or Path(scratch))
            idf1, seconds = own(scene, network)
            looks = network and network.looks
            theirs = (None, None) if given.no_peer else peer(scene, network)
            rows.append([scene.name, idf1, looks, seconds, *theirs])
    print_table(["Clip", "IDF1", "Looks", "CPU s", "ByteTrack IDF1", "Its CPU s"], rows)


if __name__ == "__main__":
    main()

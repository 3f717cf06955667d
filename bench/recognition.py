"""Learn from vseg's own masks of the DAVIS clips, then find and name the objects elsewhere.

Usage: python -m bench.recognition [stills] [names] [absent] [--runs FOLDER]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

import vseg
from bench.datasets import DAVIS_12, DAVIS_14, Clip, davis
from bench.report import print_table
from bench.scene_scores import read_truth
from bench.scenes import Scene, scenes
from vseg.arrays import Labels, Pixels
from vseg.evaluation import jaccard
from vseg.recognition import UNKNOWN, Model, Namer
from vseg.recognition.evidence import Evidence
from vseg.recognition.exemplars import UNMATCHED
from vseg.recognition.features import working_image
from vseg.recognition.options import EvidenceOptions

LEARNED, TESTED = 25, 10
"""Frames."""
REAL_SHARE = 0.5
"""An object of `segment` is the clip's own if more than this share of it lies in the truth."""
TALLIES = ("main", "parts", "unlearned", "stray")


@dataclass(frozen=True)
class Runs:
    """Parts of clips, each segmented on its own and only once."""

    folder: Path

    def of(self, clip: Clip, first: int, last: int) -> vseg.Run:
        return self.of_input(clip.name, clip.folder, first, last)

    def of_input(self, name: str, input: Path, first: int, last: int) -> vseg.Run:
        path = self.folder / f"{name}-{first}-{last}"
        if path.exists():
            return vseg.open_run(path)
        return vseg.save(vseg.segment(input, first=first, last=last), path)

    def first_half(self, clip: Clip) -> vseg.Run:
        return self.of(clip, 0, len(clip.frames) // 2 - 1)

    def second_half(self, clip: Clip) -> vseg.Run:
        return self.of(clip, len(clip.frames) // 2, len(clip.frames) - 1)


def stills(runs: Runs) -> None:
    """Learn on the first frames of each clip, and treat the next as lone pictures."""
    clips, rows = davis(DAVIS_14), {}
    for number, clip in enumerate(clips):
        run = runs.of(clip, 0, LEARNED - 1)
        taught = fmean(jaccard(each.labels > 0, clip.truths[each.index] > 0) for each in run)
        model = vseg.learn(run)
        tested = slice(LEARNED, LEARNED + TESTED)
        images, truths = list(clip.frames[tested]), list(clip.truths[tested])
        host = clips[(number + len(clips) // 2) % len(clips)]
        moved = [_pasted(*pair, host.frames[0]) for pair in zip(images, truths, strict=True)]
        scores = [taught, _found(model, images, truths), _found(model, moved[::3], truths[::3])]
        rows[clip.name] = [100 * each for each in (*scores, *_matches(model, images, truths))]
    header = ["Clip", "J of the run", "J", "J, pasted", "Matched %", "Right %", "Objects right %"]
    print_table(header, ([name, *row] for name, row in rows.items()), mean=True)
    print(f"J on the 12 validation clips: {fmean(rows[name][1] for name in DAVIS_12):.1f}\n")


def _pasted(image: Pixels, truth: Labels, host: Pixels) -> Pixels:
    return np.where(truth[..., None] > 0, image, cv2.resize(host, truth.shape[::-1]))


def _found(model: Model, images: Sequence[Pixels], truths: Sequence[Labels]) -> float:
    pairs = zip(vseg.find(model, images), truths, strict=True)
    return fmean(jaccard(frame.labels > 0, truth > 0) for frame, truth in pairs)


def _matches(model: Model, images: Sequence[Pixels], truths: Sequence[Labels]) -> list[float]:
    """Shares: of features that pass the ratio test, of those right, and of object matches right."""
    labels, inside = [], []
    for image, truth in zip(images, truths, strict=True):
        lab = working_image(image).lab
        evidence = Evidence(model, lab, EvidenceOptions())
        small = cv2.resize(truth.astype(np.float32), lab.shape[1::-1]) > 0.5
        labels.append(evidence.labels)
        inside.append(small[evidence.points[..., 1], evidence.points[..., 0]])
    label, on_object = np.array(labels), np.array(inside)
    matched = label != UNMATCHED
    right = (label > 0) == on_object
    return [float(each.mean()) for each in (matched, right[matched], right[label > 0])]


def names(runs: Runs) -> None:
    """Learn all clips' first halves, and name the objects of their second halves."""
    clips = davis(DAVIS_14)
    half = len(clips) // 2
    model, first, last = (
        vseg.learn([runs.first_half(clip) for clip in part], names=[clip.name for clip in part])
        for part in (clips, clips[:half], clips[half:])
    )
    tallies = {
        clip.name: _tally(clip, runs.second_half(clip), model, last if number < half else first)
        for number, clip in enumerate(clips)
    }
    total = {key: [flag for each in tallies.values() for flag in each[key]] for key in TALLIES}
    print_table(
        ["Clip", "Main object right %", "All parts right %", "Main object unknown if unlearned %"],
        (
            [name, *(_percent(tally[key]) for key in TALLIES[:3])]
            for name, tally in (tallies | {"**All**": total}).items()
        ),
    )
    stray = total["stray"]
    print(f"{len(total['main'])} frames and {len(total['parts'])} parts")
    print(f"Outside the truth: {len(stray)} sightings, {_percent(stray):.1f}% unknown")
    unlearned = [flag for scene in scenes("subjects") for flag in _unknown(scene, runs, model)]
    print(f"The subjects clips, none of them learned: {_percent(unlearned):.1f}% unknown\n")


def _unknown(scene: Scene, runs: Runs, model: Model) -> Iterator[bool]:
    """For each frame of the second half, whether its main object is called unknown."""
    length, namer = len(list(scene.folder.glob("masks/*.png"))), Namer(model)
    for frame in runs.of_input(scene.name, scene.video, length // 2, length - 1).frames():
        objects = namer.name(frame).objects
        true_ids = frame.labels[read_truth(scene.folder, frame.index) > 0]
        covered = [np.count_nonzero(true_ids == obj.id) for obj in objects]
        if any(covered):
            yield objects[np.argmax(covered)].name == UNKNOWN


def _tally(clip: Clip, run: vseg.Run, model: Model, ignorant: Model) -> dict[str, list[bool]]:
    """A frame's main object covers most of the truth. `ignorant` has not learned this clip."""
    tally: dict[str, list[bool]] = {key: [] for key in TALLIES}
    namer, guesser = Namer(model), Namer(ignorant)
    for frame in run.frames():
        named, guessed = namer.name(frame).objects, guesser.name(frame).objects
        true_ids = frame.labels[clip.truths[frame.index] > 0]
        covered = [np.count_nonzero(true_ids == obj.id) for obj in named]
        for obj, area in zip(named, covered, strict=True):
            if area > REAL_SHARE * obj.area:
                tally["parts"].append(obj.name == clip.name)
            else:
                tally["stray"].append(obj.name == UNKNOWN)
        if any(covered):
            main = int(np.argmax(covered))
            tally["main"].append(named[main].name == clip.name)
            tally["unlearned"].append(guessed[main].name == UNKNOWN)
    return tally


def _percent(flags: Sequence[bool]) -> float:
    return 100 * fmean(flags or [False])


def absent(runs: Runs) -> None:
    """Search the last seven clips for the objects of the first seven."""
    clips = davis(DAVIS_14)
    half = len(clips) // 2
    model = vseg.learn([runs.of(clip, 0, len(clip.frames) - 1) for clip in clips[:half]])
    start = time.process_time()
    found = {c.name: [bool(f.objects) for f in vseg.find(model, c.folder)] for c in clips[half:]}
    seconds = time.process_time() - start
    found["**All**"] = everything = [flag for flags in found.values() for flag in flags]
    rows = ([name, len(flags), sum(flags), _percent(flags)] for name, flags in found.items())
    print_table(["Clip", "Frames", "With an object", "%"], rows)
    print(f"{len(model.names)} classes, {1000 * seconds / len(everything):.0f} ms of CPU a frame\n")


def main() -> None:
    parts = {part.__name__: part for part in (stills, names, absent)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), help="default: all")
    parser.add_argument("--runs", type=Path, help="keep the runs here, and reuse those in it")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or parts:
            parts[name](Runs(arguments.runs or Path(scratch)))


if __name__ == "__main__":
    main()

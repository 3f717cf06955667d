"""What `refine="sam2"` gives and costs. For the real scenes, see `bench.scenes`.

python -m bench.refine davis     J of `segment` on the 12 DAVIS clips
python -m bench.refine peer      Time and J against the model at 1024 pixels on every frame
python -m bench.refine memory    Peak memory by the clip's length, each in a new process
"""

import argparse
import multiprocessing
import resource
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean

import cv2
import numpy as np

import vseg
from bench import datasets
from bench.memory import CLIP, SMALL, looped
from bench.report import print_table
from vseg.arrays import Mask, Pixels
from vseg.evaluation import davis2016, jaccard
from vseg.refinement.weights import weights_folder

PEER_CLIPS = ("car-roundabout", "dog", "parkour")
PEER_SIDE = 1024


def davis(threads: int) -> None:
    rows = []
    for clip in datasets.davis():
        frames = vseg.segment(clip.frames, refine="sam2", threads=threads)
        rows.append([clip.name, 100 * davis2016((f.labels for f in frames), clip.truths).j])
    print_table(["Clip", "J"], rows, mean=True)


def peer(images: Sequence[Pixels], key: Mask, threads: int) -> Iterator[Mask]:
    """transformers' own video session, as it comes: whole frames, float32, seven memories."""
    import torch
    from transformers import Sam2VideoInferenceSession

    from vseg.refinement.sam2 import DEVIATION, MEAN, load_model

    torch.set_num_threads(threads)
    square = PEER_SIDE, PEER_SIDE
    model, session = (
        load_model(weights_folder(None), PEER_SIDE),
        Sam2VideoInferenceSession(dtype=torch.float32),
    )
    mask = torch.tensor(cv2.resize(key.astype(np.float32), square) > 0.5).float()
    session.add_mask_inputs(session.obj_id_to_idx(1), 0, mask[None, None])
    session.obj_with_new_inputs = [1]
    for image in images:
        pixels = torch.tensor((cv2.resize(image, square) - MEAN) / DEVIATION).float()
        log_odds = model(session, frame=pixels.permute(2, 0, 1)).pred_masks[0, 0].numpy()
        yield cv2.resize(log_odds, key.shape[::-1]) > 0


def against_peer(length: int, threads: int) -> None:
    import vseg.refinement.sam2  # Importing is in no one's time; loading is in everyone's.

    rows = []
    for clip in datasets.davis(PEER_CLIPS):
        images, truths = list(clip.frames[:length]), [each > 0 for each in clip.truths[:length]]
        options = {"refine": "sam2", "device": "cpu", "threads": threads}
        row: list[object] = [clip.name]
        row += _measured(peer(images, truths[0], threads), truths)
        row += _measured(_masks(vseg.propagate, images, {0: truths[0]}, **options), truths)
        row += _measured(_masks(vseg.segment, images, **options), truths)
        rows.append(row)
    names = [f"{who} {what}" for who in ("Peer", "`propagate`", "`segment`") for what in "Js"]
    print_table(["Clip; s is CPU time a frame", *names], rows, digits=2, mean=True)


def _masks(
    command: Callable[..., Iterable[vseg.Frame]], *arguments: object, **options: object
) -> Iterator[Mask]:
    yield from (frame.labels > 0 for frame in command(*arguments, **options))


def _measured(masks: Iterable[Mask], truths: Sequence[Mask]) -> tuple[float, float]:
    start = time.process_time()
    found = list(masks)
    seconds = time.process_time() - start
    return 100 * fmean(map(jaccard, found[1:], truths[1:])), seconds / len(found)


def peak_megabytes(command: str, length: int, threads: int) -> int:
    (clip,) = datasets.davis([CLIP])
    keys = [{0: clip.truths[0]}] if command == "propagate" else []
    run = getattr(vseg, command)
    deque(run(looped(clip, SMALL, length), *keys, refine="sam2", threads=threads), maxlen=0)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)  # From KiB.


def memory(commands: Sequence[str], threads: int) -> None:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = [
            [command, *(pool.apply(peak_megabytes, (command, n, threads)) for n in (100, 1000))]
            for command in commands
        ]
    print_table(["MB at 480p", "100 frames", "1,000 frames"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=("davis", "peer", "memory"))
    parser.add_argument("--frames", type=int, default=17, help="Of each clip, for the peer.")
    parser.add_argument("--commands", nargs="+", default=["propagate", "segment"])
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    if given.measure == "davis":
        davis(given.threads)
    elif given.measure == "peer":
        against_peer(given.frames, given.threads)
    else:
        memory(given.commands, given.threads)

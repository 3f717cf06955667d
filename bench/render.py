"""What `remove` leaves and what `blur` covers: python -m bench.render [TABLE ...]"""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

import vseg
from bench import datasets
from bench.report import print_table
from bench.runs import Runs, run_tables, segment_whole
from vseg.arrays import Mask, Pixels
from vseg.exporting.selection import Selection
from vseg.io import open_source, read_mask
from vseg.rendering.covers import Reach, combined
from vseg.rendering.hiding import covers_to_hide
from vseg.rendering.obscuring import MARGIN_SHARE

PASTED = (
    ("cows", "dog", 530),
    ("goat", "parkour", 0),
    ("car-roundabout", "bear", 530),
    ("blackswan", "goat", 0),
    ("bear", "soapbox", 530),
    ("dog", "bmx-trees", 534),
)
"""The guest, the host, and the left edge of a strip that the host's own object stays out of."""
STRIP_WIDTH, PASTED_LENGTH, GUEST_SCALE = 320, 40, 0.35
MOSTLY = 0.9  # A frame with a smaller share of its true pixels covered is exposed.


def remove(runs: Runs) -> None:
    (highway,) = datasets.cdnet(["highway"])
    run = runs.get("highway", segment_whole, highway.folder)
    video = vseg.render(run, "remove", runs.folder / "highway.mp4", overwrite=True).path
    empty = [_empty_road(highway)] * len(run)
    rows = [["highway", *_errors(highway, video, empty, (t == 1 for t in highway.truths))]]

    for guest, host, left in PASTED:
        clip, empty = pasted_on_pan(guest, host, left)
        run = runs.get(clip.name, segment_whole, clip.frames)
        video = runs.folder / f"{clip.name}.mp4"
        vseg.render(run, "remove", video, input=clip.frames, overwrite=True)
        rows.append([clip.name, *_errors(clip, video, empty, (t > 0 for t in clip.truths))])
    print_table(["Grey levels off the empty scene", "Before", "After", "% left"], rows)


def blur(runs: Runs) -> None:
    rows = []
    for clip in sorted((datasets.data_folder() / "scenes/subjects").iterdir()):
        masks = sorted((clip / "masks").glob("*.png"))
        run = runs.get(clip.name, vseg.propagate, clip / "video.mp4", {0: masks[0]})
        counts, doubts = [], []
        found = covers_to_hide(
            Selection(run, None, False, 0, None, iter), Reach(None, None, MARGIN_SHARE)
        )
        for frame, own, truth in zip(run, found, map(read_mask, masks), strict=True):
            true, opaque = truth == 1, combined(own, truth.shape) >= 1
            counts.append(
                [each.sum() for each in (true, true & (frame.labels > 0), true & opaque, opaque)]
            )
            doubts.append(any(cover.in_doubt for cover in own))
        true, masked, covered, area = np.transpose(counts)
        exposed = covered < MOSTLY * true
        shares = (100 * each.sum() / true.sum() for each in (masked, covered))
        frames = (int(np.sum(each)) for each in (exposed, exposed & doubts, doubts))
        rows.append([clip.name, *shares, area.sum() / true.sum(), *frames])
    header = ["% in the mask", "% covered", "Area, times", "Exposed", "of them warned", "Warned"]
    print_table(["From a mask", *header], rows, mean=True)


def pasted_on_pan(guest: str, host: str, left: int) -> tuple[datasets.Clip, list[Pixels]]:
    """A DAVIS object that travels down a strip of another clip, and the strip without it."""
    guest_clip, host_clip = datasets.davis([guest, host])
    empty = [image[:, left : left + STRIP_WIDTH] for image in host_clip.frames[:PASTED_LENGTH]]
    frames, truths = [], []
    for index, ground in enumerate(empty):
        truth = guest_clip.truths[index].astype(np.float32)
        shift = (130 + 1.5 * index, 90 + 7.5 * index) - GUEST_SCALE * np.argwhere(truth).mean(0)[
            ::-1
        ]
        placing, size = np.column_stack([GUEST_SCALE * np.eye(2), shift]), ground.shape[1::-1]
        inside = cv2.warpAffine(truth, placing, size) > 0.5
        sprite = cv2.warpAffine(cv2.blur(guest_clip.frames[index], (3, 3)), placing, size)
        frames.append(np.where(inside[..., None], sprite, ground))
        truths.append(inside.astype(np.int32))
    return datasets.Clip(f"{guest} over {host}", frames, truths), empty


def _empty_road(clip: datasets.Clip) -> Pixels:
    """The median of what the truth calls background."""
    pairs = zip(clip.frames[::10], clip.truths[::10], strict=True)
    clear = [np.where(truth[..., None] == 0, image, np.nan) for image, truth in pairs]
    return np.nan_to_num(np.nanmedian(clear, axis=0))


def _errors(
    clip: datasets.Clip, video: Path, empty: Iterable[Pixels], where: Iterable[Mask]
) -> tuple[float, float, float]:
    """The mean absolute error on the objects' true pixels, in the input and in the written file."""
    sums = np.zeros(3)
    for image, frame, ground, mask in zip(
        clip.frames, open_source(video), empty, where, strict=False
    ):
        true = ground[mask].astype(float)
        sums += np.abs(image[mask] - true).sum(), np.abs(frame.image[mask] - true).sum(), true.size
    return sums[0] / sums[2], sums[1] / sums[2], 100 * sums[1] / sums[0]


if __name__ == "__main__":
    run_tables(__doc__, {"remove": remove, "blur": blur})

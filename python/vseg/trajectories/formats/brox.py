"""The text format of Brox and Malik (ECCV 2010), which the FBMS tools read.

The numbers of frames and of tracks; then for each track `label length` and its `x y frame`.
The format knows a track only by its place. Other ids follow in a comment after the last track,
where a reader that goes by the counts never looks.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from vseg.errors import VsegError
from vseg.trajectories import checks
from vseg.trajectories.table import Indices, TrackTable, from_runs

IDS_MARK = "# ids"


def write(tracks: TrackTable, path: Path) -> None:
    labels = np.zeros(len(tracks), int) if tracks.labels is None else tracks.labels
    observations = zip(tracks.points, tracks.frames, strict=True)
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write(f"{tracks.n_frames}\n{len(tracks)}\n")
        for label, length in zip(labels, tracks.lengths, strict=True):
            file.write(f"{label} {length}\n")
            for _ in range(length):
                (x, y), frame = next(observations)
                file.write(f"{x!s} {y!s} {frame}\n")
        if not np.array_equal(tracks.ids, np.arange(len(tracks))):
            print(IDS_MARK, *tracks.ids, file=file)


def read(path: Path) -> TrackTable:
    body, mark, listed = path.read_text(encoding="utf-8-sig").partition(IDS_MARK)
    tracks = _parse(body.split())
    return replace(tracks, ids=_parse_ids(listed.split(), len(tracks))) if mark else tracks


def _parse_ids(words: list[str], count: int) -> Indices:
    try:
        ids = np.array(words, np.int64)
    except (ValueError, OverflowError) as error:
        raise VsegError(f"the ids in the last line must be whole numbers: {error}") from error
    if not len(ids) == len(np.unique(ids)) == count:
        raise VsegError(f"the last line must give each of the {count} tracks an id of its own")
    return ids


def _parse(words: list[str]) -> TrackTable:
    try:
        numbers = np.array(words, np.float64)
    except ValueError as error:
        raise VsegError(f"not a Brox track file: {error}") from error

    def count_at(index: int) -> int:
        if index >= len(numbers):
            raise VsegError("the file ends before its last track")
        if not (numbers[index] >= 0 and numbers[index].is_integer()):
            raise VsegError(f"number {index + 1} of the file must be a count, not {words[index]}")
        return int(numbers[index])

    n_frames, heads, end = count_at(0), [], 2
    for _ in range(count_at(1)):
        heads.append(end)
        end += 2 + 3 * count_at(end + 1)
    if end > len(numbers):
        raise VsegError("the file ends within its last track")
    if end < len(numbers):
        raise VsegError(f"the file goes on after the {len(heads)} tracks that it announces")
    starts = np.array(heads, int)
    triples = np.delete(numbers, np.r_[0, 1, starts, starts + 1]).reshape(-1, 3)
    lengths = checks.whole(numbers[starts + 1], "lengths")
    return from_runs(lengths, triples[:, 2], triples[:, :2], n_frames).with_labels(numbers[starts])

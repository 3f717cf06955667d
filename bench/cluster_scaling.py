"""How the time and the memory of `vseg.cluster` grow with the number of tracks. Needs Linux."""

import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import get_args

import vseg
from bench.report import print_table
from bench.trajectories import rigid_bodies
from vseg.evaluation import score_labels
from vseg.trajectories.clustering.methods import Method

SIZES = (100, 1_000, 10_000, 100_000)
BODIES, FRAMES, ROUNDS = 4, 30, 5


def measure(method: str, size: int) -> tuple[float, float, float]:
    """Milliseconds, the process's peak memory in MB, and accuracy."""
    scene = rigid_bodies(0, count=BODIES, size=size // BODIES, frames=FRAMES)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak of making the scene.
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        labels = vseg.cluster(scene.points, method=method).labels
        times.append(time.perf_counter() - start)
    kilobytes = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return 1000 * min(times), kilobytes / 1000, 100 * score_labels(labels, scene.truth).accuracy


def main() -> None:
    rows = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for method in get_args(Method):
            results = [pool.submit(measure, method, size).result() for size in SIZES]
            growth = [(None, None), *((b[0] / a[0], b[1] / a[1]) for a, b in pairwise(results))]
            for size, (ms, mb, accuracy), (slower, larger) in zip(
                SIZES, results, growth, strict=True
            ):
                rows.append([f"{method}, {size:,} tracks", ms, slower, mb, larger, accuracy])
    print_table(["Case", "ms", "Growth", "Peak MB", "Growth", "Accuracy"], rows)


if __name__ == "__main__":
    main()

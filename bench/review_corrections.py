"""id_J as a simulated user corrects `propagate`: python -m bench.review_corrections [GROUP]

Five times for each clip, the user goes to the first of `Editor.doubts` and gives that object its
true mask there. Where vseg refuses, as most of it is another object's, the user tries the next.
"""

import argparse
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import vseg
from bench.report import print_table
from bench.scene_scores import read_truth
from bench.scenes import Scene, scenes

CORRECTIONS = 5


def corrected_scores(scene: Scene, *, take: bool, threads: int | None) -> list[float]:
    """Before the corrections, and after them."""
    with TemporaryDirectory() as folder:
        run = vseg.save(scene.run(prompt="mask", threads=threads), Path(folder, "run"))
        before = scene.score(run, prompted=True)["id_J"]
        with vseg.edit(run, threads=threads) as editor:
            for _ in range(CORRECTIONS):
                for id, frame in editor.doubts():
                    with suppress(vseg.VsegError):
                        editor.correct(id, frame, read_truth(scene.folder, frame) == id, take=take)
                        break
            editor.close(redraw=False)
        return [before, scene.score(run, prompted=True)["id_J"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", default="instances")
    parser.add_argument("--take", action="store_true", help="Let an edit take others' pixels.")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    rows = [
        [scene.name, *corrected_scores(scene, take=given.take, threads=given.threads)]
        for scene in scenes(given.group)
    ]
    print_table(["id_J", "Before", "After"], rows, mean=True)


if __name__ == "__main__":
    main()

"""Saved runs for the benchmarks of what is made from a run."""

import argparse
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import vseg
from bench.scenes import SEGMENT_COMMAND_DEFAULTS


class Runs:
    """A folder of runs, each made when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(
        self, name: str, make: Callable[..., Iterable[vseg.Frame]], *inputs: object
    ) -> vseg.Run:
        path = self.folder / name
        return vseg.open_run(path) if path.exists() else vseg.save(make(*inputs), path)


def segment_whole(input: object, **options: object) -> Iterable[vseg.Frame]:
    """As the command `vseg segment` does."""
    return vseg.segment(input, **SEGMENT_COMMAND_DEFAULTS, **options)


def run_tables(description: str, tables: Mapping[str, Callable[[Runs], None]]) -> None:
    """The command line of a benchmark whose tables need runs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", help=f"Any of {', '.join(tables)}. Default: all.")
    parser.add_argument("--keep", type=Path, help="Keep runs and videos here, and reuse the runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.tables or tables:
            tables[name](Runs(arguments.keep or Path(scratch)))

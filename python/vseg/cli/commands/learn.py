"""`vseg learn`."""

import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vseg.cli import options
from vseg.errors import VsegError

if TYPE_CHECKING:
    from vseg.runs import Run


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Folders that segment or propagate wrote."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ],
    name: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[RUN:]ID=NAME",
            help="Name one object, or with RUN=NAME all of a run's. "
            "Objects with one name form one class.",
        ),
    ] = None,
    only_named: Annotated[
        bool, typer.Option("--only-named", help="Leave out the objects that have no name.")
    ] = False,
    input: Annotated[
        list[str] | None,
        typer.Option(metavar="[RUN=]PATH", help="A run's video or frame folder, if it has moved."),
    ] = None,
    overwrite: options.Overwrite = False,
    threads: options.Threads = None,
) -> None:
    """Learn what the objects of some runs look like, for find and segment --names."""
    from vseg.cli.progress import showing_progress
    from vseg.recognition import learn
    from vseg.recognition.model_file import check_destination
    from vseg.runs import open_run

    check_destination(output, overwrite=overwrite)
    opened = [open_run(run) for run in runs]
    with warnings.catch_warnings(record=True) as notes, showing_progress():
        model = learn(
            opened,
            names=_parse_names(name or [], opened),
            only_named=only_named,
            inputs=_parse_inputs(input or [], opened),
            threads=threads,
        )
    model.save(output, overwrite=overwrite)
    for note in notes:
        print("warning:", note.message, file=sys.stderr)
    for id, title in enumerate(model.names, 1):
        print(f"{id:3}  {title}")
    print(f"Wrote the model to {output}")


def _parse_names(texts: list[str], runs: "list[Run]") -> list[dict[int, str]]:
    """An object's own name wins over its run's."""
    whole: dict[int, str] = {}
    single: list[dict[int, str]] = [{} for _ in runs]
    for text in texts:
        target, equals, name = text.partition("=")
        if not equals:
            raise VsegError(f"--name {text}: say what it names, as in 1={text} or RUN={text}")
        folder, _, id = target.rpartition(":")
        lone_id = target.isdecimal() and len(runs) == 1
        if not lone_id and (number := _position(target, runs)) is not None:
            whole[number] = name
        elif id.isdecimal() and (number := 0 if lone_id else _position(folder, runs)) is not None:
            single[number][int(id)] = name
        else:
            raise VsegError(f"--name {text}: write RUN:ID=NAME or RUN=NAME, with one of the runs")
    for number, name in whole.items():
        everything = {obj.id: name for frame in runs[number] for obj in frame.objects}
        single[number] = everything | single[number]
    return single


def _parse_inputs(texts: list[str], runs: "list[Run]") -> list[str | None]:
    inputs: list[str | None] = [None] * len(runs)
    for text in texts:
        folder, equals, path = text.partition("=")
        if equals and (number := _position(folder, runs)) is not None:
            inputs[number] = path
        elif len(runs) == 1:
            inputs[0] = text
        else:
            raise VsegError(f"--input {text}: with several runs, write RUN=PATH with one of them")
    return inputs


def _position(folder: str, runs: "list[Run]") -> int | None:
    """Of the run with this path, or of the only one whose folder has this name."""
    paths = [run.path.resolve() for run in runs]
    if folder and Path(folder).resolve() in paths:
        return paths.index(Path(folder).resolve())
    names = [path.name for path in paths]
    return names.index(folder) if names.count(folder) == 1 else None

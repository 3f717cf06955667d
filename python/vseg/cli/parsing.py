"""Options whose text holds lists: ids, lines, zones and ground points."""

from pathlib import Path
from typing import Annotated

import typer

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A folder that vseg wrote.")]
Ids = Annotated[
    list[str] | None, typer.Option("--ids", metavar="1,2", help="Only these objects. Default: all.")
]
Zones = Annotated[
    list[str] | None,
    typer.Option(
        "--zone",
        metavar="[NAME=]X1,Y1,X2,Y2[,...]",
        help="A polygon, a rectangle by two opposite corners, or a circle as X,Y,RADIUS, "
        "in pixels. May be repeated.",
    ),
]


def parse_ids(lists: list[str] | None) -> list[int] | None:
    try:
        return [int(id) for text in lists for id in text.split(",")] if lists else None
    except ValueError:
        raise typer.BadParameter("give whole numbers, such as 1,3", param_hint="--ids") from None


def parse_shapes(texts: list[str] | None, option: str) -> dict[str, list[float]]:
    """The numbers of each `NAME=1,2,3,4`. One without a name is called by its position."""
    shapes: dict[str, list[float]] = {}
    for position, text in enumerate(texts or (), 1):
        name, _, numbers = text.rpartition("=")
        name = name or str(position)
        if name in shapes:
            raise typer.BadParameter(f"the name {name!r} is given twice", param_hint=option)
        try:
            shapes[name] = [float(number) for number in numbers.split(",")]
        except ValueError:
            message = f"{text!r} is not of the form NAME=X1,Y1,X2,Y2"
            raise typer.BadParameter(message, param_hint=option) from None
    return shapes


def parse_ground(texts: list[str] | None) -> list[list[float]] | None:
    """The four numbers of each `X,Y=U,V`."""
    points = []
    for text in texts or ():
        try:
            (x, y), (u, v) = (map(float, side.split(",")) for side in text.split("="))
        except ValueError:
            message = f"{text!r} is not of the form X,Y=U,V"
            raise typer.BadParameter(message, param_hint="--ground") from None
        points.append([x, y, u, v])
    return points or None

"""The options of the commands that can use a network."""

from typing import Annotated

import typer

Detect = Annotated[
    str | None,
    typer.Option(
        metavar="CLASSES",
        help="A pretrained detector finds and names these, moving or not: 'person,car', or 'all'. "
        "'moving' also keeps unnamed movers. It needs the detect extra.",
    ),
]
Detector = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A detector's name on the Hugging Face hub, or its folder. "
        "Default: facebook/detr-resnet-50, which is downloaded on first use.",
    ),
]
Refine = Annotated[
    str | None,
    typer.Option(
        metavar="sam2",
        help="Better masks from a pretrained network, which is downloaded on first use. "
        "It needs the sam extra.",
    ),
]
Weights = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="With --refine: tiny (the default), small, base-plus, large, a name on the "
        "Hugging Face hub, or a folder.",
    ),
]
Device = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Where networks run: cpu, cuda or mps. Default: a GPU if torch sees one.",
    ),
]

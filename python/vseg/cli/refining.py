"""The options of the commands that can use the network."""

from typing import Annotated

import typer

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
        metavar="NAME", help="With --refine: cpu, cuda or mps. Default: a GPU if torch sees one."
    ),
]

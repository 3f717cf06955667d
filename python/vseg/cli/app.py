"""Assemble the commands, and turn failures into one line and an exit status."""

import io
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

import vseg
from vseg.cli import commands
from vseg.errors import VsegError


def _show_version(requested: bool) -> None:
    if requested:
        print(f"vseg {vseg.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find the moving objects in a video and cut them out, on a CPU, with no training."""


def build_app() -> typer.Typer:
    """The Typer application, with one command for each module of `vseg.cli.commands`."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main(args: Sequence[str] | None = None) -> None:
    """Run the command line and exit: 1 after a failure, 2 after bad usage, 130 after Ctrl-C."""
    # What Pillow warns about in a file is either harmless or followed by our own error.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file's name may not fit the encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(args, prog_name="vseg")
    except (VsegError, OSError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory")


def _fail(message: str) -> NoReturn:
    print("error:", " ".join(message.splitlines()), file=sys.stderr)
    sys.exit(1)

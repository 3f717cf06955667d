"""Assemble the commands, and turn failures into one line and an exit status."""

import io
import logging
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from typing import Annotated, NoReturn

import typer

import vseg
from vseg.addresses import without_login
from vseg.cli import commands
from vseg.errors import VsegError
from vseg.signals import terminations_as_interrupts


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
    """Run the command line and exit: 1 after a failure, 2 after bad usage, 128 + n on signal n."""
    # What decoders warn about in a file is either harmless or followed by our own error.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    logging.getLogger("tifffile").disabled = True
    os.environ.setdefault("OPENCV_LOG_LEVEL", "FATAL")
    # The process is vseg's own, and `--threads` counts its threads. OpenCV reads this on import.
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file's name may not fit the encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        words = list(sys.argv[1:] if args is None else args)
        shown = [without_login(word) if "://" in word else word for word in words]
        _check_none_empty(shown)
        with terminations_as_interrupts():
            typed = dict(zip(shown, words, strict=True))
            # Click expands wildcards on Windows only in the arguments that it reads itself.
            build_app()(args if shown == words else shown, prog_name="vseg", obj=typed)
    except (VsegError, OSError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("out of memory")


def _check_none_empty(args: Sequence[str]) -> None:
    """An unset shell variable gives an empty word, which as a path means the current folder."""
    for before, word in pairwise(["vseg", *args]):
        if not word:
            raise VsegError(f"the argument after {before} is empty")
        if re.fullmatch(r"--[\w-]+=", word):
            raise VsegError(f"the value of {word[:-1]} is empty")


def _fail(message: str) -> NoReturn:
    print("error:", " ".join(message.splitlines()), file=sys.stderr)
    sys.exit(1)

"""The `vseg` command line."""

from vseg.cli.app import main

__all__ = ["main"]

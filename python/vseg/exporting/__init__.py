"""Write a run in the formats that other tools read."""

from vseg.exporting.formats import FORMATS, export

__all__ = ["FORMATS", "export"]

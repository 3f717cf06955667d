"""Write a run in the formats that other tools read."""

from vseg.exporting.formats import FORMATS, Format, export

__all__ = ["FORMATS", "Format", "export"]

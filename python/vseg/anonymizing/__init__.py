"""A video in which nobody can be recognised."""

from vseg.anonymizing.video import Anonymized, anonymize

__all__ = ["Anonymized", "anonymize"]

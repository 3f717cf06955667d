"""Trackers: from frames or flow fields to a table of tracks."""

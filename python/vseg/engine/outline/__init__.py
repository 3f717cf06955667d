"""Cutting one object out by its own looks and motion."""

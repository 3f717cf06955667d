"""Deciding with the whole shot in view: link what was seen clearly, then follow it backward."""

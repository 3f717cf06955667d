"""The forward pass of `segment`: objects start where something new moves, or is detected."""

"""Point trajectories: making, reading and writing them, and grouping them by their motion."""

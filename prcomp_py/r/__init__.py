"""The user's own R, run beside us."""

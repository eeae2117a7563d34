"""The prcomp command."""

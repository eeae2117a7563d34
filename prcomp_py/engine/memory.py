"""Refuse at once a job that cannot fit in memory."""

import os
from functools import cache

_BYTES_PER_CELL = 8


@cache
def installed_bytes() -> float:
    """The machine's memory; unlimited where the system doesn't tell."""
    if not hasattr(os, "sysconf"):
        return float("inf")
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def require_memory(cells: int, job: str, remedy: str) -> None:
    """Raise unless that many numbers fit in this machine's memory."""
    needed = cells * _BYTES_PER_CELL
    if needed > installed_bytes():
        raise ValueError(
            f"{job} would need about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{installed_bytes() / 1e9:,.1f} GB: {remedy}"
        )

"""A progress bar for long jobs, shown only to a person who is watching."""

import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from typing import Any, TypeVar, cast

Step = TypeVar("Step")

QUIET_SECONDS = 2.0


def is_watched() -> bool:
    """Whether standard error goes to a terminal or a notebook."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (sys.stderr is not None and sys.stderr.isatty())


def with_progress(steps: Iterable[Step], total: int, title: str) -> Iterable[Step]:
    """The same steps, with a bar once they have taken a while."""
    if not is_watched():
        return steps
    from tqdm import tqdm

    bar = tqdm(steps, total=total, desc=title, delay=QUIET_SECONDS, leave=False)
    return cast("Iterable[Step]", bar)


def compute_with_progress(tasks: list[Any]) -> list[Any]:
    """The values of Dask's delayed tasks, with a bar once they have taken a while."""
    import dask
    from dask.diagnostics import ProgressBar

    if not is_watched():
        return list(dask.compute(*tasks))
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    if not hasattr(client, "futures_of"):
        with ProgressBar(minimum=QUIET_SECONDS, out=sys.stderr):
            return list(dask.compute(*tasks))

    import distributed

    running = dask.persist(*tasks)
    try:
        distributed.wait(running, timeout=QUIET_SECONDS)
    except TimeoutError:
        with redirect_stdout(sys.stderr):
            distributed.progress(running, notebook=False)
    return list(dask.compute(*running))

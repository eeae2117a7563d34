"""How the engine uses the machine's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_is_scheduled = ContextVar("is_scheduled", default=False)


class _Turns:
    """The BLAS thread count is global and changes rounding, so large jobs take turns."""

    lock = threading.RLock()

    @classmethod
    def reset(cls) -> None:
        cls.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Turns.reset)


@cache
def _blas_libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def blas_threads(*, single: bool) -> Iterator[int]:
    """Take a turn at BLAS, held to one thread if ``single``; yields how many the user allows."""
    with _Turns.lock:
        counts = [(library, library.get_num_threads()) for library in _blas_libraries()]
        try:
            for library, _ in counts if single else ():
                library.set_num_threads(1)
            yield min((count for _, count in counts), default=1)
        finally:
            for library, count in counts if single else ():
                library.set_num_threads(count)


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Start no threads, and take no turns: a scheduler is already sharing out the cores."""
    token = _is_scheduled.set(True)
    try:
        yield
    finally:
        _is_scheduled.reset(token)


def in_parallel(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """The tasks' results in order, from one thread for each core that BLAS may use."""
    if _is_scheduled.get():
        yield from map(work, tasks)
        return
    with blas_threads(single=True) as allowed:
        if min(allowed, len(tasks)) < 2:
            yield from map(work, tasks)
            return
        with ThreadPoolExecutor(allowed) as pool:
            yield from pool.map(work, tasks)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Run one long LAPACK call beside this thread, which stays free to hear Ctrl-C."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result()

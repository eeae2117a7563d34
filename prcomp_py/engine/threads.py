"""How the engine uses the machine's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

#: Below this many components, BLAS's own threads cost more than they give.
_THREADED_SIZE = 400

#: How many threads this job may start, once it has its turn.
_allowed: ContextVar[int | None] = ContextVar("allowed", default=None)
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
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _blas_threads() -> int:
    return min((library.get_num_threads() for library in _blas().lib_controllers), default=1)


def _limit_new_thread(count: int) -> None:
    """MKL and OpenMP keep a count for each thread, which a new one doesn't inherit."""
    for library in _blas().lib_controllers:
        if library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp":
            library.set_num_threads(count)


@contextmanager
def turn_at_blas(size: int = 0) -> Iterator[int]:
    """Wait for BLAS, and hold it to one thread unless matrices of ``size`` gain from more.

    Yields the number of threads that the user allows.
    """
    with _Turns.lock:
        present = _blas_threads()
        allowed = _allowed.get() or present
        token = _allowed.set(allowed)
        try:
            with (
                _blas().limit(limits=1) if present > 1 and size < _THREADED_SIZE else nullcontext()
            ):
                yield allowed
        finally:
            _allowed.reset(token)


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Start no threads, and take no turns: a scheduler is already sharing out the cores."""
    token = _is_scheduled.set(True)
    try:
        yield
    finally:
        _is_scheduled.reset(token)


@contextmanager
def in_parallel(
    work: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[Iterator[Result]]:
    """The tasks' results in order, from one thread for each core that BLAS may use."""
    if _is_scheduled.get():
        yield map(work, tasks)
        return
    with turn_at_blas() as allowed:
        if min(allowed, len(tasks)) < 2:
            yield map(work, tasks)
            return
        pool = ThreadPoolExecutor(allowed, initializer=_limit_new_thread, initargs=(1,))
        try:
            yield pool.map(work, tasks)
        finally:
            pool.shutdown(cancel_futures=True)


def interruptibly(work: Callable[[], Result]) -> Result:
    """Run one long LAPACK call beside this thread, which stays free to hear Ctrl-C."""
    outcome: Future[Result] = Future()

    def run(threads: int) -> None:
        try:
            _limit_new_thread(threads)
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, args=(_blas_threads(),), daemon=True).start()
    return outcome.result()

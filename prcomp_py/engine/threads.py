"""How the engine uses the machine's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

#: Below this many components, BLAS's own threads cost more than they give.
_THREADED_SIZE = 400

#: How many threads this job may start, once it has its turn.
_allowed: ContextVar[int | None] = ContextVar("allowed", default=None)
_is_scheduled = ContextVar("is_scheduled", default=False)


class _Shared:
    """What the whole process shares, and a forked one needs anew."""

    #: The BLAS thread count is global and changes rounding, so large jobs take turns.
    turn: threading.RLock
    #: Kept between jobs, because starting a thread costs as much as a mid-sized pass.
    helpers: ThreadPoolExecutor

    @classmethod
    def reset(cls) -> None:
        cls.turn = threading.RLock()
        cls.helpers = ThreadPoolExecutor(os.cpu_count(), "prcomp")


_Shared.reset()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Shared.reset)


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
    with _Shared.turn:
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
    with nullcontext(1) if _is_scheduled.get() else turn_at_blas() as allowed:
        if min(allowed, len(tasks)) < 2:
            yield map(work, tasks)
            return
        team = _Team(work, tasks)
        try:
            team.start(min(allowed, len(tasks)) - 1)
            yield team.results()
        finally:
            team.stop()


class _Team(Generic[Task, Result]):
    """Threads that claim tasks one by one.

    The caller is one of them. ``Executor.map`` would wake it for each result, to compete with the
    workers for a core, and that costs as much as a small block.
    """

    def __init__(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> None:
        self._work, self._count = work, len(tasks)
        self._unclaimed = deque(enumerate(tasks))
        self._done: dict[int, Result] = {}
        self._errors: list[BaseException] = []
        self._helpers: list[Future[None]] = []

    def start(self, helpers: int) -> None:
        # Once the main thread has ended there are no helpers, and the caller does it all.
        with suppress(RuntimeError):
            for _ in range(helpers):
                self._helpers.append(_Shared.helpers.submit(self._help))

    def stop(self) -> None:
        self._unclaimed.clear()
        wait([helper for helper in self._helpers if not helper.cancel()])

    def results(self) -> Iterator[Result]:
        for at in range(self._count):
            while at not in self._done and self._do_next():
                pass
            if at not in self._done:
                self.stop()
            if self._errors:
                raise self._errors[0]
            yield self._done.pop(at)

    def _do_next(self) -> bool:
        try:
            at, task = self._unclaimed.popleft()
        except IndexError:
            return False
        self._done[at] = self._work(task)
        return True

    def _help(self) -> None:
        try:
            _limit_new_thread(1)
            while self._do_next():
                pass
        except BaseException as error:
            self._errors.append(error)
            self._unclaimed.clear()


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

"""Work on all cores, with results in the order of the input."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.limits import Limits, in_force, put_in_force

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each process holds its own working set, so more of them would cost memory for little gain.
MOST_PROCESSES = 4

_task: Callable[[Any], Any]


def _install(task: Callable[[Any], Any], limits: Limits) -> None:
    global _task
    _task = task
    put_in_force(limits)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's process would otherwise wait for ever for work from a parent that was killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _perform(batch: Sequence[Any]) -> Any:
    return _task(batch)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_batches(task: Callable[[Sequence[Item]], Result], items: Sequence[Item], size: int) -> Iterator[Result]:
    """Call `task` on each batch of `size` items. It is handed to each process once, and must be picklable."""
    with started(task, items, size) as results:
        yield from results


@contextmanager
def started(task: Callable[[Sequence[Item]], Result], items: Sequence[Item], size: int) -> Iterator[Iterator[Result]]:
    """As `in_batches`, for a caller with other work to do first. Leaving early cancels the batches that are left."""
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    processes = min(_cores(), MOST_PROCESSES, len(batches) // 2)
    if processes < 2:
        yield map(task, batches)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, initializer=_install, initargs=(task, in_force()))
    try:
        yield pool.map(_perform, batches)
    except BrokenExecutor:
        raise StageFailure(Failure.PARTIAL_OUTPUT, "A process was killed in the middle of its work.") from None
    finally:
        pool.shutdown(cancel_futures=True)

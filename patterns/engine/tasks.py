"""Running tasks on threads, a bounded slice of work at a time.

Kernels cannot be interrupted, so a task returns after each slice. That one return point gives
progress, Ctrl-C, limits, load balancing and the switch from interpreted to compiled code.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np

from patterns.engine.kernel import Array, Kernel
from patterns.engine.progress import Progress

Result = TypeVar("Result")

# Slice lengths, in steps of a kernel's innermost loop.
LONG_SLICE = 8_000_000
SHORT_SLICE = 300_000
INTERPRETED_SLICE = 20_000


class Task(ABC, Generic[Result]):
    """A piece of work that is done in slices, and that may be able to give half of itself away."""

    @property
    @abstractmethod
    def remaining(self) -> float:
        """A rough share of the whole job that is left to this task; 0 once it has finished."""

    @abstractmethod
    def advance(self, budget: Array) -> Result:
        """Work for about `budget[0]` steps. The runner may lower that number meanwhile."""

    def split(self) -> Self | None:
        """Hand part of the remaining work to a new task, if there is enough to share."""
        return None


def slice_for(kernel: Kernel[Any], budget: Array, least_work: int) -> tuple[Array, int]:
    """The budget that suits a kernel's present speed, and the work to announce to it."""
    work = max(least_work, INTERPRETED_SLICE)
    return budget if kernel.compiles_for(work) else np.array([INTERPRETED_SLICE]), work


@dataclass
class RangeTask(Task[Result]):
    """Work on the numbers from `start` to `end`, such as sequences or items.

    `make_worker` is called once a thread. What it returns takes a start, an end and a budget,
    and gives back the number at which it stopped, and a result.
    """

    make_worker: Callable[[], Callable[[int, int, Array], tuple[int, Result]]]
    start: int
    end: int
    total: int

    @property
    def remaining(self) -> float:
        return (self.end - self.start) / max(1, self.total)

    def advance(self, budget: Array) -> Result:
        self.start, result = self._worker(self.start, self.end, budget)
        return result

    def split(self) -> Self | None:
        if self.end - self.start < 2:
            return None
        other = replace(self, start=(self.start + self.end) // 2)
        self.end = other.start
        return other

    @cached_property
    def _worker(self) -> Callable[[int, int, Array], tuple[int, Result]]:
        return self.make_worker()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    tasks: Iterable[Task[Result]], threads: int, progress: Progress | None = None
) -> Iterator[Result]:
    """Yield the result of every slice of every task, in no particular order."""
    ready = [task for task in tasks if task.remaining]
    running: dict[Future[Result], Task[Result]] = {}
    finished: set[Future[Result]] = set()
    budget = np.array([LONG_SLICE])
    # Even one task gets its own thread, which leaves the main thread free to notice Ctrl-C.
    pool = ThreadPoolExecutor(threads, thread_name_prefix="patterns")
    try:
        while ready or running or finished:
            _share_out(ready, threads - len(running))
            # While a thread is idle, the others come back soon to share with it.
            budget[0] = LONG_SLICE if len(ready) + len(running) >= threads else SHORT_SLICE
            while ready and len(running) < threads:
                task = ready.pop()
                running[pool.submit(task.advance, budget)] = task
            yield from (future.result() for future in finished)
            if progress is not None:
                progress.share_done = 1 - sum(t.remaining for t in (*ready, *running.values()))
                progress.refresh()
            finished = wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done
            for future in finished:
                future.result()
                if (task := running.pop(future)).remaining:
                    ready.append(task)
    finally:
        budget[0] = 0
        pool.shutdown(wait=False, cancel_futures=True)


def _share_out(ready: list[Task[Result]], idle_threads: int) -> None:
    for task in ready:  # the loop also reaches the halves that it appends
        while len(ready) < idle_threads and (half := task.split()) is not None:
            ready.append(half)

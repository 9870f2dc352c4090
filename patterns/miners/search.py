"""Depth-first pattern growth that can be paused and shared between threads.

In place of recursion, the frequent patterns that are still to be extended wait on a stack, and
their projected databases in an arena that grows and shrinks with it. A miner's kernel is a loop:

    while may_continue(search, work):
        prefix = pop(search)
        ...find its frequent extensions, and write their projections from `prefix.free` on...
        push(search, prefix, step, support, start, end)  # for each of them
        seal(search, prefix, end_of_what_was_written)
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from patterns.core.tree import Rows
from patterns.engine.kernel import Array, Kernel, helper
from patterns.engine.tasks import Task, slice_for
from patterns.miners.job import Job

ROWS_A_SLICE = 1 << 16
NO_STEP = -2

# The columns of the stack, and the entries of `Search.state`.
_LENGTH, _STEP, _SUPPORT, _START, _END, _BASE, _FREE, _SHARE = range(8)
_TOP, _ROWS, _ROOM, _EXTENDED, _CANDIDATES = range(5)
_WHOLE_SHARE = 1 << 60


class Prefix(NamedTuple):
    """A frequent pattern, which is `Search.path[:length]`, ready to be extended."""

    length: int
    step: int
    support: int
    in_root: bool  # whether its own projection is in `Search.root`, and not in the arena
    start: int
    end: int
    base: int  # where its parent began to write
    free: int  # where it may begin to write; perhaps over its own projection, once that is read
    row: int  # where it stood on the stack


class Search(NamedTuple):
    min_count: int
    max_length: int
    state: Array
    stack: Array
    path: Array
    root: Array  # the projections of single items, which all threads read
    arena: Array  # deeper projections, which belong to one thread
    found: Rows
    budget: Array


@helper
def may_continue(search: Search, work: int) -> bool:
    """Whether a prefix is waiting, and there are time and room to extend it."""
    top, rows = search.state[_TOP], search.state[_ROWS]
    return bool(
        top > 0
        and 2 * top <= len(search.stack)
        and search.stack[top - 1, _LENGTH] <= len(search.path)
        and rows < len(search.found.steps)
        and (work == 0 or work < search.budget[0])
        and has_room(search, search.state[_ROOM])
    )


@helper
def has_room(search: Search, cells: int) -> bool:
    top = search.state[_TOP]
    return bool((search.stack[top - 2, _FREE] if top > 1 else 0) + cells <= len(search.arena))


@helper
def pop(search: Search) -> Prefix:
    """Take the next pattern off the stack, and report it."""
    stack, found = search.stack, search.found
    row = search.state[_TOP] - 1
    search.state[_TOP] = row
    length, step, support = stack[row, _LENGTH], stack[row, _STEP], stack[row, _SUPPORT]
    if length:
        search.path[length - 1] = step
        slot = search.state[_ROWS]
        found.lengths[slot], found.steps[slot], found.supports[slot] = length, step, support
        search.state[_ROWS] = slot + 1
    free = stack[row - 1, _FREE] if row else 0
    start, end, base = stack[row, _START], stack[row, _END], stack[row, _BASE]
    return Prefix(length, step, support, length <= 1, start, end, base, free, row)


@helper
def push(search: Search, prefix: Prefix, step: int, support: int, start: int, end: int) -> None:
    stack, row = search.stack, search.state[_TOP]
    search.state[_TOP] = row + 1
    if step == prefix.step and row > prefix.row:
        # A repeat goes last, where it overwrites its parent: `aaaa...` then needs no more memory.
        for column in range(_STEP, _END + 1):
            stack[row, column] = stack[prefix.row, column]
        row = prefix.row
    stack[row, _STEP], stack[row, _SUPPORT] = step, support
    stack[row, _START], stack[row, _END] = start, end


@helper
def seal(search: Search, prefix: Prefix, free: int, candidates: int) -> None:
    """Finish extending a prefix: the arena is in use up to `free` while its children wait."""
    stack, top = search.stack, search.state[_TOP]
    search.state[_EXTENDED] += 1
    search.state[_CANDIDATES] += candidates
    if top > prefix.row:
        share = stack[prefix.row, _SHARE] // (top - prefix.row) + 1
        for row in range(prefix.row, top):
            stack[row, _LENGTH], stack[row, _SHARE] = prefix.length + 1, share
            stack[row, _BASE], stack[row, _FREE] = prefix.free, free if prefix.length else 0


class Growth(NamedTuple):
    """A miner's part in a search."""

    kernel: Kernel[None]
    workspace: Callable[[], tuple[Any, ...]]  # makes the kernel's other arguments for one thread
    n_steps: int  # the most children that a pattern can have
    room: int  # the most of the arena that extending one pattern can take
    largest_work: int  # the steps that extending one pattern may take


def depth_first(job: Job, growth: Growth, projection: Array, start: int = 0) -> Iterator[Rows]:
    """Grow all patterns from the empty one, whose projection is `projection[start:]`."""
    stack = np.zeros((1, _SHARE + 1), np.int64)
    stack[0] = 0, NO_STEP, len(job.db), start, len(projection), 0, 0, _WHOLE_SHARE
    state = np.array([1, 0, growth.room, 0, 0])
    task = _SearchTask(job, growth, state, stack, np.empty(0, np.int32), projection, projection[:0])
    for rows, projections, candidates in job.run([task]):
        job.work.update(projections=projections, candidates=candidates)
        yield rows


@dataclass
class _SearchTask(Task[tuple[Rows, int, int]]):
    job: Job
    growth: Growth
    state: Array
    stack: Array
    path: Array
    root: Array
    arena: Array

    @property
    def remaining(self) -> float:
        return float(self._waiting[:, _SHARE].sum() / _WHOLE_SHARE)

    def advance(self, budget: Array) -> tuple[Rows, int, int]:
        length = int(self._waiting[-1, _LENGTH])
        self._make_room(length)
        # Rows must make sense alone, so they start with the steps that lead to the next pattern.
        lead = max(length - 1, 0)
        found = Rows(*(np.empty(lead + ROWS_A_SLICE, kind) for kind in ("i4", "i4", "i8")))
        found.lengths[:lead], found.steps[:lead] = np.arange(1, lead + 1), self.path[:lead]
        found.supports[:lead] = 0
        self.state[[_ROWS, _EXTENDED, _CANDIDATES]] = lead, 0, 0

        budget, work = slice_for(self.growth.kernel, budget, self.growth.largest_work)
        search = Search(
            self.job.min_count,
            self.job.max_length,
            self.state,
            self.stack,
            self.path,
            self.root,
            self.arena,
            found,
            budget if length else np.array([0]),  # stop after the root, to share what it wrote
        )
        self.growth.kernel(search, *self._workspace, work=work)
        if not length:
            self.root, self.arena = self.arena, self.arena[:0].copy()
        rows = Rows(*(column[: self.state[_ROWS]].copy() for column in found))
        return rows, int(self.state[_EXTENDED]), int(self.state[_CANDIDATES])

    def split(self) -> Self | None:
        waiting = self._waiting.copy()
        if len(waiting) < 2:
            return None
        given, kept = waiting[::2].copy(), waiting[1::2]
        arena = self.arena[: given[-1, _FREE]].copy()
        other = replace(
            self, state=self.state.copy(), stack=given, path=self.path.copy(), arena=arena
        )
        self.stack[: len(kept)] = kept
        self.state[_TOP], other.state[_TOP] = len(kept), len(given)
        return other

    @property
    def _waiting(self) -> Array:
        return self.stack[: self.state[_TOP]]

    @cached_property
    def _workspace(self) -> tuple[Any, ...]:
        return self.growth.workspace()

    def _make_room(self, length: int) -> None:
        top, in_use = len(self._waiting), self._waiting[-1, _FREE]
        self.stack = _grown(self.stack, top, 2 * (top + self.growth.n_steps))
        self.path = _grown(self.path, len(self.path), length + 1)
        self.arena = _grown(self.arena, in_use, in_use + self.state[_ROOM])


def _grown(array: Array, in_use: int, needed: int) -> Array:
    """The array, or a longer one. Memory that is never written costs nothing."""
    if len(array) >= needed:
        return array
    longer = np.empty((2 * needed + 16, *array.shape[1:]), array.dtype)
    longer[:in_use] = array[:in_use]
    return longer

"""Depth-first pattern growth that can be paused and shared between threads.

In place of recursion, the frequent patterns that are still to be extended wait on a stack, and
their projected databases in an arena that grows and shrinks with it. A miner's kernel is a loop:

    while may_continue(search, work):
        prefix = pop(search, overwrite)
        if not reserve(search, prefix, cells, children):
            return
        report(search, prefix)
        ...find its frequent extensions, and write their projections from `prefix.free` on...
        push(search, prefix, step, support, start, end)  # for each of them
        seal(search, prefix, end_of_what_was_written, candidates)
"""

from typing import NamedTuple

from patterns.core.pattern import code_of, is_join
from patterns.core.rows import Rows
from patterns.core.taxonomy import Relatives, is_ancestor
from patterns.engine.kernel import Array, helper

# The columns of the stack. `SHARE` is a rough part of the whole search, for showing progress.
LENGTH, STEP, SUPPORT, START, END, BASE, FREE, SHARE = range(8)
# The entries of `Search.state`. The rows found so far spell the path's first `SPELLED` steps.
TOP, ROWS, SPELLED, PROJECTIONS, CANDIDATES, CELLS_WANTED, ROWS_WANTED = range(7)


class Prefix(NamedTuple):
    """A frequent pattern, which is `Search.path[:length]`, ready to be extended."""

    length: int
    step: int
    support: int
    in_root: bool  # whether its own projection is in `Search.root`, and not in the arena
    start: int
    end: int
    base: int  # where its parent began to write
    free: int  # where it may begin to write
    row: int  # where it stood on the stack


class Search(NamedTuple):
    min_count: int
    max_length: int
    ancestors: Relatives
    state: Array
    stack: Array
    path: Array
    root: Array  # the projections of single items, which all threads read
    arena: Array  # deeper projections, which belong to one thread
    found: Rows
    budget: Array


@helper
def may_continue(search: Search, work: int) -> bool:
    """Whether a pattern is waiting, and there are time and room to report it."""
    state = search.state
    while len(search.ancestors.codes) and state[TOP] and _joins_a_relative(search):
        state[TOP] -= 1
    if state[TOP] == 0 or (work and work >= search.budget[0]):
        return False
    length = search.stack[state[TOP] - 1, LENGTH]
    return bool(length <= len(search.path) and state[ROWS] + length <= len(search.found.steps))


@helper
def _joins_a_relative(search: Search) -> bool:
    """Whether the next pattern has an item beside its own ancestor, as all its children would."""
    row = search.state[TOP] - 1
    step, position = search.stack[row, STEP], search.stack[row, LENGTH] - 1
    item = code_of(step)
    while is_join(step):
        position -= 1
        step = search.path[position]
        other = code_of(step)
        if is_ancestor(search.ancestors, item, other) or is_ancestor(search.ancestors, other, item):
            return True
    return False


@helper
def pop(search: Search, overwrite: bool) -> Prefix:
    """Take the next pattern. With `overwrite`, a last child writes where its parent did."""
    stack, state = search.stack, search.state
    state[TOP] -= 1
    row = state[TOP]
    length, step, free = stack[row, LENGTH], stack[row, STEP], stack[row, FREE]
    if length:
        search.path[length - 1] = step
        state[SPELLED] = min(state[SPELLED], length - 1)
    if overwrite:
        free = stack[row - 1, FREE] if row else 0
    start, end, base = stack[row, START], stack[row, END], stack[row, BASE]
    return Prefix(length, step, stack[row, SUPPORT], length <= 1, start, end, base, free, row)


@helper
def reserve(search: Search, prefix: Prefix, cells: int, children: int) -> bool:
    """Check that there is room. If not, the pattern goes back to wait for larger arrays."""
    if prefix.free + cells <= len(search.arena) and prefix.row + children <= len(search.stack):
        return True
    search.state[CELLS_WANTED] = prefix.free + cells
    search.state[ROWS_WANTED] = prefix.row + children
    search.state[TOP] += 1
    return False


@helper
def report(search: Search, prefix: Prefix) -> None:
    state, found = search.state, search.found
    for position in range(state[SPELLED], prefix.length):
        row = state[ROWS]
        found.lengths[row], found.steps[row] = position + 1, search.path[position]
        found.supports[row] = prefix.support if position + 1 == prefix.length else 0
        state[ROWS] = row + 1
    state[SPELLED] = prefix.length


@helper
def push(search: Search, prefix: Prefix, step: int, support: int, start: int, end: int) -> None:
    stack, row = search.stack, search.state[TOP]
    search.state[TOP] = row + 1
    if step == prefix.step and row > prefix.row:
        # A repeat goes last, where it can overwrite its parent: `aaa...` then takes no more memory.
        for column in range(STEP, END + 1):
            stack[row, column] = stack[prefix.row, column]
        row = prefix.row
    stack[row, STEP], stack[row, SUPPORT] = step, support
    stack[row, START], stack[row, END] = start, end


@helper
def seal(search: Search, prefix: Prefix, free: int, candidates: int) -> None:
    """Finish extending a prefix: the arena is in use up to `free` while its children wait."""
    stack, top = search.stack, search.state[TOP]
    search.state[PROJECTIONS] += prefix.length > 0
    search.state[CANDIDATES] += candidates
    if top > prefix.row:
        share = stack[prefix.row, SHARE] // (top - prefix.row) + 1
        for row in range(prefix.row, top):
            stack[row, LENGTH], stack[row, SHARE] = prefix.length + 1, share
            stack[row, BASE], stack[row, FREE] = prefix.free, free if prefix.length else 0

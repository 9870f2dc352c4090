"""Patterns as miners report them, and how any number of such reports merge into one tree."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from patterns.core.arrays import offsets_of, run_starts, sort_range
from patterns.engine.kernel import Array, kernel


class Rows(NamedTuple):
    """Patterns in depth-first order, one step a row.

    A row's pattern is that of the row before, cut to `length - 1` steps, plus `step`.
    A row with support 0 is no result; it only leads to longer ones.
    """

    lengths: Array
    steps: Array
    supports: Array

    @classmethod
    def of_flat(cls, steps: Array, offsets: Array, supports: Array) -> Self:
        """Rows for patterns that are spelled out in full, one after another."""
        lengths = np.arange(1, len(steps) + 1) - np.repeat(offsets[:-1], np.diff(offsets))
        row_supports = np.zeros(len(steps), np.int64)
        row_supports[offsets[1:] - 1] = supports
        return cls(lengths.astype(np.int32), steps.astype(np.int32, copy=False), row_supports)

    @classmethod
    def of_lists(cls, patterns: Sequence[Sequence[int]], supports: Sequence[int]) -> Self:
        steps = np.fromiter(chain.from_iterable(patterns), np.int32)
        return cls.of_flat(steps, offsets_of(list(map(len, patterns))), np.array(supports))

    def keep(self, is_result: Array) -> Self:
        """Only the marked results, and the rows that lead to them."""
        supports = np.where(is_result, self.supports, 0)
        # A row leads to the next result if no row up to that result is as short as it is.
        # Earlier stretches get lower keys, so the running minimum restarts at each result.
        stretches = offsets_of(supports > 0)
        keys = stretches[:-1] << 32 | self.lengths
        later = np.minimum.accumulate(np.append(keys, stretches[-1] << 32)[::-1])[::-1]
        needed = np.flatnonzero(keys < later[1:])
        return type(self)(self.lengths[needed], self.steps[needed], supports[needed])

    def steps_to(self, row: int) -> Array:
        """The steps of one row's pattern."""
        shortest = np.minimum.accumulate(self.lengths[row::-1])
        return self.steps[row::-1][run_starts(shortest)][::-1]


class Nodes(NamedTuple):
    """A tree from the top down, level by level. Node 0 is the empty pattern."""

    links: Array  # in a draft, each node's first child; in the end, its parent
    steps: Array
    supports: Array

    @classmethod
    def with_room(cls, size: int) -> Self:
        nodes = cls(*(np.empty(size + 1, kind) for kind in (np.int32, np.int32, np.int64)))
        nodes.links[0], nodes.steps[0], nodes.supports[0] = 1, 0, 0
        nodes.links[size] = size
        return nodes


def merge(batches: list[Rows]) -> Nodes:
    """A node for each distinct pattern, by length and then step by step. Empties the list."""
    counts = np.zeros(max((rows.lengths.max(initial=0) for rows in batches), default=0) + 2, int)
    counts[0] = 1
    for rows in batches:
        counts += np.bincount(rows.lengths, minlength=len(counts))
    next_slots = offsets_of(counts)
    size = int(next_slots[-1])
    draft = Nodes.with_room(size)
    while batches:
        _deal_by_length(batches.pop(), next_slots, draft, work=size)
    merged = Nodes.with_room(size)
    size = _sort_siblings(draft, np.zeros(size, np.int64), merged, work=4 * size)
    return Nodes(
        *(array[:size] if 2 * size > len(array) else array[:size].copy() for array in merged)
    )


@kernel
def _deal_by_length(rows: Rows, next_slots: Array, draft: Nodes) -> None:
    """The draft has the shape of a tree, but siblings may repeat and are in any order."""
    for row in range(len(rows.lengths)):
        length = rows.lengths[row]
        slot = next_slots[length]
        next_slots[length] = slot + 1
        draft.links[slot] = next_slots[length + 1]
        draft.steps[slot], draft.supports[slot] = rows.steps[row], rows.supports[row]


@kernel
def _sort_siblings(draft: Nodes, queue: Array, merged: Nodes) -> int:
    """Go through the draft breadth first. The queue has a step above, and a slot below, bit 32."""
    parents = merged.links  # by place in the queue, until the node is reached
    parents[0], node, head, tail = -1, 0, 0, 1
    while head < tail:
        parent, step, support, first_child = parents[head], queue[head] >> 32, 0, tail
        while head < first_child and parents[head] == parent and queue[head] >> 32 == step:
            slot = queue[head] & 0xFFFFFFFF
            support = max(support, draft.supports[slot])
            for child in range(draft.links[slot], draft.links[slot + 1]):
                queue[tail], parents[tail] = draft.steps[child] << 32 | child, node
                tail += 1
            head += 1
        sort_range(queue, first_child, tail)
        parents[node], merged.steps[node], merged.supports[node] = parent, step, support
        node += 1
    return node

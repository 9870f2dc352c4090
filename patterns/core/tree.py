"""Many patterns in little memory: rows as miners report them, and the tree that they become."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from patterns.core.arrays import first_at_least, offsets_of, run_starts
from patterns.engine.kernel import Array, kernel

ABSENT = -1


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


@dataclass(frozen=True, eq=False)
class PatternTree:
    """A prefix tree in flat arrays, with its nodes sorted by length and then step by step.

    Node 0 is the empty pattern. Patterns of length `n` are the nodes from `level_offsets[n]`
    to `level_offsets[n + 1]`. A node with support 0 is only a prefix of others.
    """

    parents: Array
    steps: Array
    supports: Array
    level_offsets: Array

    @classmethod
    def of(cls, batches: Iterable[Rows]) -> Self:
        """Merge rows into a tree that does not depend on the order in which they came."""
        batches = [Rows.of_lists([], []), *batches]
        lengths, steps, supports = map(np.concatenate, zip(*batches, strict=True))
        del batches
        longest = lengths.max(initial=0)
        by_length = np.argsort(lengths.astype(np.min_scalar_type(longest)), kind="stable")
        levels = [(np.array([ABSENT], np.int32), np.zeros(1, np.int32), np.zeros(1, np.int64))]
        rows_above, nodes_above, next_node = np.array([-1]), np.zeros(1, np.int64), 1
        for start, end in pairwise(np.cumsum(np.bincount(lengths))):
            rows = by_length[start:end]
            # In depth-first order, a row's parent is the last shorter row before it.
            children = np.diff(np.searchsorted(rows, rows_above), append=len(rows))
            keys = np.repeat(nodes_above, children) << 32 | steps[rows]
            order = np.argsort(keys, kind="stable")
            keys = keys[order]
            is_new = run_starts(keys)
            firsts = np.flatnonzero(is_new)
            keys = keys[firsts]
            level_supports = np.maximum.reduceat(supports[rows[order]], firsts)
            levels.append(((keys >> 32).astype(np.int32), keys.astype(np.int32), level_supports))
            rows_above, nodes_above = rows, np.empty(len(rows), np.int64)
            nodes_above[order] = np.cumsum(is_new) + (next_node - 1)
            next_node += len(firsts)
        parents, steps, supports = map(np.concatenate, zip(*levels, strict=True))
        return cls(parents, steps, supports, offsets_of([len(level[0]) for level in levels]))

    @cached_property
    def results(self) -> Array:
        """The nodes that are results, in order."""
        return np.flatnonzero(self.supports).astype(np.int32)

    @cached_property
    def child_offsets(self) -> Array:
        """Node `n` has the children from `child_offsets[n]` to `child_offsets[n + 1]`."""
        counts = np.bincount(self.parents[1:], minlength=len(self.parents))
        return (offsets_of(counts) + 1).astype(np.int32)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    def equals(self, other: Self) -> bool:
        mine, theirs = ((tree.parents, tree.steps, tree.supports) for tree in (self, other))
        return all(map(np.array_equal, mine, theirs))

    def best(self, count: int, min_length: int = 1) -> Array:
        """The results with the highest supports. Ties go to the earlier node."""
        nodes = (
            self.results[self.lengths_of(self.results) >= min_length]
            if min_length > 1
            else self.results
        )
        supports = self.supports[nodes]
        if count < len(nodes):
            nodes = nodes[supports >= np.partition(supports, -count)[-count]]
        return nodes[np.argsort(-self.supports[nodes], kind="stable")[:count]]

    def keep_best(self, count: int) -> Self:
        is_best = np.zeros(len(self.steps), bool)
        is_best[self.best(count)] = True
        return self.keep(is_best)

    def lengths_of(self, nodes: Array) -> Array:
        return np.searchsorted(self.level_offsets, nodes, side="right") - 1

    def find(self, steps: Iterable[int]) -> int | None:
        """The node of a pattern, if it is in the tree."""
        node, child_offsets, all_steps = 0, self.child_offsets.data, self.steps.data
        for step in steps:
            end = child_offsets[node + 1]
            node = bisect_left(all_steps, step, child_offsets[node], end)
            if node == end or all_steps[node] != step:
                return None
        return node

    def as_rows(self) -> Rows:
        return Rows.of_flat(*self.flatten(self.results), self.supports[self.results])

    def with_level(self, parents: Array, steps: Array, supports: Array) -> Self:
        """This tree and some children of its longest patterns, in order."""
        return type(self)(
            np.append(self.parents, parents.astype(np.int32)),
            np.append(self.steps, steps.astype(np.int32)),
            np.append(self.supports, supports),
            np.append(self.level_offsets, len(self.steps) + len(steps)),
        )

    def children(self, nodes: Array, steps: Array) -> Array:
        """For each node, its child by a step, or `ABSENT`."""
        found = np.empty(nodes.shape, np.int32)
        arguments = (np.ravel(array).astype(np.int32, copy=False) for array in (nodes, steps))
        _find_children(
            self.child_offsets, self.steps, *arguments, found.ravel(), work=4 * found.size
        )
        return found

    def shared_with(self, other: Self) -> Self:
        """Only the results that another tree, over the same alphabet, has too."""
        twins = np.zeros(len(self.steps), np.int32)
        for start, end in pairwise(self.level_offsets[1:].tolist()):
            twins[start:end] = other.children(twins[self.parents[start:end]], self.steps[start:end])
        return self.keep((twins != ABSENT) & (other.supports[twins] > 0))

    def keep(self, is_result: Array) -> Self:
        """Only the marked results, and the nodes that lead to them."""
        supports = np.where(is_result, self.supports, 0)
        is_needed = supports > 0
        _mark_prefixes(self.parents, is_needed, work=len(is_needed))
        nodes = np.flatnonzero(is_needed)
        parents = (np.cumsum(is_needed, dtype=np.int32) - 1)[self.parents[nodes]]
        parents[0] = ABSENT
        level_offsets = np.unique(np.searchsorted(nodes, self.level_offsets))
        return type(self)(parents, self.steps[nodes], supports[nodes], level_offsets)

    def flatten(self, nodes: Array) -> tuple[Array, Array]:
        """The steps of these nodes' patterns, one pattern after another, and their offsets."""
        offsets = offsets_of(self.lengths_of(nodes))
        steps = np.empty(offsets[-1], np.int32)
        slots = offsets[1:] - 1
        while len(nodes):
            steps[slots] = self.steps[nodes]
            nodes, slots = self.parents[nodes], slots - 1
            if not nodes.all():
                nodes, slots = nodes[nodes > 0], slots[nodes > 0]
        return steps, offsets

    def in_chunks(self, nodes: Array, steps_each: int) -> list[Array]:
        """These nodes in pieces that are small enough to be flattened."""
        chunk_numbers = np.cumsum(self.lengths_of(nodes)) // steps_each
        return np.split(nodes, np.flatnonzero(run_starts(chunk_numbers))[1:])


@kernel
def _find_children(
    child_offsets: Array, all_steps: Array, nodes: Array, steps: Array, found: Array
) -> None:
    for index in range(len(nodes)):
        found[index] = ABSENT
        if nodes[index] != ABSENT:
            end = child_offsets[nodes[index] + 1]
            child = first_at_least(all_steps, child_offsets[nodes[index]], end, steps[index])
            if child < end and all_steps[child] == steps[index]:
                found[index] = child


@kernel
def _mark_prefixes(parents: Array, is_needed: Array) -> None:
    for node in range(len(parents) - 1, 0, -1):
        is_needed[parents[node]] |= is_needed[node]
    is_needed[0] = True

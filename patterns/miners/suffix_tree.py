"""The edges of a suffix tree, found in one pass over the suffix array."""

from typing import NamedTuple, Self

import numpy as np

from patterns.core.arrays import first_at_least, group_numbers, offsets_of
from patterns.core.text import Text
from patterns.core.tree import ABSENT
from patterns.engine.kernel import Array, helper, kernel


class Edges(NamedTuple):
    """An edge is the prefixes, from `shortest` to `longest`, of the ranks from `first` to `end`.

    They all occur at the same places. Edges that have a length in common are in rank order.
    """

    first: Array
    end: Array
    shortest: Array
    longest: Array
    supports: Array

    def take(self, rows: Array) -> Self:
        return type(self)(*(column[rows] for column in self))


class _Suffixes(NamedTuple):
    """By rank. `reach` is empty if no leaf is frequent, and `owners` if occurrences count."""

    shared: Array
    reach: Array
    owners: Array
    last_rank: Array  # by sequence: that of its latest suffix


class _Open(NamedTuple):
    """The stack of nodes above the present suffix, from the root down."""

    first: Array
    depth: Array
    repeats: Array  # how many of its suffixes are from a sequence that it already had


class _Wanted(NamedTuple):
    min_count: int
    min_length: int
    max_length: int


def frequent_edges(
    text: Text, min_count: int, min_length: int, max_length: int, counts_sequences: bool
) -> Edges:
    size, nothing = len(text.symbols), np.empty(0, np.int32)
    suffixes = _Suffixes(
        text.shared,
        text.reach if min_count == 1 else nothing,
        text.owners.take(text.order) if counts_sequences else nothing,
        np.zeros(text.n_sequences + 1, np.int32),
    )
    # Memory that is never written costs nothing.
    stack, edges = _Open(*np.empty((3, size), np.int32)), Edges(*np.empty((5, 2 * size), np.int32))
    wanted = _Wanted(min_count, min_length, max_length)
    n_edges = _walk(suffixes, wanted, stack, edges, work=6 * size)
    return Edges(*(column[:n_edges] for column in edges))


@helper
def _add_edge(
    edges: Edges,
    row: int,
    wanted: _Wanted,
    first: int,
    end: int,
    above: int,
    depth: int,
    count: int,
) -> bool:
    """Write the edge from a node at depth `above` down to one at `depth`, if it is wanted."""
    if count < wanted.min_count or depth < wanted.min_length or depth <= above:
        return False
    edges.first[row], edges.end[row], edges.supports[row] = first, end, count
    edges.shortest[row], edges.longest[row] = above + 1, depth
    return True


@kernel
def _walk(suffixes: _Suffixes, wanted: _Wanted, stack: _Open, edges: Edges) -> int:
    """Visit the nodes bottom up. Sequences are counted as by Hui (1992)."""
    shared, reach, owners, last_rank = suffixes
    n_edges = top = stack.first[0] = stack.depth[0] = stack.repeats[0] = 0
    for rank in range(1, len(shared)):
        end = rank + 1
        depth = min(shared[end], wanted.max_length) if end < len(shared) else 0
        if len(reach):
            above, leaf = max(depth, stack.depth[top]), min(reach[rank], wanted.max_length)
            n_edges += _add_edge(edges, n_edges, wanted, rank, end, above, leaf, 1)
        if len(owners):
            # The deepest node that also has this sequence's last suffix has it twice.
            node = first_at_least(stack.first, 0, top + 1, last_rank[owners[rank]] + 1) - 1
            stack.repeats[node] += 1
            last_rank[owners[rank]] = rank
        first, repeats = rank, 0
        while stack.depth[top] > depth:
            first, repeats = stack.first[top], repeats + stack.repeats[top]
            above, count = max(depth, stack.depth[top - 1]), end - first - repeats
            n_edges += _add_edge(edges, n_edges, wanted, first, end, above, stack.depth[top], count)
            top -= 1
        if stack.depth[top] < depth:
            top += 1
            stack.first[top], stack.depth[top], stack.repeats[top] = first, depth, 0
        stack.repeats[top] += repeats
    return n_edges


class Listing(NamedTuple):
    """Every string of some edges, by length and then by rank."""

    edges: Array  # for each string, the number of its edge
    first: Array
    level_offsets: Array
    edge_ends: Array

    @classmethod
    def of(cls, edges: Edges) -> Self:
        size = int(edges.longest.max(initial=0)) + 2
        changes = np.bincount(edges.shortest, minlength=size)
        changes -= np.bincount(edges.longest + 1, minlength=size)
        offsets = offsets_of(np.cumsum(changes))
        rows = np.empty(offsets[-1], np.int32)
        _deal_by_length(edges.shortest, edges.longest, offsets.copy(), rows, work=2 * len(rows))
        return cls(rows, edges.first.take(rows), offsets, edges.end)

    @property
    def lengths(self) -> Array:
        return group_numbers(self.level_offsets)

    def locate(self, ranks: Array, lengths: Array) -> Array:
        """The edges of these suffixes' prefixes of these lengths, or `ABSENT`."""
        found = np.empty(len(ranks), np.int32)
        _locate(self, ranks, lengths, found, work=12 * len(ranks))
        return found


@kernel
def _deal_by_length(shortest: Array, longest: Array, next_slots: Array, rows: Array) -> None:
    for edge in range(len(shortest)):
        for length in range(shortest[edge], longest[edge] + 1):
            rows[next_slots[length]] = edge
            next_slots[length] += 1


@kernel
def _locate(listing: Listing, ranks: Array, lengths: Array, found: Array) -> None:
    for row in range(len(ranks)):
        found[row] = ABSENT
        if lengths[row] + 1 < len(listing.level_offsets):
            low, high = listing.level_offsets[lengths[row]], listing.level_offsets[lengths[row] + 1]
            slot = first_at_least(listing.first, low, high, ranks[row] + 1) - 1
            if slot >= low and ranks[row] < listing.edge_ends[listing.edges[slot]]:
                found[row] = listing.edges[slot]

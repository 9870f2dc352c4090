"""Matching a whole tree of patterns against a database, or one pattern in detail."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from patterns.core.arrays import first_at_least
from patterns.core.constraints import Constraints
from patterns.core.containment import (
    ItemTimes,
    Match,
    Sequences,
    clear_index,
    find_match,
    index_sequence,
)
from patterns.core.events import Events
from patterns.core.pattern import code_of, is_join, join_step, sequence_step
from patterns.core.tree import PatternTree
from patterns.engine.kernel import Array, helper, kernel
from patterns.engine.tasks import RangeTask, Task, slice_for

_HITS_A_SLICE = 1 << 20


class Walk(NamedTuple):
    """A depth-first walk through the part of a tree that one sequence contains."""

    child_offsets: Array
    steps: Array
    is_wanted: Array
    pending: Array  # rows of node, its length, and its parent's number of elements
    hits: Array  # rows of sequence and wanted node


@helper
def push_children(
    walk: Walk, top: int, node: int, length: int, elements: int, index: ItemTimes, distinct: int
) -> int:
    """Push the children whose item is in the sequence, going through the shorter of the lists."""
    low, high, bottom = walk.child_offsets[node], walk.child_offsets[node + 1], top
    if high - low <= 16 * distinct:
        for child in range(low, high):
            walk.pending[top, 0] = child
            top += index.end[code_of(walk.steps[child])] > 0
    else:
        for rank in range(distinct):
            item = index.present[rank]
            child = first_at_least(walk.steps, low, high, sequence_step(item))
            while child < high and walk.steps[child] <= join_step(item):
                walk.pending[top, 0] = child
                top, child = top + 1, child + 1
    for row in range(bottom, top):
        walk.pending[row, 1], walk.pending[row, 2] = length + 1, elements
    return top


@kernel
def match_tree(
    sequences: Sequences,
    sequence: int,
    end: int,
    walk: Walk,
    index: ItemTimes,
    match: Match,
    limits: Constraints,
    budget: Array,
) -> tuple[int, int]:
    """List the wanted nodes that each sequence contains. Returns the next sequence and the hits."""
    n_hits = work = 0
    while sequence < end and n_hits <= _HITS_A_SLICE and (work == 0 or work < budget[0]):
        distinct = index_sequence(sequences, sequence, index)
        work += 1 + 4 * distinct
        top = push_children(walk, 0, 0, 0, 0, index, distinct)
        while top:
            top -= 1
            node, length = walk.pending[top, 0], walk.pending[top, 1]
            elements = walk.pending[top, 2]
            if not is_join(walk.steps[node]):
                match.ends[elements] = length - 1
                elements += 1
            match.codes[length], match.ends[elements] = code_of(walk.steps[node]), length
            if find_match(index, match, elements - 1, elements, limits):
                walk.hits[n_hits, 0], walk.hits[n_hits, 1] = sequence, node
                n_hits += walk.is_wanted[node]
                top = push_children(walk, top, node, length, elements, index, distinct)
            work += 8
        clear_index(index, distinct)
        sequence += 1
    return sequence, n_hits


def matching_task(
    events: Events, n_items: int, tree: PatternTree, limits: Constraints
) -> RangeTask[Array]:
    """A task that yields rows (sequence, node): one for each result that a sequence contains."""
    sequences, n_nodes, is_wanted = Sequences.of(events), len(tree.steps), tree.supports > 0
    least_work, child_offsets = 4 * len(events.codes) + n_nodes, tree.child_offsets

    def make_worker() -> Callable[[int, int, Array], tuple[int, Array]]:
        pending = np.empty((n_nodes + 1, 3), np.int32)
        hits = np.empty((_HITS_A_SLICE + n_nodes + 1, 2), np.int32)
        walk = Walk(child_offsets, tree.steps, is_wanted, pending, hits)
        index, match = ItemTimes.for_any_of(events, n_items), Match.up_to(len(tree.level_offsets))

        def work_on(start: int, end: int, budget: Array) -> tuple[int, Array]:
            budget, work = slice_for(match_tree, budget, least_work)
            start, n_hits = match_tree(
                sequences, start, end, walk, index, match, limits, budget, work=work
            )
            return start, hits[:n_hits].copy()

        return work_on

    return RangeTask(make_worker, 0, events.n_sequences, events.n_sequences)


def count_matches(
    events: Events,
    n_items: int,
    tree: PatternTree,
    limits: Constraints,
    run: Callable[[list[Task[Any]]], Iterable[Any]],
) -> Array:
    """For each result, the number of sequences that contain it."""
    counts = np.zeros(len(tree.steps), np.int64)
    for nodes, amounts in run([_Counting(**vars(matching_task(events, n_items, tree, limits)))]):
        np.add.at(counts, nodes, amounts)
    return np.asarray(counts[tree.results])


class _Counting(RangeTask[Any]):
    """Yields nodes, and how many sequences contain each."""

    def advance(self, budget: Array) -> tuple[Array, int]:
        return super().advance(budget)[:, 1], 1

    def combined(self, results: list[Any]) -> list[Any]:
        counts = np.bincount(np.concatenate([nodes for nodes, _ in results]))
        return [(np.flatnonzero(counts), counts[counts > 0])]

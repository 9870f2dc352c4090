"""Shuffling each sequence so that it keeps its k-mer counts (Kandel et al. 1996).

A sequence is a path through its (k-1)-mers. Another path with the same edges comes from choosing
each vertex's last exit so that those form a tree towards the end, and shuffling its other exits.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patterns.dna.sample import Sample
from patterns.engine.kernel import Array, helper, kernel


class _Graph(NamedTuple):
    """The letters that follow vertex `v` are `exits[first[v]:end[v]]`."""

    base: int
    first: Array
    end: Array
    exits: Array
    last_exit: Array
    in_tree: Array
    random_state: Array


def shuffled(sample: Sample, k: int, chance: np.random.Generator) -> Sample:
    base = sample.wildcard + 1
    first, end, last_exit, in_tree = np.zeros((4, base ** (k - 1)), np.int64)
    exits = np.empty(sample.lengths.max(initial=0), np.uint8)
    graph = _Graph(base, first, end, exits, last_exit, in_tree, chance.integers(1, 2**31 - 1, 1))
    digits = sample.digits.copy()
    _shuffle(digits, sample.offsets, k, graph, work=12 * len(digits) + len(first) * len(sample))
    return replace(sample, digits=digits)


@helper
def _random_between(graph: _Graph, low: int, high: int) -> int:
    """Park and Miller's generator, which gives the same numbers compiled and interpreted."""
    graph.random_state[0] = graph.random_state[0] * 48271 % (2**31 - 1)
    return int(low + (graph.random_state[0] * (high - low) >> 31))


@helper
def _after(graph: _Graph, vertex: int, digit: int) -> int:
    return (vertex * graph.base + digit) % len(graph.first)


@helper
def _list_exits(graph: _Graph, digits: Array, start: int, end: int, origin: int) -> int:
    """A counting sort of the edges. Returns the vertex at which the path ends."""
    for vertex in range(len(graph.end)):
        graph.end[vertex] = 0
    vertex = origin
    for place in range(start, end):
        graph.end[vertex] += 1
        vertex = _after(graph, vertex, digits[place])
    slot = 0
    for vertex in range(len(graph.end)):
        graph.in_tree[vertex] = graph.end[vertex] == 0
        graph.first[vertex], graph.end[vertex], slot = slot, slot, slot + graph.end[vertex]
    vertex = origin
    for place in range(start, end):
        graph.exits[graph.end[vertex]] = digits[place]
        graph.end[vertex] += 1
        vertex = _after(graph, vertex, digits[place])
    return vertex


@helper
def _choose_last_exits(graph: _Graph, goal: int) -> None:
    """Wilson's algorithm: walk at random to the tree, and add the walk's last exits to it."""
    graph.in_tree[goal] = 1
    for origin in range(len(graph.first)):
        vertex = origin
        while not graph.in_tree[vertex]:
            graph.last_exit[vertex] = _random_between(graph, graph.first[vertex], graph.end[vertex])
            vertex = _after(graph, vertex, graph.exits[graph.last_exit[vertex]])
        vertex = origin
        while not graph.in_tree[vertex]:
            graph.in_tree[vertex] = 1
            chosen, last = graph.last_exit[vertex], graph.end[vertex] - 1
            graph.exits[chosen], graph.exits[last] = graph.exits[last], graph.exits[chosen]
            vertex = _after(graph, vertex, graph.exits[last])


@kernel
def _shuffle(digits: Array, offsets: Array, k: int, graph: _Graph) -> None:
    for sequence in range(len(offsets) - 1):
        end, vertex = offsets[sequence + 1], 0
        start = min(offsets[sequence] + k - 1, end)
        for place in range(offsets[sequence], start):
            vertex = _after(graph, vertex, digits[place])
        goal = _list_exits(graph, digits, start, end, vertex)
        _choose_last_exits(graph, goal)
        for place in range(start, end):
            slot = graph.first[vertex]
            chosen = _random_between(graph, slot, graph.end[vertex] - (vertex != goal))
            digits[place], graph.exits[chosen] = graph.exits[chosen], graph.exits[slot]
            graph.first[vertex] += 1
            vertex = _after(graph, vertex, digits[place])

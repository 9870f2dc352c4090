"""One step of generalisation: deleting an item, or replacing it by a parent in the taxonomy.

Closed, maximal and generator patterns are defined by these steps, and GSP prunes by them.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from patterns.core.pattern import code_of, is_join
from patterns.core.taxonomy import Relatives
from patterns.core.tree import ABSENT, PatternTree
from patterns.engine.kernel import Array


class Level(NamedTuple):
    """Patterns of one length, as matrices with a row a pattern and a column an item."""

    steps: Array
    deletions: Array  # the node of the pattern without this item, or `ABSENT`

    @classmethod
    def of_empty_pattern(cls) -> Self:
        return cls(*np.empty((2, 1, 0), np.int32))

    def take(self, rows: Array) -> Self:
        return type(self)(self.steps[rows], self.deletions[rows])

    def extended(self, tree: PatternTree, first_node: int, parents: Array, steps: Array) -> Self:
        """Some children of these patterns, which are the nodes of a tree from `first_node` on.

        A child without an item is its parent without that item, followed by the child's step.
        """
        above = self.take(parents - first_node)
        following = np.repeat(steps[:, np.newaxis], above.steps.shape[1], axis=1)
        # Where the parent's last item opened its element, the child's item now has to.
        following[:, -1:] &= above.steps[:, -1:] | ~1
        deletions = tree.children(above.deletions, following)
        return type(self)(
            np.column_stack([above.steps, steps]), np.column_stack([deletions, parents])
        )


def may_delete(steps: Array, has_max_gap: bool) -> Array:
    """Which deletions generalise. Under `max_gap`, removing a middle element widens a gap."""
    is_step = np.ones(steps.shape, bool)
    if has_max_gap:
        is_step[:, 1:-1] = is_join(steps[:, 1:-1] | steps[:, 2:])
    return is_step


def generalisations(
    tree: PatternTree, parents: Relatives, has_max_gap: bool
) -> Iterator[tuple[Array, Array]]:
    """Batches of nodes, and the nodes that are one step more general; node 0 is among those."""
    level = Level.of_empty_pattern()
    for (above, start), (_, end) in pairwise(pairwise(tree.level_offsets.tolist())):
        level = level.extended(tree, above, tree.parents[start:end], tree.steps[start:end])
        rows, columns = np.nonzero(
            may_delete(level.steps, has_max_gap) & (level.deletions != ABSENT)
        )
        yield start + rows, level.deletions[rows, columns]
        for column in range(level.steps.shape[1] if len(parents.codes) else 0):
            rows, general = _with_parent(tree, level.steps, column, parents)
            yield start + rows, general


def _with_parent(
    tree: PatternTree, steps: Array, column: int, parents: Relatives
) -> tuple[Array, Array]:
    rows, codes = parents.pairs_for(code_of(steps[:, column]))
    joins = is_join(steps[rows])
    keys = np.cumsum(1 - joins, axis=1, dtype=np.int64) << 32 | code_of(steps[rows])
    keys[:, column] = keys[:, column] >> 32 << 32 | codes
    keys.sort(axis=1)  # the parent may belong elsewhere in its element
    nodes = np.zeros(len(rows), np.int32)
    for step in (2 * keys.astype(np.int32) + joins).T:
        nodes = tree.children(nodes, step)
    return rows[nodes != ABSENT], nodes[nodes != ABSENT]


def condensed(
    tree: PatternTree, keep: str, parents: Relatives, has_max_gap: bool, total: int
) -> PatternTree:
    """The closed, maximal or generator patterns, from a tree of all the frequent ones."""
    supports = np.append(total, tree.supports[1:])
    is_kept = np.ones(len(supports), bool)
    for specific, general in generalisations(tree, parents, has_max_gap):
        is_redundant = supports[specific] > 0
        if keep != "maximal":
            is_redundant &= supports[specific] == supports[general]
        is_kept[(specific if keep == "generators" else general)[is_redundant]] = False
    return tree.keep(is_kept)

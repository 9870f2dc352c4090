"""The graph of generalisation among patterns."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from patterns.analysis.features import feature_matrix
from patterns.core.constraints import Constraints
from patterns.core.events import Events
from patterns.core.generalisation import generalisations
from patterns.core.pattern import Pattern, code_of, element_offsets
from patterns.core.taxonomy import Hierarchy, add_relatives
from patterns.core.tree import PatternTree
from patterns.engine.kernel import Array


def generalisation_graph(
    patterns: list[Pattern],
    tree: PatternTree,
    hierarchy: Hierarchy,
    has_max_gap: bool,
    is_complete: bool,
) -> "nx.DiGraph[Pattern]":
    """`patterns` are the tree's results. If `is_complete`, all their generalisations are too."""
    graph: nx.DiGraph[Pattern] = nx.DiGraph()
    for pattern, support in zip(patterns, tree.supports[tree.results].tolist(), strict=True):
        graph.add_node(pattern, support=support, length=len(pattern))
    find_edges = _single_steps if is_complete else _nearest_containments
    for general, specific in find_edges(tree, hierarchy, has_max_gap):
        graph.add_edges_from(
            zip(
                *(map(patterns.__getitem__, end.tolist()) for end in (general, specific)),
                strict=True,
            )
        )
    return graph


def _single_steps(
    tree: PatternTree, hierarchy: Hierarchy, has_max_gap: bool
) -> Iterator[tuple[Array, Array]]:
    for specific, general in generalisations(tree, hierarchy.parents, has_max_gap):
        yield general[general > 0] - 1, specific[general > 0] - 1


def _nearest_containments(
    tree: PatternTree, hierarchy: Hierarchy, has_max_gap: bool
) -> Iterator[tuple[Array, Array]]:
    """Match the patterns against themselves, and drop each edge that two others imply."""
    steps, offsets = tree.flatten(tree.results)
    elements = element_offsets(steps)
    events = Events(code_of(steps), elements, np.searchsorted(elements, offsets))
    limits = Constraints(max_gap=1) if has_max_gap else Constraints()
    contains = feature_matrix(
        add_relatives(events, hierarchy.ancestors), len(hierarchy.alphabet), tree, limits, 1
    )
    contains.setdiag(0)
    specific, general = (contains > contains @ contains).nonzero()
    yield general, specific

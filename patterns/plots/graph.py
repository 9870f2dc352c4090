"""Drawing a graph of patterns, from the general on the left to the specific on the right."""

from statistics import fmean
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from patterns.core.views import shortened
from patterns.errors import PatternsError

_INCHES_A_LETTER, _INCHES_A_ROW, _LETTERS_BETWEEN = 0.075, 0.33, 14


def layered_graph(graph: Any, ax: Axes | None) -> Axes:
    if not graph:
        raise PatternsError("there are no patterns to plot")
    supports = dict(graph.nodes(data="support"))
    labels = {node: f"{shortened(str(node), 40)}: {supports[node]:,}" for node in graph}
    places: dict[Any, tuple[float, float]] = {}
    right = rows = 0
    for layer in nx.topological_generations(graph):
        # Putting a node level with its parents keeps the edges from crossing much.
        layer.sort(
            key=lambda node: fmean([places[p][1] for p in graph.pred[node]] or [-supports[node]])
        )
        width = max(len(labels[node]) for node in layer) + _LETTERS_BETWEEN
        places |= {
            node: (right + width / 2, (row + 0.5) / len(layer)) for row, node in enumerate(layer)
        }
        right, rows = right + width, max(rows, len(layer))

    if ax is None:
        size = max(5, _INCHES_A_LETTER * right), 0.8 + _INCHES_A_ROW * rows
        _, ax = plt.subplots(figsize=size, layout="constrained")
    shade = Normalize(0, 2 * max(supports.values()))
    boxes = {
        node: ax.text(
            *places[node],
            labels[node],
            ha="center",
            va="center",
            fontsize="small",
            parse_math=False,
            bbox={
                "boxstyle": "round",
                "fc": plt.get_cmap("Blues")(shade(supports[node])),
                "ec": "0.5",
            },
        )
        for node in graph
    }
    for general, specific in graph.edges:
        line = {"arrowstyle": "-|>", "color": "0.6", "linewidth": 0.7, "shrinkA": 4, "shrinkB": 4}
        ax.annotate("", (0, 0.5), (1, 0.5), boxes[specific], boxes[general], line, zorder=1)
    ax.set(xlim=(0, right), ylim=(1, 0))
    ax.set_title("Patterns and supports, from general to specific", fontsize="medium")
    ax.set_axis_off()
    return ax

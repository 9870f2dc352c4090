"""Drawing rules: antecedents on the left, consequents on the right."""

from statistics import fmean
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import PercentFormatter

from patterns.core.views import shortened
from patterns.errors import PatternsError


def rule_graph(graph: Any, ax: Axes | None) -> Axes:
    """An arrow's colour is its confidence, and its width grows with its support."""
    if not graph:
        raise PatternsError("there are no rules to plot")
    antecedents = [node for node in graph if graph.out_degree(node)]
    consequents = [node for node in graph if graph.in_degree(node)]
    # Putting a node level with its neighbours keeps the arrows from crossing much.
    for _ in range(3):
        right = _heights(consequents)
        antecedents.sort(key=lambda node: fmean(map(right.__getitem__, graph.succ[node])))
        left = _heights(antecedents)
        consequents.sort(key=lambda node: fmean(map(left.__getitem__, graph.pred[node])))
    right = _heights(consequents)

    if ax is None:
        size = 9, 1.6 + 0.3 * max(len(left), len(right))
        _, ax = plt.subplots(figsize=size, layout="constrained")
    shades = ScalarMappable(Normalize(0, 1), "viridis_r")
    most = max(support for *_, support in graph.edges(data="support"))
    for start, end, rule in sorted(graph.edges(data=True), key=lambda edge: edge[2]["confidence"]):
        arrow = {
            "arrowstyle": "-|>",
            "color": shades.to_rgba(rule["confidence"]),
            "linewidth": 0.6 + 3 * rule["support"] / most,
        }
        ax.annotate("", (1, right[end]), (0, left[start]), arrowprops=arrow)
    for side, heights in ((ax, left), (ax.secondary_yaxis("right"), right)):
        labels = [shortened(str(node), 45) for node in heights]
        side.set_yticks(list(heights.values()), labels, parse_math=False)
        side.tick_params(length=0)
        side.spines[:].set_visible(False)
    ax.set(xlim=(0, 1), ylim=(1, 0), xticks=[])
    ax.set_title("If the left, then the right. Wider arrows have more support", fontsize="medium")
    ax.figure.colorbar(
        shades,
        ax=ax,
        location="bottom",
        label="Confidence",
        format=PercentFormatter(1),
        aspect=40,
        pad=0.02,
    )
    return ax


def _heights(nodes: list[Any]) -> dict[Any, float]:
    return {node: (row + 0.5) / len(nodes) for row, node in enumerate(nodes)}

"""Bar charts of supports."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from patterns.core.views import percentage, shortened
from patterns.errors import PatternsError, counted


def support_bars(bars: Sequence[tuple[str, int]], total: int, unit: str, ax: Axes | None) -> Axes:
    """One horizontal bar for each label and support, the first at the top."""
    if not bars:
        raise PatternsError("there are no patterns to plot")
    if ax is None:
        _, ax = plt.subplots(figsize=(8, 1 + 0.28 * len(bars)), layout="constrained")
    labels, supports = zip(*bars, strict=True)
    drawn = ax.barh(range(len(bars)), supports, color="#3b75af")
    figures = [f"{support:,} ({percentage(support, total)})" for support in supports]
    ax.bar_label(drawn, figures, padding=3, fontsize="small")
    ax.set_yticks(range(len(bars)), [shortened(label, 50) for label in labels], parse_math=False)
    ax.set_ylim(len(bars) - 0.4, -0.6)
    ax.set_xlabel(f"Support, of {counted(total, unit)}")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.margins(x=0.2)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(axis="y", length=0)
    return ax

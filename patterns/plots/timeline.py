"""Drawing the occurrences of a pattern among the events of one sequence."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter

from patterns.core.alphabet import Alphabet
from patterns.core.events import Events
from patterns.core.pattern import Pattern
from patterns.core.views import shortened, times_of
from patterns.engine.kernel import Array

_MOST_OTHER_EVENTS = 20_000  # more ticks than this are one grey bar, and slow


def timeline(
    events: Events,
    alphabet: Alphabet,
    pattern: Pattern,
    matches: Array,
    title: str,
    ax: Axes | None,
) -> Axes:
    """A lane for each item. A row of `matches` has the event of each item of the pattern."""
    items = [str(item) for element in pattern.elements for item in element]
    lanes = list(dict.fromkeys(items))
    margin = 2 + (matches.max() - matches.min()) // 20
    first, end = max(0, matches.min() - margin), min(events.n_events, matches.max() + margin + 1)
    shown = events.take_runs(np.array([first]), np.array([end]))
    times, unit = _axis(times_of(events, np.arange(first, end)))
    item_times = np.repeat(times, np.diff(shown.event_offsets))

    if ax is None:
        _, ax = plt.subplots(figsize=(10, 1.6 + 0.4 * len(lanes)), layout="constrained")
    codes = alphabet.codes_of(lanes)
    others = item_times[~np.isin(shown.codes, codes)]
    by_lane = [
        *(item_times[shown.codes == code] for code in codes),
        others[:: len(others) // _MOST_OTHER_EVENTS + 1],
    ]
    for row, ticks in enumerate(by_lane):
        color = "0.75" if row == len(lanes) else "0.35"
        ax.plot(ticks, np.full(len(ticks), row), "|", color=color, markersize=13)
    rows = np.array(list(map(lanes.index, items)))
    for match in matches - first:
        order = match.argsort(kind="stable")
        ax.plot(
            times[match[order]], rows[order], "o-", color="#d95f02", markersize=4, linewidth=1.2
        )

    names = [*(shortened(name, 40) for name in lanes), "other items"]
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set(ylim=(len(names) - 0.5, -0.5), xlabel=unit if events.times else "Position")
    if times.dtype.kind == "M":
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    ax.set_title(title, fontsize="medium", parse_math=False)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.tick_params(axis="y", length=0)
    return ax


def _axis(times: Any) -> tuple[Array, str]:
    """Values that Matplotlib can place, and what they are."""
    index: Any = pd.Index(times)
    if index.dtype.kind == "m":
        return index.total_seconds().to_numpy(), "Seconds"
    return (index.tz_localize(None) if index.dtype.kind == "M" else index).to_numpy(), "Time"

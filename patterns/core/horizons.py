"""Spans of time as spans of events, so that a search need not look at times."""

import numpy as np

from patterns.core.events import Events
from patterns.engine.kernel import Array, kernel


def horizons(events: Events, span: int) -> Array:
    """For each event, the first that is more than `span` later, or else its sequence's end."""
    found = np.empty(events.n_events, np.int32)
    _sweep(events.ticks, events.sequence_offsets, span, found, work=3 * len(found))
    return found


@kernel
def _sweep(ticks: Array, sequence_offsets: Array, span: int, found: Array) -> None:
    for sequence in range(len(sequence_offsets) - 1):
        event = beyond = sequence_offsets[sequence]
        end = sequence_offsets[sequence + 1]
        while event < end:
            found[event] = beyond
            is_within = beyond < end and ticks[beyond] - ticks[event] <= span
            beyond, event = beyond + is_within, event + 1 - is_within

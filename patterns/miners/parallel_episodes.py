"""Extending a parallel episode by a greater item, which may lie before, within or after it.

The projection has just the minimal occurrences. Their number can rise as a set grows: in `aba`,
b has one and {a, b} has two. So the search goes on below the threshold, while a bound allows.
"""

from typing import NamedTuple, Self

import numpy as np

from patterns.core.pattern import join_step
from patterns.engine.kernel import Array, helper, kernel
from patterns.miners.occurrence_lists import (
    BOUND,
    BOUNDED_TO,
    CELLS_AN_END,
    EVENT,
    SEEN_TO,
    Stream,
    Tally,
    add_minimal,
    first_item,
)


class Surroundings(NamedTuple):
    recurs_at: Array  # for each item of each event, the next event that has that item
    within_reach: Array  # for each event, the first whose window holds it

    @classmethod
    def of(cls, stream: Stream, n_items: int) -> Self:
        n_events = len(stream.past_window)
        around = cls(np.empty(len(stream.codes), np.int32), np.empty(n_events, np.int32))
        _look_around(stream, np.full(n_items, n_events), around, work=3 * len(stream.codes))
        return around


@kernel
def _look_around(stream: Stream, next_event: Array, around: Surroundings) -> None:
    earliest = len(stream.past_window)
    for event in range(earliest - 1, -1, -1):
        while earliest and stream.past_window[earliest - 1] > event:
            earliest -= 1
        around.within_reach[event] = earliest
        for position in range(first_item(stream, event), first_item(stream, event + 1)):
            around.recurs_at[position] = next_event[stream.codes[position]]
            next_event[stream.codes[position]] = event


@helper
def visit_parallel(
    stream: Stream, around: Surroundings, tally: Tally, last_item: int, arena: Array, writes: bool
) -> tuple[int, int]:
    """Count, or write, the minimal occurrences of every extension.

    Returns the number of steps met, and a bound on the minimal occurrences of any larger set.
    """
    n_occurrences = bound = tally.own[0]
    n_steps = event = ended = begun = 0  # `ended` before this event, and `begun` by it
    for occurrence in range(n_occurrences):
        event = max(event, around.within_reach[_last(tally, occurrence)])
        while event < stream.past_window[_first(tally, occurrence)]:
            while ended < n_occurrences and _last(tally, ended) < event:
                ended += 1
            while begun < n_occurrences and _first(tally, begun) <= event:
                begun += 1
            for position in range(first_item(stream, event), first_item(stream, event + 1)):
                if stream.codes[position] > last_item:
                    n_steps, straddles = _visit(
                        stream, around, tally, n_steps, event, position, ended, begun, arena, writes
                    )
                    bound += straddles
            event += 1
    return n_steps, bound


@helper
def _first(tally: Tally, occurrence: int) -> int:
    return int(tally.own[1 + CELLS_AN_END * tally.own[0] + occurrence])


@helper
def _last(tally: Tally, occurrence: int) -> int:
    return int(tally.own[1 + CELLS_AN_END * occurrence + EVENT])


@helper
def _visit(
    stream: Stream,
    around: Surroundings,
    tally: Tally,
    n_steps: int,
    event: int,
    position: int,
    ended: int,
    begun: int,
    arena: Array,
    writes: bool,
) -> tuple[int, bool]:
    """Add the minimal occurrences in which this is the new item's first place.

    Also returns whether the item straddles the next occurrence. Only then can two minimal
    occurrences of a larger set share that one.
    """
    step = join_step(stream.codes[position])
    unseen, recurs_at = tally.table[step, SEEN_TO], around.recurs_at[position]
    tally.table[step, SEEN_TO] = event + 1
    if ended and not (ended < begun and _last(tally, ended) == event):
        first = _first(tally, ended - 1)
        if first >= unseen and event < stream.past_window[first]:
            n_steps = _add(stream, around, tally, n_steps, step, first, event, arena, writes)

    holder = begun
    while holder > ended and _first(tally, holder - 1) >= unseen:
        holder -= 1
    for occurrence in range(holder, begun):
        first, last = _first(tally, occurrence), _last(tally, occurrence)
        n_steps = _add(stream, around, tally, n_steps, step, first, last, arena, writes)

    if begun == tally.own[0] or (ended < begun and _first(tally, begun - 1) == event):
        return n_steps, False
    last = _last(tally, begun)
    if last >= min(recurs_at, stream.past_window[event]):
        return n_steps, False
    n_steps = _add(stream, around, tally, n_steps, step, event, last, arena, writes)
    return n_steps, recurs_at < stream.past_window[_first(tally, begun)]


@helper
def _add(
    stream: Stream,
    around: Surroundings,
    tally: Tally,
    n_steps: int,
    step: int,
    first: int,
    last: int,
    arena: Array,
    writes: bool,
) -> int:
    # A minimal occurrence of a larger set starts at an event whose window holds one of these.
    tally.table[step, BOUND] += (
        first + 1 - max(around.within_reach[last], tally.table[step, BOUNDED_TO])
    )
    tally.table[step, BOUNDED_TO] = first + 1
    return add_minimal(stream, tally, n_steps, step, first, last, arena, writes)

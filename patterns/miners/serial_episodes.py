"""Extending a serial episode: by an item that follows it, or that joins its last element."""

from patterns.core.pattern import join_step, sequence_step
from patterns.engine.kernel import Array, helper, prefetch
from patterns.miners.occurrence_lists import (
    CELLS_AN_END,
    DROPPED,
    EARLIEST,
    EVENT,
    LATEST,
    STARTS,
    Stream,
    Tally,
    count_end,
    items_of,
    write_end,
)

_ENDS_AHEAD = 8


@helper
def visit_serial(stream: Stream, tally: Tally, last_item: int, arena: Array, writes: bool) -> int:
    """Count, or write, every end of every extension. Returns the number of steps met.

    An event follows the latest end that `min_gap` allows, so it is visited once, however wide the
    window is.
    """
    own, n_steps = tally.own, 0
    origins = 1 + CELLS_AN_END * own[0]
    oldest_end, oldest = 1, origins  # the first that are still within reach
    for end in range(1, origins, CELLS_AN_END):
        _fetch_ahead(stream, own, min(end + CELLS_AN_END * _ENDS_AHEAD, origins - CELLS_AN_END))
        event, earliest, latest = own[end + EVENT], own[end + EARLIEST], own[end + LATEST]
        if len(stream.event_offsets):
            n_steps = _visit(
                stream, tally, n_steps, event, last_item, earliest, latest, arena, writes
            )

        stop = stream.past_window[own[latest]]
        if len(stream.past_max_gap):
            stop = min(stop, stream.past_max_gap[event])
        if end + CELLS_AN_END < origins:  # the next end takes over
            stop = min(stop, _first_follower(stream, own[end + CELLS_AN_END + EVENT]))
        for follower in range(_first_follower(stream, event), stop):
            if stream.measure == STARTS:
                while len(stream.past_max_gap) and stream.past_max_gap[own[oldest_end]] <= follower:
                    oldest_end += CELLS_AN_END
                oldest = max(oldest, own[oldest_end + EARLIEST])
                while stream.past_window[own[oldest]] <= follower:
                    oldest += 1
            else:
                oldest = latest
            n_steps = _visit(stream, tally, n_steps, follower, -1, oldest, latest, arena, writes)
    return n_steps


@helper
def _fetch_ahead(stream: Stream, own: Array, end: int) -> None:
    """In a long stream, occurrences lie far apart, and waiting for memory would take most time."""
    event = own[end + EVENT]
    prefetch(stream.past_window, own[own[end + LATEST]])
    prefetch(stream.codes, items_of(stream, event)[0])
    prefetch(stream.past_max_gap, event)
    prefetch(stream.clock, event)


@helper
def _first_follower(stream: Stream, event: int) -> int:
    return int(stream.past_min_gap[event] if len(stream.past_min_gap) else event + 1)


@helper
def _visit(
    stream: Stream,
    tally: Tally,
    n_steps: int,
    event: int,
    last_item: int,
    earliest: int,
    latest: int,
    arena: Array,
    writes: bool,
) -> int:
    """Go through an event's items: they start an element or, after `last_item`, join one."""
    # Otherwise a second end of the same origins leads to nothing that the first does not.
    keeps_every_end = len(stream.event_offsets) > 0 or len(stream.past_max_gap) > 0
    first = tally.own[latest]
    start, stop = items_of(stream, event)
    for position in range(start, stop):
        item = stream.codes[position]
        step = join_step(item) if last_item >= 0 else sequence_step(item)
        if item <= last_item or (writes and tally.starts[step] == DROPPED):
            continue
        n_new = latest + 1 - max(earliest, tally.seen_to[step])
        if not n_new and not keeps_every_end:
            continue
        tally.seen_to[step] = latest + 1
        if writes:
            for older in range(n_new - 1):
                arena[tally.next_origin[step] + older] = tally.own[latest + 1 - n_new + older]
            write_end(tally, arena, step, first, event, n_new, latest + 1 - earliest)
        else:
            n_steps = count_end(stream, tally, n_steps, step, first, event, n_new)
    return n_steps

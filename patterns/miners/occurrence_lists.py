"""The projection of an episode, and the four ways to count it.

A projection is a run of cells: the number of ends, three cells for each end, and the origins.
An end is an event at which an occurrence ends, and an origin one at which an occurrence starts.
Both rise, and the origins from which an end is reached are consecutive. So an end's cells are its
event and the places, in the projection, of its earliest and its latest origin.

Only `starts` keeps every origin. The other counts keep the latest origin of each end, and the
first end that has a given origin then closes a minimal occurrence.
"""

from typing import NamedTuple, Self

import numpy as np

from patterns.core.constraints import UNLIMITED, Constraints
from patterns.core.events import Events
from patterns.core.horizons import horizons
from patterns.engine.kernel import Array, helper
from patterns.errors import PatternsError

COUNTS = ("minimal", "windows", "disjoint", "starts")
MINIMAL, WINDOWS, DISJOINT, STARTS = range(4)
EVENT, EARLIEST, LATEST, CELLS_AN_END = range(4)
DROPPED = -1


class Stream(NamedTuple):
    """All the sequences, one after another. Limits are given as the first event past them."""

    codes: Array
    event_offsets: Array  # empty if each event is one item
    past_window: Array
    past_min_gap: Array  # empty without that limit
    past_max_gap: Array  # likewise
    measure: int  # one of `COUNTS`, by its position
    clock: Array  # for `windows`: the time of each event, with a window between sequences
    window: int
    lead: int  # a window counts only if the occurrence starts within this much of it

    @classmethod
    def of(cls, events: Events, limits: Constraints, count: str, lead: int = UNLIMITED) -> Self:
        """An occurrence takes at most `limits.max_span`."""
        nothing, window = np.empty(0, np.int32), limits.max_span + 1
        return cls(
            events.codes,
            events.event_offsets if events.has_itemsets else np.empty(0, np.int64),
            horizons(events, limits.max_span),
            horizons(events, limits.min_gap) if limits.min_gap else nothing,
            horizons(events, limits.max_gap) if limits.has_max_gap else nothing,
            COUNTS.index(count),
            _clock(events, min(window, lead)) if count == "windows" else np.empty(0, np.int64),
            window,
            lead,
        )


def count_windows(events: Events, width: int) -> int:
    """How many windows overlap a sequence, from its first event to its last."""
    return sum(span + width for span in _spans(events).tolist())


def _spans(events: Events) -> Array:
    """The time that each sequence with any events takes."""
    bounds, ticks = np.unique(events.sequence_offsets), events.ticks
    return np.asarray(ticks[bounds[1:] - 1] - ticks[bounds[:-1]])


def _clock(events: Events, width: int) -> Array:
    if count_windows(events, width) >= UNLIMITED:
        raise PatternsError(
            "there are over 2**62 windows; narrow `window`, or round the times with `time_unit`"
        )
    bounds, spans = np.unique(events.sequence_offsets), _spans(events)
    ticks = events.ticks
    clock = np.repeat(np.cumsum(spans + width) - spans - ticks[bounds[:-1]], np.diff(bounds))
    clock += ticks
    return clock


class Tally(NamedTuple):
    """The extensions of one episode. The arrays after the first two are indexed by step."""

    own: Array  # the episode's projection, copied so that it can be overwritten
    steps: Array  # those that were met
    n_ends: Array
    n_origins: Array
    counted: Array  # windows, or disjoint occurrences
    counted_to: Array  # how far those reach
    seen_to: Array  # how far the occurrences that were met reach
    bounds: Array  # no episode that grows from this one has more support
    bounded_to: Array
    is_useful: Array
    starts: Array  # of the new projection in the arena, or `DROPPED`
    next_end: Array
    next_origin: Array

    @classmethod
    def for_any_of(cls, events: Events, n_items: int) -> Self:
        own = np.empty((CELLS_AN_END + 1) * events.n_events + 1, np.int32)
        return cls(own, *np.zeros((12, 2 * n_items + 1), np.int64))


@helper
def items_of(stream: Stream, event: int) -> tuple[int, int]:
    """Where an event starts and ends in `codes`."""
    if len(stream.event_offsets):
        return stream.event_offsets[event], stream.event_offsets[event + 1]
    return event, event + 1


@helper
def support_of(stream: Stream, tally: Tally, step: int) -> int:
    counts_origins = stream.measure in (MINIMAL, STARTS)
    return int(tally.n_origins[step] if counts_origins else tally.counted[step])


@helper
def count_end(
    stream: Stream, tally: Tally, n_steps: int, step: int, first: int, last: int, n_new: int
) -> int:
    """Count an end whose latest origin is `first`. Returns the number of steps met."""
    tally.steps[n_steps] = step
    n_steps += tally.n_ends[step] == 0
    tally.n_ends[step] += 1
    tally.n_origins[step] += n_new
    if stream.measure == DISJOINT and first >= tally.counted_to[step]:
        tally.counted[step] += 1
        tally.counted_to[step] = last + 1
    elif stream.measure == WINDOWS:
        opens = stream.clock[first]
        too_early = max(stream.clock[last] - stream.window, opens - stream.lead)
        tally.counted[step] += opens - max(too_early, tally.counted_to[step])
        tally.counted_to[step] = opens
    return int(n_steps)


@helper
def write_end(
    tally: Tally, arena: Array, step: int, first: int, last: int, n_new: int, n_origins: int
) -> None:
    """Write an end that has `n_origins`, and the latest of those. The last `n_new` are new."""
    tally.next_origin[step] += n_new
    latest, at = tally.next_origin[step] - 1, tally.next_end[step]
    arena[latest], arena[at + EVENT] = first, last
    arena[at + EARLIEST] = latest - tally.starts[step] + 1 - n_origins
    arena[at + LATEST] = latest - tally.starts[step]
    tally.next_end[step] = at + CELLS_AN_END


@helper
def add_minimal(
    stream: Stream,
    tally: Tally,
    n_steps: int,
    step: int,
    first: int,
    last: int,
    arena: Array,
    writes: bool,
) -> int:
    """Count, or write, an end that has one origin of its own."""
    if not writes:
        return count_end(stream, tally, n_steps, step, first, last, 1)
    if tally.starts[step] != DROPPED:
        write_end(tally, arena, step, first, last, 1, 1)
    return n_steps

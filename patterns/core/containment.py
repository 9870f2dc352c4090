"""Whether a sequence contains a pattern: the one definition that all counting shares.

This is Srikant and Agrawal's test. Each element is put at the earliest time it may have. Where
that breaks an upper limit, an earlier element must come later, so its floor is raised and the
test resumes there. Floors only rise, so the match found is the earliest, if there is any.
"""

from typing import NamedTuple, Self

import numpy as np

from patterns.core.arrays import first_at_least
from patterns.core.constraints import UNLIMITED, Constraints
from patterns.core.events import Events
from patterns.core.pattern import code_of, is_join
from patterns.engine.kernel import Array, helper

NEVER = -1
PLACED, NO_PLACE, GAP_TOO_WIDE, SPAN_TOO_LONG = range(4)  # the outcomes of trying an element


class Sequences(NamedTuple):
    """The arrays of `Events` that kernels read."""

    codes: Array
    event_offsets: Array
    sequence_offsets: Array
    elapsed: Array

    @classmethod
    def of(cls, events: Events) -> Self:
        return cls(events.codes, events.event_offsets, events.sequence_offsets, events.elapsed)


class ItemTimes(NamedTuple):
    """One sequence by item: `times[begin[item]:end[item]]` are the times at which it occurs."""

    begin: Array
    end: Array
    times: Array
    present: Array  # the sequence's distinct items

    @classmethod
    def for_any_of(cls, events: Events, n_items: int) -> Self:
        longest = np.diff(events.item_offsets).max(initial=0)
        return cls(*np.zeros((2, n_items), np.int64), *np.empty((2, longest), np.int64))


class Match(NamedTuple):
    """A pattern and where it lies in a sequence.

    `codes[1:]` are the pattern's items, and element `e`, counted from 1, ends with item
    `ends[e]`. The other arrays have an element's times at the position of its last item, so
    that they stay valid for a prefix while longer patterns are tried.
    """

    codes: Array
    ends: Array
    floor: Array
    first: Array
    last: Array

    @classmethod
    def up_to(cls, length: int) -> Self:
        return cls(*np.zeros((5, length + 2), np.int64))


@helper
def load(steps: Array, start: int, end: int, match: Match) -> int:
    """Make `steps[start:end]` the pattern to be matched. Returns its number of elements."""
    n_elements = 0
    for length in range(1, end - start + 1):
        step = steps[start + length - 1]
        n_elements += 1 - is_join(step)
        match.codes[length], match.ends[n_elements] = code_of(step), length
    return n_elements


@helper
def index_sequence(sequences: Sequences, sequence: int, index: ItemTimes) -> int:
    """Fill a cleared index by a counting sort. Returns the number of distinct items."""
    codes, event_offsets, sequence_offsets, elapsed = sequences
    first_event, end_event = sequence_offsets[sequence], sequence_offsets[sequence + 1]
    distinct = 0
    for position in range(event_offsets[first_event], event_offsets[end_event]):
        index.present[distinct] = codes[position]
        distinct += index.end[codes[position]] == 0
        index.end[codes[position]] += 1
    slot = 0
    for rank in range(distinct):
        item = index.present[rank]
        index.begin[item], index.end[item], slot = slot, slot, slot + index.end[item]
    for event in range(first_event, end_event):
        for position in range(event_offsets[event], event_offsets[event + 1]):
            index.times[index.end[codes[position]]] = elapsed[event]
            index.end[codes[position]] += 1
    return distinct


@helper
def clear_index(index: ItemTimes, distinct: int) -> None:
    for rank in range(distinct):
        index.end[index.present[rank]] = 0


@helper
def next_time(index: ItemTimes, item: int, floor: int) -> int:
    slot = first_at_least(index.times, index.begin[item], index.end[item], floor)
    return index.times[slot] if slot < index.end[item] else NEVER


@helper
def place_element(index: ItemTimes, match: Match, element: int, floor: int, win_size: int) -> bool:
    """Put an element in the earliest window from `floor` on that holds all its items."""
    end = match.ends[element]
    while True:
        first = last = NEVER
        for position in range(match.ends[element - 1] + 1, end + 1):
            time = next_time(index, match.codes[position], floor)
            if time == NEVER:
                return False
            first = time if first == NEVER else min(first, time)
            last = max(last, time)
        if last - first <= win_size:
            match.first[end], match.last[end] = first, last
            return True
        floor = last - win_size


@helper
def find_match(
    index: ItemTimes, match: Match, known: int, n_elements: int, limits: Constraints
) -> bool:
    """Whether the pattern is contained. Its first `known` elements were matched before."""
    ends, floor = match.ends, match.floor
    element = 1 if min(limits.max_gap, limits.max_span) < UNLIMITED else known + 1
    while element <= known and floor[ends[element]] == 0:  # no other pattern has moved it since
        element += 1
    for later in range(element, n_elements + 1):
        floor[ends[later]] = 0
    return _settle(index, match, element, n_elements, limits, False)


@helper
def find_next_match(index: ItemTimes, match: Match, n_elements: int, limits: Constraints) -> bool:
    """After one match, find the earliest that starts later."""
    match.floor[match.ends[1]] = match.first[match.ends[1]] + 1
    return _settle(index, match, 1, n_elements, limits, True)


@helper
def _settle(
    index: ItemTimes,
    match: Match,
    element: int,
    n_elements: int,
    limits: Constraints,
    is_moving: bool,
) -> bool:
    """Place the elements from `element` on. `is_moving` says that floors have begun to rise."""
    while element <= n_elements:
        outcome = try_element(index, match, element, limits, is_moving)
        if outcome == NO_PLACE:
            return False
        element, is_moving = next_element(element, outcome), is_moving or outcome != PLACED
    return True


@helper
def try_element(
    index: ItemTimes, match: Match, element: int, limits: Constraints, is_moving: bool
) -> int:
    """Place one element. Where that breaks a limit, raise the floor of the one that must move."""
    ends, floor, first, last = match.ends, match.floor, match.first, match.last
    this, previous = ends[element], ends[element - 1]
    earliest = last[previous] + limits.min_gap + 1 if element > 1 else 0
    if is_moving:
        floor[this] = max(floor[this], earliest)
    if not place_element(index, match, element, max(floor[this], earliest), limits.win_size):
        return NO_PLACE
    if element > 1 and last[this] - first[previous] > limits.max_gap:
        floor[previous] = last[this] - limits.max_gap
        return GAP_TOO_WIDE
    if last[this] - first[ends[1]] > limits.max_span:
        floor[ends[1]] = last[this] - limits.max_span
        return SPAN_TOO_LONG
    return PLACED


@helper
def next_element(element: int, outcome: int) -> int:
    return element + 1 if outcome == PLACED else element - 1 if outcome == GAP_TOO_WIDE else 1

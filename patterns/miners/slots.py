"""The places at which one more item could be inserted into a pattern, in a given sequence.

A pattern of m elements has 2m + 1 slots. Slot 2i is a new element before element i, counted
from 0, and slot 2i + 1 is element i itself. An item fits a slot if it lies after the earliest
match of what precedes the slot, and before the latest match of what follows it.

Sequences are runs of steps here, so a cell that is a join belongs to the event before it.
"""

from typing import NamedTuple, Self

import numpy as np

from patterns.core.events import Events
from patterns.core.pattern import code_of, is_join
from patterns.engine.kernel import Array, helper

NOWHERE = -1


class Poll(NamedTuple):
    """Room for asking several sequences which items fit a slot of one pattern."""

    elements: Array  # element i of the pattern is `path[elements[i]:elements[i + 1]]`
    after: Array  # for each sequence and i: where the earliest match of i elements ends
    before: Array  # and where the latest match of the elements from i on starts
    votes: Array  # the items that fit, each once a sequence
    last_round: Array  # by item
    counts: Array  # by item
    rounds: Array  # one number: how many times a sequence has been asked

    @classmethod
    def for_any_of(cls, events: Events, n_items: int) -> Self:
        size = len(events.codes) + events.n_sequences + 2
        return cls(*(np.zeros(length, np.int64) for length in [size] * 4 + [n_items] * 2 + [1]))


@helper
def find_elements(path: Array, length: int, poll: Poll) -> int:
    """Note where the pattern's elements start, and return their number."""
    n_elements = 0
    for position in range(length):
        poll.elements[n_elements] = position
        n_elements += 1 - is_join(path[position])
    poll.elements[n_elements] = length
    return n_elements


@helper
def next_holder(
    cells: Array, position: int, stop: int, direction: int, path: Array, low: int, high: int
) -> tuple[int, int]:
    """Going from `position` towards `stop`, the bounds of the first event with `path[low:high]`."""
    first_item = code_of(path[low])
    while position != stop:
        if code_of(cells[position]) == first_item:
            start, end, matched = position, position + 1, low + 1
            while is_join(cells[end]):
                matched += matched < high and cells[end] == path[matched]
                end += 1
            if matched == high:
                while is_join(cells[start]):
                    start -= 1
                return start, end
        position += direction
    return NOWHERE, NOWHERE


@helper
def frame(
    cells: Array,
    start: int,
    end: int,
    path: Array,
    n_elements: int,
    poll: Poll,
    row: int,
    tight: bool,
) -> None:
    """Fill a sequence's row of `after` and `before`. If `tight`, it ends with its first match."""
    elements, first = poll.elements, row * (n_elements + 1)
    poll.after[first] = position = start
    for i in range(n_elements):
        _, position = next_holder(cells, position, end, 1, path, elements[i], elements[i + 1])
        poll.after[first + i + 1] = position
    poll.before[first + n_elements] = position = position if tight else end
    for i in range(n_elements - 1, -1, -1):
        position, _ = next_holder(
            cells, position - 1, start - 1, -1, path, elements[i], elements[i + 1]
        )
        poll.before[first + i] = position


@helper
def bounds_of(poll: Poll, n_elements: int, row: int) -> tuple[int, int]:
    first = row * (n_elements + 1)
    return poll.after[first], poll.before[first + n_elements]


@helper
def ask(
    cells: Array, path: Array, n_elements: int, poll: Poll, row: int, slot: int, n_votes: int
) -> int:
    """Add the items that fit a slot in one framed sequence to the votes. Returns their number."""
    i, first = slot >> 1, row * (n_elements + 1)
    start, end = poll.after[first + i], poll.before[first + i + (slot & 1)]
    poll.rounds[0] += 1
    if slot & 1 == 0:
        return vote(cells, start, end, poll, n_votes)
    while True:
        event, start = next_holder(
            cells, start, end, 1, path, poll.elements[i], poll.elements[i + 1]
        )
        if event == NOWHERE:
            return n_votes
        n_votes = vote(cells, event, start, poll, n_votes)


@helper
def vote(cells: Array, start: int, end: int, poll: Poll, n_votes: int) -> int:
    this_round = poll.rounds[0]
    for position in range(start, end):
        item = code_of(cells[position])
        poll.votes[n_votes] = item
        n_votes += poll.last_round[item] != this_round
        poll.last_round[item] = this_round
    return n_votes

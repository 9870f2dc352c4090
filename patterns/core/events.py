"""The flat arrays that hold all the sequences of a database."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from patterns.core.alphabet import Alphabet, Item
from patterns.core.arrays import gather_groups, group_numbers, offsets_of, run_starts, split_groups
from patterns.core.pattern import join_step
from patterns.core.times import Times
from patterns.engine.kernel import Array, kernel
from patterns.errors import PatternsError

# Kernels address a projected database, which may be four cells an item, with 32 bits.
MAX_ITEMS = 500_000_000


@dataclass(frozen=True, eq=False)
class Events:
    """Sequences of events of item codes.

    Event `e` holds `codes[event_offsets[e]:event_offsets[e + 1]]`: one or more, ascending.
    Sequence `s` is the events from `sequence_offsets[s]` to `sequence_offsets[s + 1]`.
    `times`, if there are any, has one time an event, rising strictly within a sequence.
    """

    codes: Array
    event_offsets: Array
    sequence_offsets: Array
    times: Times | None = None

    def __post_init__(self) -> None:
        if len(self.codes) > MAX_ITEMS:
            raise PatternsError(f"a database holds at most {MAX_ITEMS:,} items")

    @classmethod
    def from_rows(
        cls, count: int, sequences: Array, ranks: Array, codes: Array, times: Times | None
    ) -> Self:
        """Group rows, in any order, into `count` sequences.

        Rows of one sequence and one rank are one event, and its time is `times[rank]`.
        """
        events = sequences.astype(np.int64) * (int(ranks.max(initial=0)) + 1) + ranks
        order = np.argsort(events, kind="stable")
        firsts = np.flatnonzero(run_starts(events[order]))
        return cls(
            codes[order].astype(np.int32, copy=False),
            np.append(firsts, len(order)),
            offsets_of(np.bincount(sequences[order[firsts]], minlength=count)),
            None if times is None else times.take(ranks[order[firsts]]),
        ).with_sorted_items()

    @property
    def n_sequences(self) -> int:
        return len(self.sequence_offsets) - 1

    @property
    def n_events(self) -> int:
        return len(self.event_offsets) - 1

    @property
    def has_itemsets(self) -> bool:
        return len(self.codes) > self.n_events

    @property
    def item_offsets(self) -> Array:
        """Where each sequence starts in `codes`."""
        return self.event_offsets[self.sequence_offsets]

    @cached_property
    def elapsed(self) -> Array:
        """For each event, the ticks since its sequence began; without times, its position."""
        ticks = np.arange(self.n_events) if self.times is None else self.times.ticks
        return ticks - ticks[self.sequence_offsets[group_numbers(self.sequence_offsets)]]

    @property
    def steps(self) -> Array:
        """The items as steps: each but the first of an event is a join."""
        steps: Array = join_step(self.codes)
        steps[self.event_offsets[:-1]] -= 1
        return steps

    def decode(self, alphabet: Alphabet, start: int, end: int) -> list[tuple[Item, ...]]:
        """The items of the events from `start` to `end`."""
        offsets = self.event_offsets[start : end + 1]
        items = alphabet.decode(self.codes[offsets[0] : offsets[-1]])
        return split_groups(items, offsets - offsets[0])

    @cached_property
    def is_last_place(self) -> Array:
        """A mask of the items that do not occur again in their sequence."""
        is_last = np.empty(len(self.codes), bool)
        seen_in = np.full(self.codes.max(initial=0) + 1, -1)
        _mark_last_places(self.codes, self.item_offsets, seen_in, is_last, work=len(self.codes))
        return is_last

    def item_supports(self, n_items: int) -> Array:
        """For each item, the number of sequences that hold it."""
        return np.bincount(self.codes[self.is_last_place], minlength=n_items)

    def with_sorted_items(self) -> Self:
        """These events with their items put in order, and repeats within an event dropped."""
        if not self.has_itemsets:
            return self
        is_in_order = np.diff(self.codes, prepend=np.int32(-1)) > 0
        is_in_order[self.event_offsets[:-1]] = True
        if is_in_order.all():
            return self
        keys = np.sort(group_numbers(self.event_offsets) << 32 | self.codes)
        keys = keys[run_starts(keys)]
        sizes = np.bincount(keys >> 32)
        return replace(self, codes=keys.astype(np.int32), event_offsets=offsets_of(sizes))

    def take(self, sequences: Array) -> Self:
        """The sequences at these positions."""
        events, sequence_offsets = gather_groups(self.sequence_offsets, sequences)
        items, event_offsets = gather_groups(self.event_offsets, events)
        times = None if self.times is None else self.times.take(events)
        return type(self)(self.codes[items], event_offsets, sequence_offsets, times)

    def keep_items(self, is_kept: Array) -> Self:
        """Only the items whose codes are marked. The events that remain keep their times."""
        stays = is_kept[self.codes]
        if stays.all():
            return self
        ends = offsets_of(stays)[self.event_offsets]
        is_left = ends[1:] > ends[:-1]
        left = np.flatnonzero(is_left)
        return type(self)(
            self.codes[stays],
            np.append(ends[left], ends[-1]),
            offsets_of(is_left)[self.sequence_offsets],
            (self.times or Times(self.elapsed)).take(left),
        )


@kernel
def _mark_last_places(codes: Array, offsets: Array, seen_in: Array, is_last: Array) -> None:
    for sequence in range(len(offsets) - 1):
        for position in range(offsets[sequence + 1] - 1, offsets[sequence] - 1, -1):
            is_last[position] = seen_in[codes[position]] != sequence
            seen_in[codes[position]] = sequence

"""The flat arrays that hold all the sequences of a database."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from patterns.core.alphabet import Alphabet, Item
from patterns.core.arrays import (
    gather_groups,
    gather_runs,
    group_numbers,
    offsets_of,
    run_starts,
    split_groups,
)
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
    `durations`, likewise, says how long each event lasts, as a state.
    Without `basket_offsets`, each item is an event, and a letter takes four bytes.
    """

    codes: Array
    basket_offsets: Array | None
    sequence_offsets: Array
    times: Times | None = None
    durations: Times | None = None

    def __post_init__(self) -> None:
        if len(self.codes) > MAX_ITEMS:
            raise PatternsError(f"a database holds at most {MAX_ITEMS:,} items")

    @classmethod
    def from_rows(
        cls,
        count: int,
        sequences: Array,
        ranks: Array,
        codes: Array,
        times: Times | None,
        durations: Times | None = None,
    ) -> Self:
        """Group rows, in any order, into `count` sequences.

        Rows of one sequence and one rank are one event, and its time is `times[rank]`.
        `durations` has one for each row.
        """
        is_in_order = (sequences[1:] == sequences[:-1]) & (ranks[1:] >= ranks[:-1])
        if not (is_in_order | (sequences[1:] > sequences[:-1])).all():
            keys = sequences.astype(np.int64) * (int(ranks.max()) + 1) + ranks
            order = np.argsort(keys, kind="stable")
            sequences, ranks, codes = sequences[order], ranks[order], codes[order]
            durations = durations and durations.take(order)
        opens_event, baskets = run_starts(sequences, ranks), None
        if not opens_event.all():
            if durations and (run_starts(durations.ticks) & ~opens_event).any():
                raise PatternsError(
                    "items at one time differ in their durations; to take the rows in the order "
                    "they come, set `time` to False"
                )
            durations = durations and durations.take(opens_event)
            baskets = np.flatnonzero(np.append(opens_event, True))
            sequences, ranks = sequences[opens_event], ranks[opens_event]
        return cls(
            codes.astype(np.int32, copy=False),
            baskets,
            np.searchsorted(sequences, np.arange(count + 1, dtype=sequences.dtype)),
            None if times is None else times.take(ranks),
            durations,
        ).with_sorted_items()

    @cached_property
    def event_offsets(self) -> Array:
        offsets = self.basket_offsets
        return np.arange(len(self.codes) + 1) if offsets is None else offsets

    @property
    def n_sequences(self) -> int:
        return len(self.sequence_offsets) - 1

    @property
    def n_events(self) -> int:
        return len(self.codes) if self.basket_offsets is None else len(self.basket_offsets) - 1

    @property
    def has_itemsets(self) -> bool:
        return len(self.codes) > self.n_events

    @property
    def item_offsets(self) -> Array:
        """Where each sequence starts in `codes`."""
        return self._items_before(self.sequence_offsets)

    def _items_before(self, events: Array) -> Array:
        return events if self.basket_offsets is None else self.basket_offsets[events]

    def sequences_of(self, events: Array) -> Array:
        return np.searchsorted(self.sequence_offsets, events, side="right") - 1

    @property
    def ticks(self) -> Array:
        """For each event, a number that differs within a sequence as the times do."""
        return np.arange(self.n_events) if self.times is None else self.times.ticks

    @cached_property
    def elapsed(self) -> Array:
        """For each event, the ticks since its sequence began; without times, its position."""
        ticks = self.ticks
        return ticks - ticks[self.sequence_offsets[group_numbers(self.sequence_offsets)]]

    @property
    def steps(self) -> Array:
        """The items as steps: each but the first of an event is a join."""
        steps: Array = join_step(self.codes)
        steps[self.event_offsets[:-1]] -= 1
        return steps

    def decode(self, alphabet: Alphabet, start: int, end: int) -> list[tuple[Item, ...]]:
        """The items of the events from `start` to `end`."""
        offsets = self._items_before(np.arange(start, end + 1))
        items = alphabet.decode(self.codes[offsets[0] : offsets[-1]])
        return split_groups(items, offsets - offsets[0])

    @property
    def is_last_place(self) -> Array:
        """A mask of the items that do not occur again in their sequence."""
        return self._last_places[0]

    @cached_property
    def _last_places(self) -> tuple[Array, Array]:
        is_last = np.empty(len(self.codes), bool)
        seen_in, supports = np.zeros((2, self.codes.max(initial=-1) + 1), np.int64)
        _mark_last_places(
            self.codes, self.item_offsets, seen_in, is_last, supports, work=len(is_last)
        )
        return is_last, supports

    def item_supports(self, n_items: int) -> Array:
        """For each item, the number of sequences that hold it."""
        supports = self._last_places[1]
        return np.append(supports, np.zeros(n_items - len(supports), np.int64))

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
        return replace(self, codes=keys.astype(np.int32), basket_offsets=offsets_of(sizes))

    def take(self, sequences: Array) -> Self:
        """The sequences at these positions."""
        return self.take_runs(
            self.sequence_offsets[sequences], self.sequence_offsets[sequences + 1]
        )

    def take_runs(self, starts: Array, ends: Array) -> Self:
        """These runs of events, each as a sequence."""
        events, sequence_offsets = gather_runs(starts, ends)
        items, event_offsets = (
            gather_groups(self.event_offsets, events) if self.has_itemsets else (events, None)
        )
        times = None if self.times is None else self.times.take(events)
        durations = self.durations and self.durations.take(events)
        return type(self)(self.codes[items], event_offsets, sequence_offsets, times, durations)

    def recode(self, new_codes: Array, keep_times: bool = True) -> Self:
        """Give items other codes, in the same order; -1 drops an item, and events left empty.

        The events that remain keep their times, or their positions as times.
        """
        codes, kept = np.empty_like(self.codes), np.empty(self.n_events + 1, np.int32)
        offsets = np.zeros(self.n_events + 1, np.int64), np.zeros(self.n_sequences + 1, np.int64)
        old = self.codes, self.event_offsets, self.sequence_offsets
        n_events = _recode(
            *old, new_codes.astype(np.int32), codes, *offsets, kept, work=2 * len(codes)
        )
        times = self.times if keep_times else None
        if keep_times and n_events < self.n_events:
            times = (self.times or Times(self.elapsed)).take(kept[:n_events])
        return type(self)(
            codes[: offsets[0][n_events]],
            offsets[0][: n_events + 1],
            offsets[1],
            times,
            self.durations and self.durations.take(kept[:n_events]),
        )

    def keep_items(self, is_kept: Array) -> Self:
        return self.recode(np.where(is_kept, np.arange(len(is_kept)), -1))


@kernel
def _recode(
    old_codes: Array,
    old_events: Array,
    old_sequences: Array,
    new_codes: Array,
    codes: Array,
    event_offsets: Array,
    sequence_offsets: Array,
    kept: Array,
) -> int:
    n_items = n_events = event_start = 0
    for sequence in range(len(old_sequences) - 1):
        event = old_sequences[sequence]
        for position in range(old_events[event], old_events[old_sequences[sequence + 1]]):
            code, ends_event = new_codes[old_codes[position]], position + 1 == old_events[event + 1]
            codes[n_items] = code
            n_items += code >= 0
            if ends_event:
                event_offsets[n_events + 1], kept[n_events] = n_items, event
                n_events += n_items > event_start
                event, event_start = event + 1, n_items
        sequence_offsets[sequence + 1] = n_events
    return n_events


@kernel
def _mark_last_places(
    codes: Array, offsets: Array, seen_in: Array, is_last: Array, supports: Array
) -> None:
    for sequence in range(1, len(offsets)):
        for position in range(offsets[sequence] - 1, offsets[sequence - 1] - 1, -1):
            code = codes[position]
            is_last[position] = is_new = seen_in[code] != sequence
            seen_in[code] = sequence
            supports[code] += is_new

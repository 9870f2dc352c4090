"""Where given substrings occur in a text, and in which of its sequences."""

import numpy as np

from patterns.core.arrays import offsets_of
from patterns.core.pattern import code_of
from patterns.core.store import Store
from patterns.core.text import FIRST_ITEM, Text
from patterns.engine.kernel import Array, helper, kernel


def rank_ranges(text: Text, steps: Array, offsets: Array) -> Array:
    """For each pattern, the range of the ranks of the suffixes that start with it."""
    ranges = np.empty((len(offsets) - 1, 2), np.int32)
    wanted = (code_of(steps) + FIRST_ITEM).astype(np.int32, copy=False)
    _search(text.symbols, text.order, wanted, offsets, ranges, work=20 * len(steps))
    return ranges


def ranges_of_results(text: Text, store: Store) -> Array:
    chunks = store.in_chunks(store.results)
    return np.concatenate([rank_ranges(text, *store.flatten(nodes)) for nodes in chunks])


def count_sequences(text: Text, ranges: Array) -> Array:
    return _owners_of(text, ranges, 0)[0]


def list_sequences(text: Text, ranges: Array) -> tuple[Array, Array]:
    """The distinct sequences of each range, and their offsets."""
    offsets = offsets_of(count_sequences(text, ranges))
    return _owners_of(text, ranges, int(offsets[-1]))[1], offsets


def _owners_of(text: Text, ranges: Array, room: int) -> tuple[Array, Array]:
    counts, listed = np.empty(len(ranges), np.int64), np.empty(room + 1, np.int32)
    owners, seen_in = text.owners.take(text.order), np.full(text.n_sequences, -1)
    work = int(np.diff(ranges).sum()) + len(ranges)
    _distinct_owners(owners, ranges, seen_in, counts, listed, work=work)
    return counts, listed[:-1]


@helper
def _compare(symbols: Array, place: int, wanted: Array, start: int, end: int) -> int:
    """Negative, 0 or positive, as the text at `place` is below, equal to or above a pattern."""
    for step in range(end - start):
        if symbols[place + step] != wanted[start + step]:
            return int(symbols[place + step] - wanted[start + step])
    return 0


@kernel
def _search(symbols: Array, order: Array, wanted: Array, offsets: Array, ranges: Array) -> None:
    for pattern in range(len(offsets) - 1):
        start, end = offsets[pattern], offsets[pattern + 1]
        low, above = 0, len(order)
        for side in range(2):
            high = above
            while low < high:
                middle = (low + high) >> 1
                difference = _compare(symbols, order[middle], wanted, start, end)
                above = middle if difference > 0 else above
                low, high = (middle + 1, high) if difference < side else (low, middle)
            ranges[pattern, side] = low


@kernel
def _distinct_owners(
    owners: Array, ranges: Array, seen_in: Array, counts: Array, listed: Array
) -> None:
    """Count them, and list as many as there is room for."""
    total = 0
    for pattern in range(len(counts)):
        before = total
        for rank in range(ranges[pattern, 0], ranges[pattern, 1]):
            listed[min(total, len(listed) - 1)] = owners[rank]
            total += seen_in[owners[rank]] != pattern
            seen_in[owners[rank]] = pattern
        counts[pattern] = total - before

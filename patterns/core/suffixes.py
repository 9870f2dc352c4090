"""Suffix arrays in linear time, by induced sorting (SA-IS; Nong, Zhang and Chan 2009).

A suffix *rises* if it is less than the next one, and *falls* otherwise. A *valley* is a rising
suffix after a falling one. Once the valleys are in order, two passes put all the others in order.
The valleys are sorted by the same method, on a text that has one symbol for each of them.
"""

import numpy as np

from patterns.core.arrays import offsets_of
from patterns.engine.kernel import Array, helper, kernel


def suffix_array(text: Array) -> Array:
    """The starts of the suffixes in order. The text ends with its only 0.

    >>> suffix_array(np.array([2, 1, 3, 1, 3, 1, 0], np.int32)).tolist()  # banana
    [6, 5, 3, 1, 0, 4, 2]
    """
    typed, valleys = np.empty_like(text), np.empty(len(text) // 2 + 1, np.int32)
    sizes = np.zeros(2 * int(text.max()) + 2, np.int32)
    valleys = valleys[_classify(text, typed, sizes, valleys, work=3 * len(text)) :]
    buckets, order = offsets_of(sizes).astype(np.int32), np.empty_like(text)

    def induce(seeds: Array) -> None:
        _induce(typed, seeds, buckets[:-1].copy(), buckets[1:].copy(), order, work=6 * len(text))

    induce(valleys)  # this sorts the stretches from each valley to the next
    names = np.empty(len(text) // 2 + 1, np.int32)
    n_names = _name_valleys(typed, order, names, work=4 * len(text))
    names = names.take(valleys >> 1)
    induce(valleys.take(inverse(names) if n_names == len(valleys) else suffix_array(names)))
    return order


def inverse(permutation: Array) -> Array:
    inverted = np.empty_like(permutation)
    _invert(permutation, inverted, work=len(permutation))
    return inverted


def common_prefixes(text: Array, order: Array, ranks: Array, stop: int) -> Array:
    """By rank, the symbols above `stop` that a suffix shares with the last (Kasai et al. 2001)."""
    shared = np.zeros_like(text)
    _compare_neighbours(text, order, ranks, stop, shared, work=4 * len(text))
    return shared


@helper
def rises(typed_symbol: int) -> int:
    return typed_symbol & 1


@helper
def is_valley(typed: Array, place: int) -> bool:
    return place > 0 and rises(typed[place]) > rises(typed[place - 1])


@kernel
def _classify(text: Array, typed: Array, sizes: Array, valleys: Array) -> int:
    """Make each symbol twice itself, plus 1 if it rises. Returns where the valleys start."""
    after, slot = 1, len(valleys) - 1
    typed[len(text) - 1], sizes[after] = after, 1
    for place in range(len(text) - 2, -1, -1):
        symbol = 2 * text[place] + (2 * text[place] < after)
        typed[place], valleys[slot] = symbol, place + 1
        sizes[symbol] += 1
        slot -= rises(after) > rises(symbol)
        after = symbol
    return slot + 1


@kernel
def _induce(typed: Array, valleys: Array, heads: Array, tails: Array, order: Array) -> None:
    """Each suffix that is met puts the one before it in its bucket. 0 is also an empty slot."""
    for rank in range(len(order)):
        order[rank] = 0
    for valley in valleys:
        order[heads[typed[valley]]] = valley
        heads[typed[valley]] += 1
    for rank in range(len(order)):
        before = order[rank] - 1
        if before >= 0 and not rises(typed[before]):
            order[heads[typed[before]]] = before
            heads[typed[before]] += 1
    for rank in range(len(order) - 1, -1, -1):
        before = order[rank] - 1
        if before >= 0 and rises(typed[before]):
            tails[typed[before]] -= 1
            order[tails[typed[before]]] = before


@kernel
def _name_valleys(typed: Array, order: Array, names: Array) -> int:
    """Number the distinct stretches. Valleys are never adjacent, so half a place is a key."""
    n_valleys = 0
    for place in order:
        order[n_valleys] = place
        n_valleys += is_valley(typed, place)
    name = names[order[0] >> 1] = 0
    for rank in range(1, n_valleys):
        this, last, step = order[rank], order[rank - 1], 0
        while typed[this + step] == typed[last + step]:
            if step and is_valley(typed, this + step):
                break
            step += 1
        name += typed[this + step] != typed[last + step]
        names[this >> 1] = name
    return name + 1


@kernel
def _invert(permutation: Array, inverted: Array) -> None:
    for position in range(len(permutation)):
        inverted[permutation[position]] = position


@kernel
def _compare_neighbours(text: Array, order: Array, ranks: Array, stop: int, shared: Array) -> None:
    length = 0  # the next suffix in the text shares at most one symbol less
    for place in range(len(text) - 1):
        other = order[ranks[place] - 1]
        while text[place + length] == text[other + length] > stop:
            length += 1
        shared[ranks[place]] = length
        length = max(length - 1, 0)

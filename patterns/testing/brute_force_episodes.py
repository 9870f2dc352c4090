"""Episodes straight from their definitions, on whole times. Shares no code with the miner."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf
from typing import Any

from patterns.testing.brute_force import PlainPattern, PlainSequence


@dataclass(frozen=True)
class Counting:
    count: str = "minimal"
    window: Any = inf
    min_gap: Any = 0
    max_gap: Any = inf
    parallel: bool = False


def intervals(
    sequence: PlainSequence, episode: PlainPattern, how: Counting
) -> set[tuple[int, int]]:
    """The first and the last time of every occurrence."""
    if how.parallel:
        found = {(time, time) for time, items in sequence if episode[0][0] in items}
        for item in episode[0][1:]:
            times = [time for time, items in sequence if item in items]
            found = {(min(first, t), max(last, t)) for first, last in found for t in times}
    else:
        found = {(time, time) for time, items in sequence if items.issuperset(episode[0])}
        for element in episode[1:]:
            found = {
                (first, time)
                for first, last in found
                for time, items in sequence
                if items.issuperset(element) and how.min_gap < time - last <= how.max_gap
            }
    return {(first, last) for first, last in found if last - first < how.window}


def minimal(found: set[tuple[int, int]]) -> set[tuple[int, int]]:
    return {a for a in found if not any(a != b and a[0] <= b[0] and b[1] <= a[1] for b in found)}


def support(sequences: Sequence[PlainSequence], episode: PlainPattern, how: Counting) -> int:
    """The sum of the sequences' counts.

    >>> stream = [(time, frozenset(item)) for time, item in enumerate("abacbc")]
    >>> support([stream], (("a",), ("b",), ("c",)), Counting(window=9))
    2
    """
    return sum(_count(intervals(sequence, episode, how), how) for sequence in sequences)


def _count(found: set[tuple[int, int]], how: Counting) -> int:
    if how.count == "minimal":
        return len(minimal(found))
    if how.count == "starts":
        return len({first for first, _ in found})
    if how.count == "windows":
        return len({t for first, last in found for t in range(last - how.window + 1, first + 1)})
    longest: dict[tuple[int, int], int] = {}  # chain of disjoint occurrences that ends with each
    for this in sorted(found):
        longest[this] = 1 + max(
            (n for other, n in longest.items() if other[1] < this[0]), default=0
        )
    return max(longest.values(), default=0)


def frequent_episodes(
    sequences: Sequence[PlainSequence], min_count: int, how: Counting, max_length: float = inf
) -> dict[PlainPattern, int]:
    """Try every set of items, or every item after every frequent serial episode."""
    items = sorted({item for sequence in sequences for _, event in sequence for item in event})
    candidates: list[PlainPattern] = [((item,),) for item in items]
    if how.parallel:
        sizes = [size for size in range(1, len(items) + 1) if size <= max_length]
        candidates = [(chosen,) for size in sizes for chosen in combinations(items, size)]
    frequent = {}
    while candidates:
        *start, last = episode = candidates.pop()
        if (count := support(sequences, episode, how)) >= min_count:
            frequent[episode] = count
            if sum(map(len, episode)) < max_length and not how.parallel:
                candidates += [(*episode, (item,)) for item in items]
                candidates += [(*start, (*last, item)) for item in items if item > last[-1]]
    return frequent

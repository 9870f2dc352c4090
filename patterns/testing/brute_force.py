"""Sequential patterns straight from their definitions. Slow, and shares no code with any miner."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import inf
from typing import Any, TypeAlias

PlainPattern: TypeAlias = tuple[tuple[str, ...], ...]
PlainSequence: TypeAlias = Sequence[tuple[Any, frozenset[str]]]  # (time, items), in order


@dataclass(frozen=True)
class Gaps:
    win_size: Any = 0
    min_gap: Any = 0
    max_gap: Any = inf
    max_span: Any = inf


def contains(sequence: PlainSequence, pattern: PlainPattern, gaps: Gaps) -> bool:
    """Try every run of events, from l to u, for every element.

    >>> contains([(1, frozenset("a")), (5, frozenset("b"))], (("a",), ("b",)), Gaps(max_gap=3))
    False
    """
    runs = [
        (
            sequence[low][0],
            sequence[high][0],
            frozenset().union(*(items for _, items in sequence[low : high + 1])),
        )
        for low, high in combinations_with_replacement(range(len(sequence)), 2)
        if sequence[high][0] - sequence[low][0] <= gaps.win_size
    ]
    # Partial matches: the time at which the first element starts, and those of the latest one.
    matches = {(start, start, end) for start, end, items in runs if items.issuperset(pattern[0])}
    for element in pattern[1:]:
        matches = {
            (origin, start, end)
            for origin, last_start, last_end in matches
            for start, end, items in runs
            if items.issuperset(element)
            and start - last_end > gaps.min_gap
            and end - last_start <= gaps.max_gap
        }
    return any(end - origin <= gaps.max_span for origin, _, end in matches)


def frequent_patterns(
    sequences: Sequence[PlainSequence], min_count: int, gaps: Gaps, max_length: float = inf
) -> dict[PlainPattern, int]:
    """Try every item after every frequent pattern: a pattern's prefix is at least as frequent."""
    items = sorted({item for sequence in sequences for _, event in sequence for item in event})
    frequent: dict[PlainPattern, int] = {}
    candidates: list[PlainPattern] = [((item,),) for item in items]
    while candidates:
        pattern = candidates.pop()
        support = sum(contains(sequence, pattern, gaps) for sequence in sequences)
        if support >= min_count and sum(map(len, pattern)) <= max_length:
            frequent[pattern] = support
            *start, last = pattern
            candidates += [(*pattern, (item,)) for item in items]
            candidates += [(*start, (*last, item)) for item in items if item > last[-1]]
    return frequent

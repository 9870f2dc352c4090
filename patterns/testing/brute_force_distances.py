"""Distances straight from their definitions, on plain lists."""

import math
from collections.abc import Callable, Hashable, Sequence, Set
from typing import Any

Plain = Sequence[Hashable]


def edit_distance(
    x: Plain,
    y: Plain,
    indel: float = 1,
    cost: Callable[[Any, Any], float] = lambda a, b: 1,
    swaps: bool = False,
) -> float:
    """The cheapest edits from x to y. With `swaps`, two neighbours may change places for 1.

    >>> edit_distance("abcd", "abdc"), edit_distance("abcd", "abdc", swaps=True)
    (2, 1)
    """
    best = {(i, j): (i + j) * indel for i in range(len(x) + 1) for j in range(len(y) + 1)}
    for i, a in enumerate(x, 1):
        for j, b in enumerate(y, 1):
            ways = [best[i - 1, j] + indel, best[i, j - 1] + indel]
            ways.append(best[i - 1, j - 1] + (0 if a == b else cost(a, b)))
            if swaps and i > 1 and j > 1 and (x[i - 2], a) == (b, y[j - 2]):
                ways.append(best[i - 2, j - 2] + 1)
            best[i, j] = min(ways)
    return best[len(x), len(y)]


def hamming(x: Plain, y: Plain) -> float:
    return sum(a != b for a, b in zip(x, y, strict=False)) + abs(len(x) - len(y))


def _numbered(x: Plain) -> list[tuple[Hashable, int]]:
    return [(item, list(x[:position]).count(item)) for position, item in enumerate(x)]


def rangdiff(x: Plain, y: Plain) -> float:
    a, b = _numbered(x), _numbered(y)
    shifts = [abs(a.index(item) - b.index(item)) for item in a if item in b]
    if not shifts:
        return a != b
    return min(1, sum(shifts) / len(shifts) / (max(len(a), len(b)) / 2))


def meanlen(x: Plain, y: Plain) -> float:
    shorter, longer = sorted((_numbered(x), _numbered(y)), key=len)
    pieces: list[int] = []
    for position, item in enumerate(shorter):
        before = shorter[position - 1]
        if (
            position
            and {before, item} <= {*longer}
            and longer.index(item) == longer.index(before) + 1
        ):
            pieces[-1] += 1
        else:
            pieces.append(0)
    if not any(pieces):
        return shorter != longer
    return min(1, -math.log(sum(pieces) / len(pieces) / (len(shorter) - 1)) / 7)


def jaccard(x: Set[Any], y: Set[Any]) -> float:
    return 1 - len(x & y) / len(x | y) if x or y else 0


def cosine(x: Set[Any], y: Set[Any]) -> float:
    return 1 - len(x & y) / math.sqrt(len(x) * len(y)) if x and y else x != y


DISTANCES: dict[str, Callable[[Plain, Plain], float]] = {
    "levenshtein": edit_distance,
    "osa": lambda x, y: edit_distance(x, y, swaps=True),
    "hamming": hamming,
    "lcs": lambda x, y: edit_distance(x, y, cost=lambda a, b: 2),
    "rangdiff": rangdiff,
    "meanlen": meanlen,
    "geomean": lambda x, y: math.sqrt(rangdiff(x, y) * meanlen(x, y)),
}

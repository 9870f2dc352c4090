"""Substrings and undirected sequences straight from their definitions."""

from collections import Counter
from collections.abc import Sequence
from math import inf

_COMPLEMENTS = str.maketrans("ACGT", "TGCA")


def frequent_strings(
    strings: Sequence[str],
    min_count: int,
    count: str,
    undirected: bool = False,
    complement: bool = False,
    keep: str = "all",
    max_length: float = inf,
) -> dict[str, int]:
    """Cut out every substring of every string. With `complement`, none crosses an N.

    >>> frequent_strings(["abab"], 2, "occurrences")
    {'a': 2, 'ab': 2, 'b': 2}
    """

    def shown(word: str) -> str:
        reverse = word[::-1].translate(_COMPLEMENTS) if complement else word[::-1]
        return min(word, reverse) if undirected else word

    supports: Counter[str] = Counter()
    for string in strings:
        ends = range(len(string) + 1)
        words = [
            string[start:end] for start in ends for end in ends if 0 < end - start <= max_length
        ]
        if complement:
            words = [shown(word) for word in words if "N" not in word]
        elif undirected:
            words = [word for word in words + [word[::-1] for word in words] if word == shown(word)]
        supports.update(set(words) if count == "sequences" else words)

    frequent = {word: support for word, support in supports.items() if support >= min_count}
    supports[""] = len(strings) if count == "sequences" else 0
    dropped = {
        specific if keep == "generators" else general
        for specific in frequent
        for general in (shown(specific[1:]), shown(specific[:-1]))
        if keep == "maximal" or (keep != "all" and supports[general] == supports[specific])
    }
    return {word: support for word, support in frequent.items() if word not in dropped}

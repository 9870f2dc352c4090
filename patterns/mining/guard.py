"""Stopping a threshold that is too low before it takes the machine down."""

import math

import numpy as np

from patterns.core.pattern import element_offsets
from patterns.core.tree import Rows
from patterns.errors import PatternsError


def too_many(max_patterns: int, min_count: int) -> PatternsError:
    return PatternsError(
        f"more than {max_patterns:,} patterns have a support of {min_count:,} or more; raise "
        "`min_support`, set `max_length`, or raise `max_patterns` if you have the memory"
    )


def implied_patterns(rows: Rows, min_length: int) -> float:
    """A lower bound on the number of frequent patterns, from the longest one in these rows.

    Whatever a frequent pattern contains is frequent too. On long sequences, that shows in a moment
    what finding the patterns one by one would take hours and all the memory to show.
    """
    if not len(rows.lengths):
        return 0
    steps = rows.steps_to(int(rows.lengths.argmax()))[min_length - 1 :]
    elements = np.split(steps, element_offsets(steps)[:-1])
    by_thinning = sum(
        math.log2(2 ** min(len(element), 99) - 1) for element in elements if len(element)
    )
    by_deleting, ending_with = 0.0, dict[bytes, float]()
    for key in (element.tobytes() for element in elements[1:]):
        by_deleting, ending_with[key] = (
            2 * by_deleting + 1 - ending_with.get(key, 0),
            by_deleting + 1,
        )
        if by_deleting > 1e30:
            break
    return max(by_deleting, 2 ** min(by_thinning, 99) - 1)

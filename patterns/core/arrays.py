"""Ragged arrays: group `i` of a flat array is `values[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from patterns.engine.kernel import Array

Value = TypeVar("Value")


def offsets_of(sizes: ArrayLike) -> Array:
    """The offsets of groups that have these sizes."""
    sizes = np.asarray(sizes)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def group_numbers(offsets: Array) -> Array:
    """For each value, the number of its group."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def gather_groups(offsets: Array, groups: Array) -> tuple[Array, Array]:
    """The positions of the values of some groups, and the offsets that those groups then have."""
    sizes = offsets[groups + 1] - offsets[groups]
    gathered = offsets_of(sizes)
    return np.repeat(offsets[groups] - gathered[:-1], sizes) + np.arange(gathered[-1]), gathered


def split_groups(values: Sequence[Value], offsets: Array) -> list[tuple[Value, ...]]:
    return [tuple(values[start:end]) for start, end in pairwise(offsets.tolist())]


def run_starts(*columns: Array) -> Array:
    """A mask of the rows that differ from the row before them."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def renumber(numbers: Array) -> tuple[Array, Array]:
    """The distinct non-negative numbers in order, and each number's position among them."""
    if len(numbers) and numbers.max() > 8 * len(numbers) + 1_000_000:
        return np.unique(numbers, return_inverse=True)
    present = np.zeros(numbers.max(initial=0) + 1, bool)
    present[numbers] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1).take(numbers)

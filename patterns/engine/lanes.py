"""Doing the same arithmetic for many problems at once, one in each lane of a vector.

A table has a column for each lane. A kernel loads a row, adds, subtracts and compares it, and
stores it. Interpreted, lanes are a NumPy array; compiled, they stay in vector registers.
"""

import numpy as np
from numpy.typing import DTypeLike

from patterns.engine.kernel import Array, helper

LANE_BYTES = 128
_CACHE_LINE = 64


def lane_count(dtype: DTypeLike) -> int:
    return LANE_BYTES // np.dtype(dtype).itemsize


def lane_table(n_rows: int, dtype: DTypeLike) -> Array:
    """Zeros, placed so that no vector straddles two cache lines."""
    memory = np.zeros(n_rows * LANE_BYTES + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return (
        memory[start : start + n_rows * LANE_BYTES].view(dtype).reshape(n_rows, lane_count(dtype))
    )


@helper
def load(table: Array, row: int) -> Array:
    return np.array(np.asarray(table)[row])


@helper
def store(table: Array, row: int, values: Array) -> None:
    np.asarray(table)[row] = values


def smaller(first: Array, second: Array | int) -> Array:
    return np.minimum(first, second)


def larger(first: Array, second: Array | int) -> Array:
    return np.maximum(first, second)

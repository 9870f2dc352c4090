"""Substrings in little memory, however long they are: as places in a text, or packed in words."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from patterns.core.arrays import gather_runs
from patterns.core.pattern import sequence_step
from patterns.core.store import Store
from patterns.core.text import FIRST_ITEM
from patterns.engine.kernel import Array


@dataclass(frozen=True, eq=False)
class Spans(Store):
    """Each pattern is where one of its occurrences starts in the symbols of a `Text`."""

    symbols: Array
    starts: Array
    supports: Array
    level_offsets: Array

    def flatten(self, nodes: Array) -> tuple[Array, Array]:
        starts = self.starts[nodes]
        places, offsets = gather_runs(starts, starts + self.lengths_of(nodes))
        return sequence_step(self.symbols[places] - FIRST_ITEM), offsets

    def keep(self, is_result: Array) -> Self:
        nodes = np.flatnonzero(is_result)
        level_offsets = np.searchsorted(nodes, self.level_offsets)
        return type(self)(self.symbols, self.starts[nodes], self.supports[nodes], level_offsets)


@dataclass(frozen=True, eq=False)
class Words(Store):
    """Patterns of one `length`. Each is a number whose digits, of `bits` bits, index `codes`."""

    words: Array
    supports: Array
    length: int
    bits: int
    codes: Array

    @property
    def level_offsets(self) -> Array:  # type: ignore[override]
        return np.array([0] * (self.length + 1) + [len(self.words)])

    def flatten(self, nodes: Array) -> tuple[Array, Array]:
        shifts = self.bits * np.arange(self.length, dtype=self.words.dtype)[::-1]
        digits = self.words[nodes, np.newaxis] >> shifts & (1 << self.bits) - 1
        steps = sequence_step(self.codes).take(digits.ravel())
        return steps, self.length * np.arange(len(nodes) + 1)

    def keep(self, is_result: Array) -> Self:
        return replace(self, words=self.words[is_result], supports=self.supports[is_result])

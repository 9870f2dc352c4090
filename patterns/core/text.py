"""A database of single items as one long text, in which substrings can be looked up."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from patterns.core.alphabet import Alphabet
from patterns.core.events import Events
from patterns.core.suffixes import common_prefixes, inverse, suffix_array
from patterns.engine.kernel import Array

# An item's symbol is `FIRST_ITEM` plus its code. No substring has a `BREAK`.
END, BREAK, FIRST_ITEM = range(3)


@dataclass(frozen=True, eq=False)
class Text:
    """The sequences, with a `BREAK` round each and in place of each wildcard, and then `END`.

    With a `mirror`, which gives each item's code on the way back, the text goes on with its own
    reflection. What lies `n` symbols from its start then lies, mirrored, `n` symbols from `END`.
    """

    symbols: Array
    breaks: Array  # the one before each sequence, and the one after the last
    mirror: Array | None

    @classmethod
    def of(
        cls, events: Events, alphabet: Alphabet, mirror: Array | None, codes: Array | None = None
    ) -> Self:
        """`codes` translates events that have another alphabet; -1 is an item that this lacks."""
        symbol_of = np.arange(FIRST_ITEM, FIRST_ITEM + len(alphabet) + 1, dtype=np.int32)
        symbol_of[np.append(alphabet.is_wildcard, True)] = BREAK
        items = (symbol_of if codes is None else symbol_of[codes]).take(events.codes)
        parts = [np.insert(items, events.sequence_offsets, BREAK)]
        if mirror is not None:
            mirrored = np.append([END, BREAK], FIRST_ITEM + mirror).astype(np.int32)
            parts.append(mirrored.take(parts[0][-2::-1]))
        symbols = np.concatenate([*parts, np.array([END], np.int32)])
        return cls(symbols, events.sequence_offsets + np.arange(events.n_sequences + 1), mirror)

    @property
    def n_sequences(self) -> int:
        return len(self.breaks) - 1

    @cached_property
    def order(self) -> Array:
        """The suffix array: the places, in the order of what follows them."""
        return suffix_array(self.symbols)

    @cached_property
    def ranks(self) -> Array:
        """Each place's position in `order`."""
        return inverse(self.order)

    @cached_property
    def shared(self) -> Array:
        """By rank, how many items a suffix has in common with the one before it."""
        return common_prefixes(self.symbols, self.order, self.ranks, BREAK)

    @cached_property
    def reach(self) -> Array:
        """By rank, how many items a suffix has before its first break."""
        stops = np.flatnonzero(self.symbols <= BREAK).astype(np.int32)
        reach: Array = np.repeat(stops, np.diff(stops, prepend=-1)).take(self.order) - self.order
        return reach

    @cached_property
    def owners(self) -> Array:
        """For each place that has an item, its sequence."""
        forward = np.repeat(np.arange(self.n_sequences, dtype=np.int32), np.diff(self.breaks))
        spare = np.zeros(1, np.int32)
        backward = [] if self.mirror is None else [forward[::-1]]
        return np.concatenate([forward, spare, *backward, spare])

    def reflected(self, starts: Array, lengths: Array | int) -> Array:
        """Where the mirror images of these substrings start."""
        return np.asarray(len(self.symbols) - 1 - starts - lengths)

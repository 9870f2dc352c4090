"""Undirected sequences by growth at both ends, which reaches each of them exactly once.

The code word of a sequence reads it from the middle outwards, in whichever of its two directions
gives the smaller word. Every prefix of such a word is one too, so patterns grow by a pair of items.
Only while a pattern is symmetric does the order of that pair matter: the smaller must come first.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, overload

import numpy as np

from patterns.core.alphabet import Item, item_order
from patterns.core.arrays import offsets_of, run_starts
from patterns.core.molecules import mirror_of
from patterns.core.spans import Spans
from patterns.core.store import Store
from patterns.core.text import BREAK, FIRST_ITEM, Text
from patterns.engine.kernel import Array
from patterns.miners.job import AtLeast, Job
from patterns.miners.registry import miner


@overload
def code_word(sequence: str) -> str: ...  # type: ignore[overload-overlap]
@overload
def code_word(sequence: Sequence[Item]) -> tuple[Item, ...]: ...
def code_word(sequence: Sequence[Item]) -> str | tuple[Item, ...]:
    """The canonical code word of an undirected sequence: the same for it and for its reverse.

    It has the middle item, if there is one, and then the items on either side, pair by pair.
    Of the two words that the two directions give, it is the smaller.

    >>> code_word("data"), code_word("rules"), code_word("selur")
    ('atda', 'leusr', 'leusr')
    >>> code_word(["login", "search", "buy"])
    ('search', 'buy', 'login')
    """
    items = list(sequence)
    outwards = sorted(range(len(items)), key=lambda place: abs(2 * place + 1 - len(items)))
    words = ([reading[place] for place in outwards] for reading in (items, items[::-1]))
    word = min(words, key=lambda word: list(map(item_order, word)))
    return "".join(map(str, word)) if isinstance(sequence, str) else tuple(word)


class Level(NamedTuple):
    """The occurrences of the candidates of one length, in the text and in its reflection."""

    length: int
    starts: Array
    patterns: Array  # equal for the occurrences of one candidate
    is_symmetric: Array

    def take(self, rows: Array) -> "Level":
        return Level(self.length, self.starts[rows], self.patterns[rows], self.is_symmetric[rows])


@miner(finds="undirected", options=["count", "complement"])
def middle_out(job: Job) -> Iterator[Store | AtLeast]:
    """Undirected sequences, grown at both ends as the textbook does."""
    complement = job.options.get("complement", False)
    mirror = mirror_of(job.db.alphabet, complement)
    text = Text.of(job.db.events, job.db.alphabet, mirror)
    mirrored = np.append([BREAK] * FIRST_ITEM, FIRST_ITEM + mirror)
    counts_sequences = job.options["count"] == "sequences"

    # Odd lengths grow from one item, and even lengths from nothing.
    places = np.flatnonzero(text.symbols > BREAK)
    items, reflections = text.symbols[places], mirrored[text.symbols[places]]
    single = Level(1, places, items.astype(np.int64), items == reflections)
    empty = Level(0, places, np.zeros(len(places), np.int64), np.ones(len(places), bool))
    waiting = [single.take(items <= reflections), _grown(empty, text.symbols, mirrored)]

    found: list[tuple[Array, Array]] = [(places[:0], places[:0])]
    n_found = 0
    while any(len(level.starts) for level in waiting) and waiting[0].length <= job.max_length:
        level, firsts, counts = _counted(waiting.pop(0), text, counts_sequences)
        job.work.update(candidates=len(counts), scans=1)
        # A palindrome was met on both strands. Its halved count is no bound on longer patterns.
        supports = counts >> (level.is_symmetric[firsts] & complement & (not counts_sequences))
        is_result = (supports >= job.min_count) & (level.length >= job.min_length)
        found.append(_in_order(text, level, firsts[is_result], supports[is_result]))
        yield AtLeast(n_found := n_found + int(is_result.sum()))
        frequent = level.take(counts[level.patterns] >= job.min_count)
        waiting.append(_grown(frequent, text.symbols, mirrored))
    starts, supports = map(np.concatenate, zip(*found, strict=True))
    yield Spans(text.symbols, starts, supports, offsets_of([len(level) for level, _ in found]))


def _grown(level: Level, symbols: Array, mirrored: Array) -> Level:
    """Add the item before and the item after each occurrence, if they make a code word."""
    before, after = symbols[level.starts - 1], mirrored[symbols[level.starts + level.length]]
    is_allowed = (np.minimum(before, after) > BREAK) & (~level.is_symmetric | (before <= after))
    _, pairs = np.unique(before * np.int64(len(mirrored)) + after, return_inverse=True)
    patterns, is_symmetric = level.patterns << 32 | pairs, level.is_symmetric & (before == after)
    return Level(level.length + 2, level.starts - 1, patterns, is_symmetric).take(is_allowed)


def _counted(level: Level, text: Text, counts_sequences: bool) -> tuple[Level, Array, Array]:
    """The level with its candidates numbered, and each one's first row and count."""
    counted = text.owners[level.starts] if counts_sequences else level.starts
    order = np.lexsort((counted, level.patterns))
    level = level.take(order)
    is_first = run_starts(level.patterns)
    numbers = np.cumsum(is_first) - 1
    counts = np.bincount(numbers[run_starts(numbers, counted[order])])
    return level._replace(patterns=numbers), np.flatnonzero(is_first), counts


def _in_order(text: Text, level: Level, rows: Array, supports: Array) -> tuple[Array, Array]:
    """Results are shown as the smaller of their two readings, and sorted by it."""
    starts = level.starts[rows]
    ranks = np.minimum(text.ranks[starts], text.ranks[text.reflected(starts, level.length)])
    order = np.argsort(ranks)
    return text.order[ranks[order]], supports[order]

"""Frequent substrings, read off a suffix tree in time that is linear in the text and the answer.

The suffixes that start with a substring are neighbours in the suffix array, so a substring is a
range of ranks and a length. Its occurrences are the size of that range.
"""

from collections.abc import Iterator

import numpy as np

from patterns.core.spans import Spans
from patterns.core.store import Store
from patterns.core.text import Text
from patterns.core.tree import ABSENT
from patterns.engine.kernel import Array
from patterns.miners import kmers
from patterns.miners.job import AtLeast, Job
from patterns.miners.registry import miner
from patterns.miners.suffix_tree import Edges, Listing, frequent_edges

EVERY_KEEP = ("closed", "maximal", "generators")


@miner(finds="substrings", options=["count"], prunes_for=EVERY_KEEP)
def substrings(job: Job) -> Iterator[Store | AtLeast]:
    """Runs of adjacent items, from a suffix array."""
    return frequent_strings(job, None)


def frequent_strings(job: Job, mirror: Array | None) -> Iterator[Store | AtLeast]:
    """With a `mirror`, a string and its reflection are one pattern."""
    job.work.update(scans=1)
    if kmers.can_count(job):
        yield kmers.frequent_words(job, mirror)
        return
    text = job.remembered("text", lambda: Text.of(job.db.events, job.db.alphabet, mirror))
    counts_sequences = job.options["count"] == "sequences"
    # Whether a string is a generator depends on those that are one item shorter.
    lengths = job.min_length - 1, job.max_length
    edges = frequent_edges(text, job.min_count, *lengths, counts_sequences)
    job.work.update(candidates=len(edges.supports))
    if job.options.get("complement") and not counts_sequences:
        edges = _with_palindromes_halved(text, edges)
        edges = edges.take(edges.supports >= job.min_count)
    if job.keep != "all":
        edges = _condensed(text, edges, job.keep, text.n_sequences if counts_sequences else 0)
    edges = edges._replace(shortest=np.maximum(edges.shortest, job.min_length))
    edges = edges.take(edges.shortest <= edges.longest)
    yield AtLeast(int((edges.longest - edges.shortest + 1).sum()) // (1 if mirror is None else 2))

    listing = Listing.of(edges)
    starts = text.order.take(edges.first).take(listing.edges)
    found = Spans(text.symbols, starts, edges.supports.take(listing.edges), listing.level_offsets)
    if mirror is not None:  # keep the smaller of the two readings
        reflections = text.reflected(starts, listing.lengths)
        found = found.keep(text.ranks.take(reflections) >= listing.first)
    yield found


def _with_palindromes_halved(text: Text, edges: Edges) -> Edges:
    """A reverse-complement palindrome was counted on both strands, but is one place.

    Its occurrences lie symmetrically about the middle of the text, so their mean gives the one
    length at which an edge can have a palindrome. That length becomes an edge of its own.
    """
    totals = text.order.astype(np.int64)
    np.cumsum(totals, out=totals)
    sums = totals[edges.end - 1] - totals[edges.first - 1]
    del totals
    lengths = text.reflected(2 * sums // (edges.end - edges.first), 0)
    split = np.flatnonzero((edges.shortest <= lengths) & (lengths <= edges.longest))
    ranks = text.ranks[text.reflected(text.order[edges.first[split]], lengths[split])]
    split = split[(edges.first[split] <= ranks) & (ranks < edges.end[split])]

    copies = np.ones(len(lengths), np.int8)
    copies[split] = 3
    edges, lengths = Edges(*(np.repeat(column, copies) for column in edges)), lengths[split]
    middles = split + 2 * np.arange(len(split)) + 1
    edges.longest[middles - 1], edges.shortest[middles + 1] = lengths - 1, lengths + 1
    edges.shortest[middles] = edges.longest[middles] = lengths
    edges.supports[middles] //= 2
    return edges.take(edges.shortest <= edges.longest)


def _condensed(text: Text, edges: Edges, keep: str, support_of_empty: int) -> Edges:
    """The closed, maximal or generator strings, each as an edge of one length.

    The support is constant along an edge, so only its last string can be closed or maximal, and
    only its first a generator. That string is then compared with its neighbours on both sides.
    """
    is_kept = np.ones(len(edges.supports), bool)

    def drop_redundant(general: Array) -> None:
        """`general` has, for each edge, that of a string which is one item shorter."""
        is_redundant = general != ABSENT
        if keep != "maximal":
            is_redundant &= edges.supports[general] == edges.supports
        is_kept[is_redundant if keep == "generators" else general[is_redundant]] = False

    candidates = Listing.of(edges._replace(shortest=edges.longest))
    drop_redundant(candidates.locate(edges.first, edges.shortest - 1))
    lengths = edges.longest
    if keep == "generators":
        lengths = edges.shortest
        candidates = Listing.of(edges._replace(longest=lengths))
        is_kept[(lengths == 1) & (edges.supports == support_of_empty)] = False

    starts = text.order.take(edges.first)
    if text.mirror is None:
        drop_redundant(candidates.locate(text.ranks.take(starts + 1), lengths - 1))
    else:  # a string's left side is its reflection's right side
        twins = candidates.locate(text.ranks.take(text.reflected(starts, lengths)), lengths)
        is_kept &= (twins != ABSENT) & is_kept[twins]
    return edges._replace(shortest=lengths, longest=lengths).take(is_kept)

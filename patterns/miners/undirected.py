"""Undirected sequences, where a substring and its reverse are one pattern.

The text is followed by its own reflection, so one suffix array counts both directions.
"""

from collections.abc import Iterator

from patterns.core.molecules import mirror_of
from patterns.core.store import Store
from patterns.miners.job import AtLeast, Job
from patterns.miners.registry import miner
from patterns.miners.substrings import EVERY_KEEP, frequent_strings


@miner(finds="undirected", options=["count", "complement"], prunes_for=EVERY_KEEP)
def undirected(job: Job) -> Iterator[Store | AtLeast]:
    """Substrings that read either way, or on either strand, from a suffix array."""
    return frequent_strings(job, mirror_of(job.db.alphabet, job.options.get("complement", False)))

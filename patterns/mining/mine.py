"""`mine`: from a database and a threshold to its frequent patterns."""

import numpy as np

from patterns.core.database import SequenceDatabase
from patterns.core.events import MAX_ITEMS
from patterns.core.tree import PatternTree
from patterns.engine.progress import Progress
from patterns.engine.tasks import available_cores
from patterns.errors import PatternsError
from patterns.miners.job import Job
from patterns.miners.registry import get_miner
from patterns.mining.guard import implied_patterns, too_many
from patterns.mining.pattern_set import PatternSet
from patterns.mining.thresholds import count_for, positive


def mine(
    db: SequenceDatabase,
    min_support: float | str | None = None,
    *,
    algorithm: str = "auto",
    min_length: int = 1,
    max_length: int | None = None,
    max_patterns: int | None = 20_000_000,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> PatternSet:
    """Find every pattern that at least `min_support` sequences contain.

    A sequence contains a pattern if each element of the pattern is a subset of one of its
    events, and those events come in the same order.

    >>> import patterns as pt
    >>> found = pt.mine(pt.load_example("textbook"), min_support=2)
    >>> len(found), found["a(bc)"]
    (53, 2)

    Parameters
    ----------
    db
        The sequences.
    min_support
        A whole number is a count of sequences; 0.05 or 5% is a share of them, rounded up.
    algorithm
        The name of a miner, or auto for the fastest one that can answer.
    min_length
        The fewest items in a pattern.
    max_length
        The most items in a pattern.
    max_patterns
        Stop with an error, rather than run out of memory, past this many patterns.
    n_jobs
        The number of threads; by default, one a core. The result does not depend on it.
    progress
        Show a bar on long runs; by default, in terminals and notebooks.
    """
    if not isinstance(db, SequenceDatabase):
        raise PatternsError(f"`mine` takes a SequenceDatabase, not a {type(db).__name__}")
    if min_support is None:
        raise PatternsError("give `min_support`")
    min_count = count_for(min_support, len(db))
    min_length = positive("min_length", min_length, 1)
    max_length = positive("max_length", max_length, MAX_ITEMS)
    max_patterns = positive("max_patterns", max_patterns, 1 << 62)
    if min_length > max_length:
        raise PatternsError("`min_length` is more than `max_length`")
    threads = positive("n_jobs", None if n_jobs == -1 else n_jobs, available_cores())
    name = "prefixspan" if algorithm == "auto" else algorithm
    batches, n_found = [], 0
    with Progress(name, progress) as bar:
        job = Job(db, min_count, max_length, threads, bar)
        for rows in get_miner(name)(job):
            implied = implied_patterns(rows, min_length)
            if min_length > 1:
                rows = rows.keep(rows.lengths >= min_length)
            n_found += int(np.count_nonzero(rows.supports))
            if max(n_found, implied) > max_patterns:
                raise too_many(max_patterns, min_count)
            batches.append(rows)
            bar.status = f"{n_found:,} patterns"
    return PatternSet(PatternTree.of(batches), db, name, min_count, dict(job.work))

"""GSP (Srikant and Agrawal 1996): for each length in turn, join, prune, and count in one scan.

Two frequent patterns join if the first without its first item is the second without its last.
A candidate is pruned if it has an infrequent generalisation. The others are hung below their
prefixes in one tree, and each sequence walks the part of that tree which it contains.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from patterns.core.arrays import gather_groups, group_numbers, run_starts
from patterns.core.constraints import Constraints
from patterns.core.generalisation import Level, may_delete
from patterns.core.matching import count_matches
from patterns.core.pattern import code_of, join_step, sequence_step
from patterns.core.rows import Rows
from patterns.core.tree import ABSENT, PatternTree
from patterns.engine.kernel import Array
from patterns.miners.job import Job
from patterns.miners.registry import miner

# As in the paper, a level whose candidates would not fit in memory takes several scans.
ITEMS_A_SCAN = 1 << 23


class Scan(NamedTuple):
    """Some candidates of one length, and what became of them."""

    candidates: Level
    is_blamed: Array  # by candidate and item: without this item, it is not frequent
    supports: Array  # 0 for those that were pruned

    @property
    def is_pruned(self) -> Array:
        return np.asarray(self.is_blamed.any(axis=1))


@miner(options=[*Constraints._fields, "taxonomy", "executor"])
def gsp(job: Job) -> Iterator[Rows]:
    """Level-wise generate-and-test in the manner of Apriori."""
    job, restore = job.with_frequent_items()
    item_supports = job.db.events.item_supports(len(job.db.alphabet))
    for scan in scans(job, item_supports, partial(count, job)):
        yield restore(frequent_rows(job, scan))


def scans(job: Job, item_supports: Array, count: Callable[[PatternTree], Array]) -> Iterator[Scan]:
    """The loop of Apriori. `count` gives the support of each result of a tree."""
    tree, level = PatternTree.of([]), Level.of_empty_pattern()
    items = sequence_step(np.arange(len(item_supports)))
    singles = level.extended(tree, 0, np.zeros(len(items), np.int32), items)
    job.work.update(candidates=len(items))
    this_length: Iterable[Scan] = [Scan(singles, np.zeros((len(items), 1), bool), item_supports)]
    while True:
        found = []
        for scan in this_length:
            yield scan
            is_frequent = scan.supports >= job.min_count
            found.append((*scan.candidates.take(is_frequent), scan.supports[is_frequent]))
        steps, deletions, supports = map(np.concatenate, zip(*found, strict=True))
        if not len(steps) or steps.shape[1] == job.max_length:
            return
        tree = tree.with_level(deletions[:, -1], steps[:, -1], supports)
        this_length = _one_longer(job, tree, Level(steps, deletions), count)


def _one_longer(
    job: Job, tree: PatternTree, level: Level, count: Callable[[PatternTree], Array]
) -> Iterator[Scan]:
    for parents, steps in join(job, tree, level):
        joined = level.extended(tree, tree.level_offsets[-2], parents, steps)
        is_blamed = may_delete(joined.steps, job.limits.has_max_gap) & (joined.deletions == ABSENT)
        scan = Scan(joined, is_blamed, np.zeros(len(steps), np.int64))
        kept = np.flatnonzero(~scan.is_pruned)
        if len(kept):
            hung = tree.with_level(parents[kept], steps[kept], np.ones(len(kept), np.int64))
            scan.supports[kept] = count(hung.keep(np.arange(len(hung.steps)) >= len(tree.steps)))
        job.work.update(joined=len(steps), candidates=len(kept))
        yield scan


def join(job: Job, tree: PatternTree, level: Level) -> Iterator[tuple[Array, Array]]:
    """Batches of candidates, each as a node of the tree's last level and one more step."""
    tails = level.deletions[:, 0]  # each pattern without its first item
    costs = np.diff(tree.child_offsets)[tails].astype(np.int64) * (level.steps.shape[1] + 1)
    batches = np.flatnonzero(run_starts(np.cumsum(costs) // ITEMS_A_SCAN))
    for rows in np.split(np.arange(len(tails)), batches[1:]):
        partners, offsets = gather_groups(tree.child_offsets, tails[rows])
        parents = (tree.level_offsets[-2] + rows[group_numbers(offsets)]).astype(np.int32)
        steps = tree.steps[partners]
        has_itemsets = job.db.events.has_itemsets or job.limits.win_size or len(job.ancestors.codes)
        if level.steps.shape[1] == 1 and has_itemsets:
            parents, steps = _with_itemsets(job, tree, parents, steps)
        yield parents, steps


def _with_itemsets(
    job: Job, tree: PatternTree, parents: Array, steps: Array
) -> tuple[Array, Array]:
    """Single items `a` and `b` also make `(ab)`, unless one is the other's ancestor."""
    firsts, seconds = code_of(tree.steps[parents]).astype(np.int64), code_of(steps)
    items, ancestors = group_numbers(job.ancestors.offsets), job.ancestors.codes
    related = np.minimum(items, ancestors) << 32 | np.maximum(items, ancestors)
    can_join = (firsts < seconds) & ~np.isin(firsts << 32 | seconds, related)
    is_wanted = np.column_stack([np.ones_like(can_join), can_join])
    both = np.column_stack([steps, join_step(seconds)])
    return np.repeat(parents, 1 + can_join), both[is_wanted]


def count(job: Job, candidates: PatternTree) -> Array:
    """One scan of the database: the support of each pattern of the tree's last level."""
    job.work.update(scans=1)
    return count_matches(job.db.events, len(job.db.alphabet), candidates, job.limits, job.run)


def frequent_rows(job: Job, scan: Scan) -> Rows:
    """Neighbours share their beginnings, so only the rest of each pattern needs rows."""
    is_frequent = scan.supports >= job.min_count
    steps, supports = scan.candidates.steps[is_frequent], scan.supports[is_frequent]
    is_new = np.ones(steps.shape, bool)
    is_new[1:] = np.logical_or.accumulate(steps[1:] != steps[:-1], axis=1)
    rows, columns = np.nonzero(is_new)
    is_last = columns == steps.shape[1] - 1
    return Rows(
        (columns + 1).astype(np.int32), steps[is_new].astype(np.int32), supports[rows] * is_last
    )

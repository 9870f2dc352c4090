"""GSP (Srikant and Agrawal 1996): for each length in turn, join, prune, and count in one scan.

Two frequent patterns join if the first without its first item is the second without its last.
A candidate is pruned if it has an infrequent generalisation. The others are hung below their
prefixes in one tree, and each sequence walks the part of that tree which it contains.
"""

from collections.abc import Iterator

import numpy as np

from patterns.core.arrays import gather_groups, group_numbers, run_starts
from patterns.core.constraints import Constraints
from patterns.core.generalisation import Level, may_delete
from patterns.core.matching import matching_task
from patterns.core.pattern import code_of, join_step, sequence_step
from patterns.core.rows import Rows
from patterns.core.tree import ABSENT, PatternTree
from patterns.engine.kernel import Array
from patterns.miners.job import Job
from patterns.miners.registry import miner

# As in the paper, a level whose candidates would not fit in memory takes several scans.
ITEMS_A_SCAN = 1 << 23


@miner(options=[*Constraints._fields, "taxonomy"])
def gsp(job: Job) -> Iterator[Rows]:
    """Level-wise generate-and-test in the manner of Apriori."""
    job, restore = job.with_frequent_items()
    supports = job.db.events.item_supports(len(job.db.alphabet))
    job.work.update(candidates=len(supports))
    empty_pattern, items = (
        np.zeros(len(supports), np.int32),
        sequence_step(np.arange(len(supports))),
    )
    tree = PatternTree.of([])
    level = Level.of_empty_pattern().extended(tree, 0, empty_pattern, items)
    tree = tree.with_level(empty_pattern, items, supports)
    yield restore(_rows_of(level, supports))

    while len(level.steps) and level.steps.shape[1] < job.max_length:
        found = []
        for parents, steps in join(job, tree, level):
            candidates = level.extended(tree, tree.level_offsets[-2], parents, steps)
            candidates = candidates.take(survives_pruning(job, candidates))
            supports = count(job, tree, candidates)
            job.work.update(joined=len(steps), candidates=len(supports))
            is_frequent = supports >= job.min_count
            found.append((*candidates.take(is_frequent), supports[is_frequent]))
            yield restore(_rows_of(candidates.take(is_frequent), supports[is_frequent]))
        all_steps, deletions, supports = map(np.concatenate, zip(*found, strict=True))
        level = Level(all_steps, deletions)
        tree = tree.with_level(level.deletions[:, -1], level.steps[:, -1], supports)


def join(job: Job, tree: PatternTree, level: Level) -> Iterator[tuple[Array, Array]]:
    """Batches of candidates, each as a node of the tree's last level and one more step."""
    tails = level.deletions[:, 0]  # each pattern without its first item
    costs = np.diff(tree.child_offsets)[tails].astype(np.int64) * (level.steps.shape[1] + 1)
    batches = np.flatnonzero(run_starts(np.cumsum(costs) // ITEMS_A_SCAN))
    for rows in np.split(np.arange(len(tails)), batches[1:]):
        partners, offsets = gather_groups(tree.child_offsets, tails[rows])
        parents = (tree.level_offsets[-2] + rows[group_numbers(offsets)]).astype(np.int32)
        steps = tree.steps[partners]
        if level.steps.shape[1] == 1 and (job.db.events.has_itemsets or job.limits.win_size):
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


def survives_pruning(job: Job, candidates: Level) -> Array:
    is_blamed = may_delete(candidates.steps, job.limits.has_max_gap) & (
        candidates.deletions == ABSENT
    )
    return np.asarray(~is_blamed.any(axis=1))


def count(job: Job, tree: PatternTree, candidates: Level) -> Array:
    """One scan of the database: the support of each candidate."""
    supports = np.zeros(len(candidates.steps), np.int64)
    if len(supports):
        tree = tree.with_level(candidates.deletions[:, -1], candidates.steps[:, -1], supports + 1)
        tree = tree.keep(np.arange(len(tree.steps)) >= tree.level_offsets[-2])
        job.work.update(scans=1)
        for hits in job.run([matching_task(job.db.events, len(job.db.alphabet), tree, job.limits)]):
            np.add.at(supports, hits[:, 1] - tree.level_offsets[-2], 1)
    return supports


def _rows_of(level: Level, supports: Array) -> Rows:
    """Neighbours share their beginnings, so only the rest of each pattern needs rows."""
    is_new = np.ones(level.steps.shape, bool)
    is_new[1:] = np.logical_or.accumulate(level.steps[1:] != level.steps[:-1], axis=1)
    rows, columns = np.nonzero(is_new)
    is_last = columns == level.steps.shape[1] - 1
    return Rows(
        (columns + 1).astype(np.int32),
        level.steps[is_new].astype(np.int32),
        supports[rows] * is_last,
    )

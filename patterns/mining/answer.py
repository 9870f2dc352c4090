"""Running a miner, and all that is the same for every miner: limits, filters and `keep`."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from patterns.core.generalisation import condensed
from patterns.core.pattern import as_pattern, steps_of
from patterns.core.rows import Rows
from patterns.core.store import Store
from patterns.core.tree import PatternTree
from patterns.engine.progress import Progress
from patterns.errors import PatternsError
from patterns.miners.job import AtLeast, Job
from patterns.miners.registry import BUILT_IN, Miner, get_miner
from patterns.mining.choice import can_prune, choose_miner
from patterns.mining.guard import Guard
from patterns.mining.question import Question

_PATTERNS_A_BATCH = 2000
_PATTERNS_WORTH_LISTING, _MATCHES_WORTH_LISTING = 500_000, 100_000_000


class Answer(NamedTuple):
    store: Store
    algorithm: str
    work: Counter[str]
    is_complete: bool = True


def answer(
    question: Question, bar: Progress, enough: float = np.inf, memory: dict[Any, Any] | None = None
) -> Answer:
    """The patterns at one threshold. Past `enough` of them, the search may be broken off."""
    memory = {} if memory is None else memory
    if question.algorithm == "auto" and can_prune(question, get_miner("prefixspan")):
        # Pruning is dear for each pattern. It pays only where the full set is far larger.
        most = min(_PATTERNS_WORTH_LISTING, question.max_patterns or np.inf)
        listed = _search(
            question,
            bar,
            memory,
            may_prune=False,
            gives_up=lambda guard: (
                guard.at_least > most or guard.n_matches > _MATCHES_WORTH_LISTING
            ),
        )
        if listed.is_complete:
            return listed
    return _search(
        question, bar, memory, True, lambda guard: guard.is_final and guard.at_least > enough
    )


def _search(
    question: Question,
    bar: Progress,
    memory: dict[Any, Any],
    may_prune: bool,
    gives_up: Callable[[Guard], bool],
) -> Answer:
    events = question.narrowed_events
    miner = choose_miner(question, events, may_prune)
    condenses_later = question.keep != "all" and not (may_prune and can_prune(question, miner))
    job = replace(question.job(bar, events), memory=memory)
    if condenses_later:
        job = replace(job, min_length=1, keep="all")
    guard = Guard(
        job,
        None if condenses_later else question.filter,
        question.surely_frequent if miner.name in BUILT_IN else None,
    )
    batches, whole = [], None
    bar.title = miner.name
    for found in _reports(miner, job):
        if isinstance(found, AtLeast):
            guard.n_announced = found.patterns
        elif isinstance(found, Store):
            whole = guard.passing_whole(found)
        else:
            batches.append(guard.passing(found))
        if gives_up(guard):
            return Answer(PatternTree.of(batches), miner.name, job.work, is_complete=False)
        if guard.exceeds(question.max_patterns):
            raise PatternsError(
                f"more than {question.max_patterns:,} patterns have a support of {job.min_count:,} "
                "or more; raise `min_support`, set `max_length`, ask for `top_k`, or raise "
                "`max_patterns` if you have the memory"
            )
        bar.status = f"{guard.n_found:,} patterns"
        bar.refresh()
    if whole is not None:
        return Answer(whole, miner.name, job.work)
    tree = PatternTree.of(batches)
    if tree.n_results < guard.n_found:
        raise PatternsError(f"{miner.name} yielded a pattern more than once")
    if condenses_later:
        tree = question.filter.on_store(condense(question, tree))
    return Answer(tree, miner.name, job.work)


def condense(question: Question, tree: PatternTree) -> PatternTree:
    parents, has_max_gap = question.hierarchy.parents, question.limits.has_max_gap
    return condensed(tree, question.keep, parents, has_max_gap, question.total)


def _reports(miner: Miner, job: Job) -> Iterator[Rows | Store | AtLeast]:
    """A miner yields patterns one at a time, batches of rows, or its whole answer at once."""
    patterns: list[list[int]] = []
    supports: list[int] = []
    for found in miner.search(job):
        if isinstance(found, Rows | Store | AtLeast):
            yield found
            continue
        pattern, support = found
        if not (steps := steps_of(as_pattern(pattern, job.db.alphabet), job.db.alphabet)):
            raise PatternsError(
                f"{miner.name} yielded {pattern!r}, which is no pattern of these items"
            )
        if support >= job.min_count and len(steps) <= job.max_length:
            patterns.append(steps)
            supports.append(support)
        if len(patterns) == _PATTERNS_A_BATCH:
            yield Rows.of_lists(patterns, supports)
            patterns, supports = [], []
        job.progress.refresh()
    yield Rows.of_lists(patterns, supports)

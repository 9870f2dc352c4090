"""Which rules are open after a history: their prefix has happened, and they can still come true."""

from fractions import Fraction
from typing import Any

import numpy as np

from patterns.core.arrays import gather_runs
from patterns.core.constraints import UNLIMITED, Constraints
from patterns.core.database import SequenceDatabase
from patterns.core.events import Events
from patterns.core.nested import ticks_at
from patterns.core.occurrences import find_occurrences
from patterns.core.pattern import (
    Pattern,
    as_pattern,
    code_of,
    element_offsets,
    is_join,
    sequence_step,
)
from patterns.core.taxonomy import with_ancestors
from patterns.core.times import Times
from patterns.core.tree import PatternTree
from patterns.engine.kernel import Array
from patterns.errors import PatternsError
from patterns.mining.question import Question
from patterns.mining.substring_question import SubstringQuestion

_NEVER = UNLIMITED + 1


def as_history(history: Any, question: Question) -> SequenceDatabase:
    if isinstance(history, SequenceDatabase):
        db = history
    elif hasattr(history, "columns"):
        db = SequenceDatabase.from_frame(history)
    else:
        is_spelled = isinstance(history, str | Pattern)
        events = as_pattern(history, question.alphabet).elements if is_spelled else history
        db = SequenceDatabase.from_lists([events])
    if len(db) != 1:
        raise PatternsError(f"a history is one sequence, not {len(db):,}")
    return db


def next_elements(tree: PatternTree, prefixes: Array, wholes: Array) -> Array:
    """The node of each prefix with one more element of its whole."""
    nodes, offsets = tree.along_paths(wholes, np.arange(len(tree.steps)))
    elements = element_offsets(tree.steps[nodes])
    following = np.searchsorted(elements, offsets[:-1] + tree.lengths_of(prefixes)) + 1
    return np.asarray(nodes[elements[following] - 1])


def open_rules(
    question: Question,
    history: SequenceDatabase,
    now: Any,
    tree: PatternTree,
    prefixes: Array,
    wholes: Array,
) -> Array:
    """The positions of the open rules."""
    hierarchy, events = with_ancestors(history.alphabet, history.events, question.taxonomy)
    if isinstance(question, SubstringQuestion):
        recent = history.events.codes[-len(tree.level_offsets) :]
        steps = sequence_step(question.alphabet.codes_of(history.alphabet)[recent]).tolist()
        endings = [tree.find(steps[start:]) or 0 for start in range(len(steps))]
        return np.flatnonzero(np.isin(prefixes, endings))
    if not events.n_events:
        return np.empty(0, int)

    # A bare list says nothing on how long ago its events were.
    is_undated = events.times is None and question.db.events.times is not None
    limits = Constraints() if is_undated else question.limits_in(events.times)
    waited = (
        Fraction(0)
        if now is None
        else ticks_at([now], events.times, "now")[0] - int(events.ticks[-1])
    )
    if waited < 0:
        raise PatternsError("`now` is before the end of the history")
    codes = hierarchy.alphabet.codes_of(question.alphabet)
    codes[codes < 0] = len(hierarchy.alphabet)
    past = _backwards(events, min(limits.max_span, len(tree.level_offsets) * limits.max_gap))

    began, opened, closed = _ages(past, codes, limits, tree, prefixes)
    time_left = np.minimum(limits.max_span - began, limits.max_gap - opened)
    positions = np.flatnonzero(
        time_left > np.maximum(min(int(waited), UNLIMITED), limits.min_gap - closed)
    )
    fulfilled = next_elements(tree, prefixes[positions], wholes[positions])
    return np.asarray(positions[began[positions] < _ages(past, codes, limits, tree, fulfilled)[0]])


def _backwards(events: Events, reach: int) -> Events:
    """The recent events from the last one back, with their ages as times."""
    ages = events.ticks[-1] - events.ticks[::-1]
    recent = np.arange(events.n_events)[::-1][ages <= reach]
    items, offsets = gather_runs(events.event_offsets[recent], events.event_offsets[recent + 1])
    return Events(
        events.codes[items], offsets, np.array([0, len(recent)]), Times(ages[: len(recent)])
    )


def _ages(
    past: Events, codes: Array, limits: Constraints, tree: PatternTree, nodes: Array
) -> Array:
    """How long ago each pattern's latest match began, and its last element opened and closed.

    The latest match is the earliest one of the reversed pattern in the reversed history.
    """
    distinct, positions = np.unique(nodes, return_inverse=True)
    steps, offsets = tree.flatten(distinct[::-1])
    steps = (sequence_step(codes[code_of(steps)]) + np.roll(is_join(steps), -1))[::-1]
    offsets = len(steps) - offsets[::-1]
    elements = element_offsets(steps)
    widths = np.diff(elements)[np.searchsorted(elements, offsets[:-1])]
    ages = np.full((3, len(distinct)), _NEVER)
    for found in find_occurrences(past, steps.copy(), offsets, limits):
        starts = found.offsets[:-1]
        items, bounds = gather_runs(starts, starts + widths[found.patterns])
        opened = np.maximum.reduceat(found.events[items], bounds[:-1])
        ages[:, found.patterns] = past.ticks[[found.lasts, opened, found.firsts]]
    return ages[:, positions]

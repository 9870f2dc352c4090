"""Counting Mannila's rules with two bounds: b[w1] => g[w2]."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from patterns.core.arrays import first_at_least, offsets_of
from patterns.core.occurrences import Occurrences
from patterns.engine.kernel import Array, kernel


class _Minimal(NamedTuple):
    """The minimal occurrences of pattern `p` are those from `offsets[p]` to `offsets[p + 1]`."""

    offsets: Array
    firsts: Array
    lasts: Array


def count_followed(
    antecedents: Array,
    wholes: Array,
    of_antecedents: Iterable[Occurrences],
    of_wholes: Iterable[Occurrences],
    past_bound: Array,
) -> tuple[Array, Array]:
    """For each rule, the minimal occurrences of its antecedent that its whole follows, and all.

    Rules name patterns as the occurrences do. `past_bound` has the horizons of the second bound.
    """
    causes = _minimal(list(of_antecedents), antecedents.max(initial=0) + 1)
    order = np.argsort(wholes, kind="stable")
    sorted_wholes, followed = wholes[order], np.zeros(len(wholes), np.int64)
    for batch in filter(lambda batch: len(batch.patterns), of_wholes):
        lowest, end = batch.patterns[0], batch.patterns[-1] + 1
        rules = order[slice(*np.searchsorted(sorted_wholes, [lowest, end]))]
        effects = _minimal([batch._replace(patterns=batch.patterns - lowest)], end - lowest)
        counts, own = np.zeros(len(rules), np.int64), wholes[rules] - lowest
        work = 20 * int(np.diff(effects.offsets)[own].sum())
        _count(causes, effects, antecedents[rules], own, past_bound, counts, work=work)
        followed[rules] = counts
    return followed, np.diff(causes.offsets)[antecedents]


def _minimal(batches: list[Occurrences], n_patterns: int) -> _Minimal:
    columns = [np.array([b.patterns, b.firsts, b.lasts])[:, b.is_minimal] for b in batches]
    columns.sort(key=lambda column: column[0, :1].tolist())
    patterns, firsts, lasts = np.concatenate([np.empty((3, 0), np.int32), *columns], axis=1).copy()
    return _Minimal(offsets_of(np.bincount(patterns, minlength=n_patterns)), firsts, lasts)


@kernel
def _count(
    causes: _Minimal,
    effects: _Minimal,
    antecedents: Array,
    wholes: Array,
    past_bound: Array,
    counts: Array,
) -> None:
    for rule in range(len(counts)):
        cause, end = causes.offsets[antecedents[rule]], causes.offsets[antecedents[rule] + 1]
        for effect in range(effects.offsets[wholes[rule]], effects.offsets[wholes[rule] + 1]):
            # This is the first effect that the causes up to its start can have.
            later = earliest = first_at_least(causes.firsts, cause, end, effects.firsts[effect] + 1)
            while (
                earliest > cause and past_bound[causes.firsts[earliest - 1]] > effects.lasts[effect]
            ):
                earliest -= 1
            counts[rule] += later - earliest
            cause = later

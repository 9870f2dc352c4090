"""Optimal matching (Needleman and Wunsch 1970), with one pair of sequences in each lane.

Aligning a with b saves two indels and costs a substitution. The distance is the cost of deleting
one sequence and inserting the other, less the most that any alignment gains in that way.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from patterns.clustering.costs import Costs
from patterns.clustering.matrix import Measure
from patterns.clustering.states import States
from patterns.core.arrays import gather_groups, group_numbers, renumber
from patterns.engine.kernel import Array, kernel
from patterns.engine.lanes import lane_count, lane_table, larger, load, store

_MOST_PROFILE_ROWS = 1 << 17


class OptimalMatching(Measure):
    sorts_rows = True

    def __init__(self, states: States, costs: Costs) -> None:
        self._symbols, self._offsets = states.expanded()
        self._totals, self._costs = states.totals, costs
        self._savings = costs.savings_for(states.names)
        scale = _whole_scale(costs, int(states.totals.max(initial=0)))
        self._scale = scale or 1
        self._lane_type: Any = np.int16 if scale else np.float64
        self.rows_a_tile = lane_count(self._lane_type)

    @property
    def sizes(self) -> Array:
        return self._totals

    def columns_a_tile(self, row_size: int) -> int:
        if self._savings.shape[0] * row_size <= _MOST_PROFILE_ROWS:
            return super().columns_a_tile(row_size)
        return max(1, _MOST_PROFILE_ROWS // row_size**2)

    def between(self, rows: Array, columns: Array) -> Array:
        steps, offsets = gather_groups(self._offsets, columns)
        present, xs = renumber(self._symbols[steps])
        width = int(self._totals[rows].max())
        profile = self._profile(present, rows, width)
        best, gained = (lane_table(count, self._lane_type) for count in (width + 1, len(columns)))
        _align(xs.astype(np.int32), offsets, profile, width, best, gained, work=8 * len(xs) * width)
        apart = self._costs.indel * np.add.outer(self._totals[rows], self._totals[columns])
        distances = apart - gained[:, : len(rows)].T / self._scale
        return np.where(distances > 1e-13 * apart, distances, 0)  # rounding must not part equals

    def _profile(self, present: Array, rows: Array, width: int) -> Array:
        """Row `a * width + j` is the gain of the a-th present state against each lane's step j."""
        steps, offsets = gather_groups(self._offsets, rows)
        lanes, (own, ys) = group_numbers(offsets), renumber(self._symbols[steps])
        savings: Any = self._savings[np.ix_(present, own)]
        savings = savings if isinstance(savings, np.ndarray) else savings.toarray()
        gains = np.maximum(0, 2 * self._costs.indel - self._costs.most + savings) * self._scale
        profile = lane_table(len(present) * width, self._lane_type)
        by_state = profile.reshape(len(present), width, self.rows_a_tile)
        by_state[:, np.arange(len(ys)) - offsets[lanes], lanes] = (
            gains if self._lane_type is np.float64 else gains.round()
        )[:, ys]
        return profile


def _whole_scale(costs: Costs, longest: int) -> int | None:
    """Costs of few digits scale to small integers, of which a vector holds four times as many."""
    values = [2 * costs.indel, costs.most, *np.unique(costs.savings.data).tolist()]
    scale = 1
    for value in values:
        scale = math.lcm(scale, Fraction(f"{value:.14g}").denominator)
        if scale * max(1, 2 * costs.indel * (longest + 1)) >= 2**15:
            return None
    return scale


@kernel
def _align(
    xs: Array, offsets: Array, profile: Array, width: int, best: Array, gained: Array
) -> None:
    """`best[j]` is the most that x so far gains against j steps of each lane. Row 0 stays 0."""
    for sequence in range(len(offsets) - 1):
        for j in range(1, width + 1):
            store(best, j, load(best, 0))
        for step in range(offsets[sequence], offsets[sequence + 1]):
            diagonal = left = load(best, 0)
            for j in range(width):
                above = load(best, j + 1)
                left = larger(left, larger(above, diagonal + load(profile, xs[step] * width + j)))
                store(best, j + 1, left)
                diagonal = above
        store(gained, sequence, load(best, width))

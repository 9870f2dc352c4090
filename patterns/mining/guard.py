"""Stopping a threshold that is too low before it takes the machine down."""

import math
from collections.abc import Callable

import numpy as np

from patterns.core.pattern import element_offsets
from patterns.core.rows import Rows
from patterns.core.store import Store
from patterns.engine.kernel import Array
from patterns.miners.job import Job
from patterns.mining.filters import Filter

_ENDLESS = 10**15  # no search gets through this many patterns, however few of them pass a filter


class Guard:
    """Keeps a lower bound on the number of patterns that a job will have found by its end.

    Whatever a frequent pattern contains is frequent too. On long sequences, that shows in a moment
    what finding the patterns one by one would take hours and all the memory to show.
    """

    def __init__(
        self, job: Job, filter: Filter | None, surely_frequent: Callable[[Array], Array] | None
    ) -> None:
        self.is_final = filter is not None  # if not, `keep` and the filter are applied later
        self.n_found = self.n_matches = self.n_announced = 0
        self._n_implied = 0.0
        self._filter = filter or Filter(1, None)
        self._surely_frequent = surely_frequent if job.keep == "all" else None
        self._next_length = 8.0

    @property
    def at_least(self) -> float:
        is_telling = self._filter.items is None or self._n_implied > _ENDLESS
        return max(self.n_found, self._n_implied, self.n_announced) if is_telling else self.n_found

    def exceeds(self, limit: int | None) -> bool:
        """Announced patterns take memory whether or not they will pass the filter."""
        return limit is not None and max(self.at_least, self.n_announced) > limit

    def passing_whole(self, store: Store) -> Store:
        store = self._filter.on_store(store)
        self.n_found = store.n_results
        return store

    def passing(self, rows: Rows) -> Rows:
        """The rows that pass the filter, now counted."""
        if self._surely_frequent and rows.lengths.max(initial=0) >= self._next_length:
            steps = rows.steps_to(int(rows.lengths.argmax()))
            implied = _count_contained(self._surely_frequent(steps)[self._filter.min_length - 1 :])
            self._n_implied, self._next_length = max(self._n_implied, implied), 1.1 * len(steps)
        rows = self._filter.on_rows(rows)
        self.n_found += int(np.count_nonzero(rows.supports))
        self.n_matches += int(rows.supports.sum())
        return rows


def _count_contained(steps: Array) -> float:
    """A lower bound on the distinct patterns that thinning or deleting elements gives."""
    elements = np.split(steps, element_offsets(steps)[:-1])
    by_thinning = sum(
        math.log2(2 ** min(len(element), 99) - 1) for element in elements if len(element)
    )
    by_deleting, ending_with = 0.0, dict[bytes, float]()
    for key in (element.tobytes() for element in elements[1:]):
        by_deleting, ending_with[key] = (
            2 * by_deleting + 1 - ending_with.get(key, 0),
            by_deleting + 1,
        )
        if by_deleting > 1e30:
            break
    return max(by_deleting, 2 ** min(by_thinning, 99) - 1)

"""Which sequences contain which patterns."""

import numpy as np
from scipy.sparse import coo_array, csc_array, csr_array

from patterns.core.constraints import Constraints
from patterns.core.events import Events
from patterns.core.matching import matching_task
from patterns.core.store import Store
from patterns.core.text import Text
from patterns.core.text_matching import list_sequences, ranges_of_results
from patterns.core.tree import PatternTree
from patterns.engine.progress import Progress
from patterns.engine.tasks import run_tasks


def feature_matrix(
    events: Events,
    n_items: int,
    tree: PatternTree,
    limits: Constraints,
    threads: int,
    progress: Progress | None = None,
) -> csr_array:
    """A row for each sequence, and a column for each result of the tree."""
    batches = run_tasks([matching_task(events, n_items, tree, limits)], threads, progress)
    sequences, nodes = np.concatenate([np.empty((0, 2), np.int32), *batches]).T
    columns = (np.cumsum(tree.supports > 0, dtype=np.int32) - 1)[nodes]
    shape = events.n_sequences, len(tree.results)
    # Going by way of columns sorts each row's entries in linear time.
    return csr_array(
        coo_array((np.ones(len(nodes), np.int32), (sequences, columns)), shape).tocsc()
    )


def substring_matrix(text: Text, store: Store) -> csr_array:
    """A row for each sequence of the text, and a column for each result."""
    sequences, offsets = list_sequences(text, ranges_of_results(text, store))
    shape = text.n_sequences, store.n_results
    return csc_array((np.ones(len(sequences), np.int32), sequences, offsets), shape).tocsr()

"""Sequences as points, by the patterns that they contain."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from patterns.clustering.selection import sample_of, shuffled
from patterns.core.database import SequenceDatabase
from patterns.engine.kernel import Array
from patterns.engine.progress import Progress
from patterns.mining.pattern_set import PatternSet

_CELLS_A_CHUNK = 20_000_000


def rarities(patterns: PatternSet, db: SequenceDatabase) -> Array:
    """Inverse document frequencies: the rarer a pattern is, the more it weighs."""
    return np.log((len(db) + 1) / (patterns.count_sequences(db) + 0.5))


def weighted_features(patterns: PatternSet, weights: Array, db: SequenceDatabase) -> csr_array:
    """Rows of length 1, so that a sequence with many patterns is not far from all others."""
    features = patterns.features(db)
    features.data = weights.astype(np.float32)[features.indices]
    return csr_array(normalize(features, copy=False))


@dataclass(frozen=True, eq=False)
class Embedding:
    """The main axes of the weighted features, less what a sequence's length brings by chance."""

    patterns: PatternSet
    weights: Array
    axes: Array
    baseline: Array  # on those axes: a constant, and a multiple of the logarithm of the length

    @classmethod
    def of(cls, db: SequenceDatabase, patterns: PatternSet, n_axes: int, seed: int) -> Self:
        chance = np.random.default_rng(seed)
        sample = sample_of(db, chance)
        weights, lengths = rarities(patterns, sample), _lengths(sample)
        features = weighted_features(patterns, weights, sample).toarray()
        control = weighted_features(patterns, weights, shuffled(sample, chance))
        spread = lengths[:, 1] - lengths[:, 1].mean()
        slopes = spread @ control / max(spread @ spread, 1e-6)
        baseline = np.array([features.mean(axis=0) - lengths[:, 1].mean() * slopes, slopes])
        features -= (lengths @ baseline).astype(np.float32)
        axes: Any = randomized_svd(
            features, min(n_axes, *features.shape), n_iter=4, random_state=seed
        )[2].T
        return cls(patterns, weights, axes, baseline @ axes)

    def points(self, db: SequenceDatabase, progress: Progress | None = None) -> Array:
        """A point of length 1 for each sequence. Only a chunk's features are ever in memory."""
        chunks, size = [np.empty((0, self.axes.shape[1]))], _CELLS_A_CHUNK // len(self.patterns)
        for start in range(0, len(db), size):
            chunk = db[start : start + size]
            features = weighted_features(self.patterns, self.weights, chunk)
            chunks.append(normalize(features @ self.axes - _lengths(chunk) @ self.baseline))
            if progress is not None:
                progress.share_done = (start + len(chunk)) / len(db)
                progress.refresh()
        return np.concatenate(chunks)


def _lengths(db: SequenceDatabase) -> Array:
    return np.column_stack([np.ones(len(db)), np.log1p(np.diff(db.events.item_offsets))])

"""What the generators share."""

import numbers
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from patterns.core.database import SequenceDatabase
from patterns.errors import PatternsError

if TYPE_CHECKING:
    import pandas as pd

MOST_ITEMS = 300_000_000


class Generated(NamedTuple):
    db: SequenceDatabase
    planted: "pd.DataFrame"

    @classmethod
    def of(cls, db: SequenceDatabase, planted: dict[str, Any]) -> "Generated":
        import pandas as pd

        return cls(db, pd.DataFrame(planted))


def chance_of(seed: int, n_items: float) -> "np.random.Generator":
    """The source of randomness for a database of about this size."""
    if n_items > MOST_ITEMS:
        raise PatternsError(f"that makes {n_items:,.0f} items, and the limit is {MOST_ITEMS:,}")
    if not isinstance(seed, numbers.Integral) or seed < 0:
        raise PatternsError(f"`seed` must be a whole number of 0 or more, not {seed!r}")
    return np.random.default_rng(seed)

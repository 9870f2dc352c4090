"""A question to a database, checked and in the form that miners need."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from patterns.core.alphabet import Alphabet
from patterns.core.constraints import Constraints
from patterns.core.database import SequenceDatabase
from patterns.core.events import Events
from patterns.core.pattern import is_collection
from patterns.core.taxonomy import Hierarchy, Taxonomy
from patterns.core.times import Duration
from patterns.engine.kernel import Array
from patterns.errors import unknown
from patterns.mining.filters import Filter, ItemMasks


@dataclass(frozen=True, eq=False)
class Question:
    db: SequenceDatabase
    events: Events  # those of `db` with their ancestors, in the codes of `hierarchy.alphabet`
    taxonomy: Taxonomy | None
    hierarchy: Hierarchy
    durations: tuple[Duration | None, ...]  # as the user gave them, in the order of `Constraints`
    limits: Constraints
    min_count: int
    max_length: int
    keep: str
    filter: Filter
    top_k: int | None
    algorithm: str
    options: Mapping[str, Any]
    max_patterns: int | None
    threads: int
    progress: bool | None

    @property
    def alphabet(self) -> Alphabet:
        return self.hierarchy.alphabet

    @property
    def needs(self) -> list[str]:
        """The options that a miner must honour to answer."""
        given = zip(Constraints._fields, self.limits, Constraints(), strict=True)
        needs = [name for name, value, default in given if value != default]
        return [*needs, *(["taxonomy"] if self.taxonomy else []), *self.options]

    @property
    def wants_all(self) -> bool:
        return self.keep == "all" and self.filter.passes_all and self.top_k is None


def item_masks(alphabet: Alphabet, *lists: Any) -> ItemMasks | None:
    masks = ItemMasks(*(_mask_of(alphabet, items) for items in lists))
    return masks if any(mask.any() for mask in masks) else None


def _mask_of(alphabet: Alphabet, items: Any) -> Array:
    mask = np.zeros(len(alphabet), bool)
    for item in () if items is None else items if is_collection(items) else [items]:
        if (code := alphabet.code(item)) is None:
            raise unknown("item", item, map(str, alphabet[:10_000]))
        mask[code] = True
    return mask

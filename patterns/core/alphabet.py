"""Items, their order, and their integer codes."""

import numbers
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from patterns.engine.kernel import Array

Item: TypeAlias = str | int


def as_item(value: Any) -> Item:
    """Whole numbers stay numbers, even where gaps made pandas store them as floats."""
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    if isinstance(value, numbers.Integral) or (
        isinstance(value, float | np.floating) and value.is_integer()
    ):
        return int(value)
    return str(value)


def as_items(values: Iterable[Any]) -> list[Item]:
    """An item is known by its text, so numbers that are mixed with text become text."""
    items = [value if type(value) in (str, int) else as_item(value) for value in values]
    return list(map(str, items)) if len(set(map(type, items))) > 1 else items


def item_order(item: Item) -> tuple[int, str, str]:
    """A sort key: whole numbers by value, then all other text by code point."""
    text = str(item)
    if text.isascii() and text.isdigit():
        digits = text.lstrip("0")
        return len(digits), digits, text
    return 1 << 62, text, ""


def encode(values: Iterable[Any]) -> tuple[list[Item], Array]:
    """The distinct values as items in order, and each value's position among them."""
    items = as_items(values)
    distinct = sorted(dict.fromkeys(items), key=item_order)
    code_of = {item: code for code, item in enumerate(distinct)}
    return distinct, np.fromiter(map(code_of.__getitem__, items), np.int32, len(items))


class Alphabet(tuple[Item, ...]):
    """The items of a database in order. An item's code is its position here.

    In a `molecule`, which is "dna", "rna" or "protein", letters such as N stand for an unknown
    one. No pattern has such a wildcard.
    """

    molecule: str | None

    def __new__(cls, items: Iterable[Item], molecule: str | None = None) -> Self:
        alphabet = super().__new__(cls, items)
        alphabet.molecule = molecule
        return alphabet

    def only(self, codes: Array) -> Self:
        return type(self)(self.decode(codes), self.molecule)

    @cached_property
    def is_wildcard(self) -> Array:
        if self.molecule is None:
            return np.zeros(len(self), bool)
        wildcards = "BJXZ" if self.molecule == "protein" else "BDHKMNRSVWXY"
        return np.array([str(item).upper() in wildcards for item in self], bool)

    def code(self, item: Any) -> int | None:
        return self._codes.get(str(as_item(item)))

    def codes_of(self, items: Iterable[Item]) -> Array:
        """The code of each item; -1 where there is none."""
        return np.array([self._codes.get(str(item), -1) for item in items], np.int32)

    def decode(self, codes: Array) -> list[Item]:
        return list(map(self.__getitem__, codes.tolist()))

    @cached_property
    def reads_as_letters(self) -> bool:
        """Whether `ab` can only mean `a`, then `b`."""
        return all(len(str(item)) == 1 for item in self)

    @cached_property
    def prints_as_letters(self) -> bool:
        return are_letters(self)

    @cached_property
    def _codes(self) -> dict[str, int]:
        codes = {str(item): code for code, item in enumerate(self)}
        return codes | {item.swapcase(): codes[item] for item in codes if self.molecule}


def look_alikes(items: Iterable[Item]) -> list[list[str]]:
    """Groups of words that differ only in letter case, or in how their letters are encoded."""
    groups: dict[str, list[str]] = {}
    for item in items:
        if isinstance(item, str) and len(item) > 1:
            groups.setdefault(unicodedata.normalize("NFKC", item).casefold(), []).append(item)
    return [group for group in groups.values() if len(group) > 1]


def are_letters(items: Sequence[Item]) -> bool:
    """Whether these items are clear without spaces between them; digits are not."""
    return all(isinstance(item, str) and len(item) == 1 and item.isalpha() for item in items)

"""The miners that `mine` can call by name."""

import importlib
from collections.abc import Callable, Iterable
from typing import Any

from patterns.errors import unknown
from patterns.miners.job import Job

_miners: dict[str, Callable[[Job], Iterable[Any]]] = {}


def miner(function: Callable[[Job], Iterable[Any]]) -> Callable[[Job], Iterable[Any]]:
    _miners[function.__name__] = function
    return function


def get_miner(name: str) -> Callable[[Job], Iterable[Any]]:
    importlib.import_module("patterns.miners.prefixspan")
    if name not in _miners:
        raise unknown("algorithm", name, _miners)
    return _miners[name]

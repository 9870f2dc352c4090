"""Exact, fast frequent sequential pattern mining.

>>> import patterns as pt
>>> pt.mine(pt.load_example("textbook"), min_support=2)["a(bc)"]
2
"""

from patterns.core.database import SequenceDatabase
from patterns.core.pattern import Pattern
from patterns.errors import PatternsError, PatternsWarning
from patterns.formats.databases import examples, load_example, read, write
from patterns.mining.mine import mine
from patterns.mining.pattern_set import PatternSet

__version__ = "0.1.0"

__all__ = [
    "Pattern",
    "PatternSet",
    "PatternsError",
    "PatternsWarning",
    "SequenceDatabase",
    "examples",
    "load_example",
    "mine",
    "read",
    "write",
]

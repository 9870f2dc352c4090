"""Holding a miner against the definitions, written as plainly as possible."""

from patterns.testing.check import check_miner

__all__ = ["check_miner"]

"""How much memory a job may count on."""

import os
import re
from pathlib import Path

from patterns.errors import PatternsError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def physical_memory() -> int:
    """The machine's memory, or the part of it that a container allows."""
    if not hasattr(os, "sysconf"):
        return 16 << 30
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    allowed = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(installed, int(allowed)) if allowed.isdigit() else installed


def bytes_in(size: str | int, option: str) -> int:
    """
    >>> bytes_in("1.5 GB", "limit"), bytes_in("2MiB", "limit")
    (1500000000, 2097152)
    """
    found = re.fullmatch(r"\s*(\d+\.?\d*) *([KMGT])(I?)B?\s*", str(size).upper())
    if found and float(found[1]):
        return int(float(found[1]) * (1024 if found[3] else 1000) ** (1 + "KMGT".index(found[2])))
    if isinstance(size, int) and size >= 1 << 20:
        return size
    raise PatternsError(f"`{option}` must be an amount of memory such as '4GB', not {size!r}")

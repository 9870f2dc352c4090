"""How much memory a job may count on."""

import os
from pathlib import Path

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def physical_memory() -> int:
    """The machine's memory, or the part of it that a container allows."""
    if not hasattr(os, "sysconf"):
        return 16 << 30
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    allowed = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return min(installed, int(allowed)) if allowed.isdigit() else installed

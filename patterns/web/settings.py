"""How a server is set up."""

import os
import secrets
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    other_names: tuple[str, ...]
    workers: int
    max_upload: int
    job_memory: int
    token: str = field(
        default_factory=lambda: os.environ.get("PATTERNS_TOKEN") or secrets.token_hex(24),
        repr=False,
    )

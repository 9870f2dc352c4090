"""Running a program under limits on its time and memory."""

import contextlib
import math
import os
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil

_SECONDS_BETWEEN_LOOKS = 0.003
_SECONDS_BETWEEN_CENSUSES = 0.3


class Limits(NamedTuple):
    seconds: float
    bytes: int


class Watched(NamedTuple):
    """`breach` is the status of a program that was stopped."""

    breach: str | None
    exit_code: int
    log: str
    memory: list[tuple[float, int]]  # on the monotonic clock, what it and its children held

    def peak(self, start: float = 0, end: float = float("inf")) -> int:
        return max((held for moment, held in self.memory if start <= moment <= end), default=0)


def watch(
    command: Sequence[Any],
    folder: Path,
    limits: Limits,
    meanwhile: Callable[[], None],
    environment: Mapping[str, str] | None = None,
    pause: float = _SECONDS_BETWEEN_LOOKS,
) -> Watched:
    """If `meanwhile` raises, the program is stopped too."""
    log, memory, breach = folder / "log", list[tuple[float, int]](), None
    with log.open("wb") as stream:
        process = psutil.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            env=environment,
        )
    family, deadline = [process], time.monotonic() + limits.seconds
    try:
        while breach is None and process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                if len(memory) % math.ceil(_SECONDS_BETWEEN_CENSUSES / pause) == 0:
                    family = [process, *process.children(recursive=True)]
            memory.append((time.monotonic(), sum(map(_held_by, family))))
            if memory[-1][1] > limits.bytes:
                breach = "out of memory"
            elif memory[-1][0] > deadline:
                breach = "timed out"
            meanwhile()
            time.sleep(pause)
    finally:
        for member in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
    return Watched(breach, int(process.returncode), log.read_text(errors="replace"), memory)


def end_with_parent() -> None:
    """For a watched process: if its watcher is killed, nobody else would stop it."""
    parent = psutil.Process().parent()

    def follow() -> None:
        while parent.is_running() and os.getppid() == parent.pid:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _held_by(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.NoSuchProcess:
        return 0

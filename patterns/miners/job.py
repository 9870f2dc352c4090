"""What a miner is asked, and what it is lent to work with."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from patterns.core.database import SequenceDatabase
from patterns.engine.progress import Progress
from patterns.engine.tasks import Task, run_tasks

Result = TypeVar("Result")


@dataclass(frozen=True)
class Job:
    """Find the patterns of at most `max_length` items that are in `min_count` sequences of `db`.

    A miner may add to `work` whatever it counts, such as candidates or projections.
    """

    db: SequenceDatabase
    min_count: int
    max_length: int
    threads: int
    progress: Progress
    work: Counter[str] = field(default_factory=Counter)

    def run(self, tasks: Iterable[Task[Result]]) -> Iterator[Result]:
        """Run tasks on the job's threads, and yield their results as they come."""
        return run_tasks(tasks, self.threads, self.progress)

"""Running tasks on the workers of a Dask cluster.

What the pieces of a task share goes to each worker once. A piece then makes visits: it goes out as
a few arrays, works for a moment, and comes back with its results and what is left of it. A visit
changes nothing, so Dask may repeat it if its worker dies, and each is read back just once.
"""

import logging
import pickle
import sys
import time
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, is_dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from patterns.engine import tasks
from patterns.engine.progress import Progress
from patterns.engine.tasks import Task, share_out
from patterns.errors import PatternsError

Result = TypeVar("Result")
Client = Any

# While a worker is idle, the others come back soon to share with it.
LONG_VISIT, SHORT_VISIT = 0.5, 0.1
_BYTES_A_VISIT = 16 << 20
_VISITS_A_THREAD = 2  # one runs while the other travels
_SECONDS_TO_CONNECT = 10


def require_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise PatternsError(
            "clusters and partitioned data need Dask: pip install 'sequential-patterns[dask]'"
        ) from None
    return distributed


@contextmanager
def connected(executor: Any, or_local: int = 0) -> Iterator[Client | None]:
    """A client for a client, a cluster or an address. One that is made here is closed again.

    Without any, `or_local` asks for Dask's current client, or else for so many threads in this
    process, whose data spills to disk.
    """
    if executor is None and not or_local:
        yield None
        return
    distributed = require_dask()
    with ExitStack() as stack:
        if executor is None:
            with suppress(ValueError):
                executor = distributed.get_client()
        if executor is None:
            executor = stack.enter_context(_in_this_process(or_local))
        if isinstance(executor, str) or hasattr(executor, "scheduler_address"):
            try:
                client = distributed.Client(
                    executor, timeout=_SECONDS_TO_CONNECT, set_as_default=False
                )
            except (OSError, ValueError) as error:
                raise PatternsError(f"found no Dask scheduler at {executor!r} ({error})") from None
            executor = stack.enter_context(client)
        if not isinstance(executor, distributed.Client):
            raise PatternsError(
                "`executor` must be a Dask client or the address of a scheduler, not a "
                f"{type(executor).__name__}"
            )
        if executor.status != "running":
            raise PatternsError("the Dask client is closed")
        try:
            yield executor
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise PatternsError(f"the cluster broke off the work ({error})") from None
        except distributed.KilledWorker:
            raise PatternsError(
                "one worker after another died on the same piece of work; give them more memory"
            ) from None


def _in_this_process(threads: int) -> Any:
    loopback = "127.0.0.1:0"  # Dask always serves some status pages
    return require_dask().LocalCluster(
        processes=False,
        n_workers=1,
        threads_per_worker=threads,
        dashboard_address=loopback,
        worker_dashboard_address=loopback,
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.ERROR,
    )


@dataclass(frozen=True)
class Parcel:
    """How all that is ours lies on a worker, and travels: as one pickle.

    Dask's own way would leave arrays unaligned, which kernels cannot take.
    """

    content: Any

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return _unpacked, (cloudpickle.dumps(self.content), _version())

    def __sizeof__(self) -> int:
        """Dask spills to disk by this."""
        return _bytes_of(self.content)


def _unpacked(packed: bytes, sender: str) -> Parcel:
    if sender != _version():
        raise PatternsError(f"the cluster mixes sequential-patterns {_version()} and {sender}")
    return Parcel(pickle.loads(packed))


def _version() -> str:
    return str(sys.modules["patterns"].__version__)


def _bytes_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if is_dataclass(value):
        return sum(map(_bytes_of, vars(value).values()))
    return sum(map(_bytes_of, value)) if isinstance(value, tuple | list) else sys.getsizeof(value)


def send(client: Client, content: Any) -> Any:
    """A future of this. Unlike scattered data, it outlives the workers that hold it."""
    return _submit(client, _unpacked, *Parcel(content).__reduce__()[1])


def submit(client: Client, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """A future of the function's result. It gets the contents of the futures that it is given."""
    key = f"{function.__name__.strip('_')}-{uuid.uuid4().hex}"
    return _submit(client, _on_contents, function, *arguments, key=key, **options)


def _submit(client: Client, *call: Any, **options: Any) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(*call, pure=False, **options)


def _on_contents(function: Callable[..., Any], *arguments: Any) -> Parcel:
    return Parcel(
        function(*(given.content if isinstance(given, Parcel) else given for given in arguments))
    )


def finished(futures: Iterable[Any], progress: Progress | None) -> list[Any]:
    """Those that are done; if none is, after a pause."""
    if progress is not None:
        progress.refresh()
    if not (done := [future for future in futures if future.done()]):
        time.sleep(0.005)
    return done


def run_on_cluster(
    ready: list[Task[Result]], client: Client, progress: Progress | None
) -> Iterator[Result]:
    """Finish the pieces of one task."""
    common = ready[0].resumed(dict.fromkeys(ready[0].own_fields))
    parcel, running, recount_at = send(client, common), dict[Any, _Away](), 0.0
    try:
        while ready or running:
            if time.monotonic() > recount_at:  # workers may come and go
                threads, recount_at = client.nthreads(), time.monotonic() + 1
            places = _free_places(threads, running.values())
            share_out(ready, len(places))
            seconds = LONG_VISIT if len(ready) >= len(places) else SHORT_VISIT
            for worker in places[: len(ready)]:
                task = ready.pop()
                visit = parcel, pickle.dumps(task.piece()), seconds, tasks.LONG_SLICE
                # Left to itself, Dask queues visits where the parcel is, while other workers idle.
                where = {"workers": [worker], "allow_other_workers": True} if worker else {}
                running[submit(client, _visit, *visit, **where)] = _Away(worker, task.remaining)
            if progress is not None:
                left = [task.remaining for task in ready] + [
                    away.remaining for away in running.values()
                ]
                progress.share_done = 1 - sum(left)
            done = finished(running, progress)
            for future, back in zip(done, client.gather(done) if done else [], strict=True):
                del running[future]
                results, rest = back.content
                if rest is not None:
                    ready.append(common.resumed(rest))
                yield from results
    finally:
        if client.status == "running":
            client.cancel([*running, parcel])


class _Away(NamedTuple):
    worker: str
    remaining: float


def _free_places(threads: dict[str, int], running: Iterable[_Away]) -> list[str]:
    """The idlest workers first. Where there is none, one visit waits, which may start some."""
    load = Counter(visit.worker for visit in running)
    places = [
        (place / count, worker)
        for worker, count in threads.items()
        for place in range(load[worker], _VISITS_A_THREAD * count)
    ]
    return [worker for _, worker in sorted(places)] if threads or load else [""]


def _visit(
    common: Task[Result], piece: bytes, seconds: float, steps: int
) -> tuple[list[Result], dict[str, Any] | None]:
    task, deadline = common.resumed(pickle.loads(piece)), time.monotonic() + seconds
    results, size = list[Result](), 0
    while task.remaining and not (
        results and (size > _BYTES_A_VISIT or time.monotonic() > deadline)
    ):
        results.append(task.advance(np.array([steps])))
        size += _bytes_of(results[-1])
    return task.combined(results), task.piece() if task.remaining else None


def each_result(futures: list[Any], progress: Progress) -> Iterator[Any]:
    """As they come. Each future is let go once it has been read."""
    waiting, total = set(futures), len(futures)
    futures.clear()
    while waiting:
        progress.share_done = 1 - len(waiting) / total
        for future in finished(waiting, progress):
            waiting.remove(future)
            yield future.result().content

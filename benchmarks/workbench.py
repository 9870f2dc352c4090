"""The workbench, over HTTP."""

import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Case, suite
from benchmarks.sequences import file_of


@suite
def workbench(data: Path) -> Iterator[Case]:
    """Pages on a result of a million patterns, while another job uses every core."""
    import httpx

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "patterns", "serve", "--workspace", folder, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                origin, _, token = server.stdout.readline().strip().partition("/?token=")
                headers = {"Authorization": f"Bearer {token}"}
                yield from _cases(
                    httpx.Client(base_url=origin, headers=headers, trust_env=False, timeout=60),
                    data,
                )
            finally:
                server.terminate()


def _cases(http, data: Path) -> Iterator[Case]:
    def submit(name: str, support: int) -> str:
        file = http.post(
            "/api/files", files={"file": (f"{name}.txt", file_of(data, name).read_bytes())}
        )
        job = {"kind": "mine", "file": file.json()["id"], "options": {"min_support": support}}
        return f"/jobs/{http.post('/api/jobs', json=job).json()['id']}"

    result = submit("SIGN", 35)
    while (job := http.get(f"/api{result}").json())["status"] in ("queued", "running"):
        time.sleep(0.1)
    print(f"{job['message']}; the job took {job['ended'] - job['started']:.1f} s\n")
    busy, numbers = submit("FIFA", 500), itertools.count(10)
    time.sleep(5)
    table = f"{result}?table=patterns&"
    for name, path in {
        "The list of files": lambda: "/",
        "A form": lambda: "/files/1/new/mine",
        "The running job": lambda: busy,
        "The first rows": lambda: result,
        "Sorted by pattern, far down": lambda: (
            f"{table}sort=pattern&offset={900_000 + next(numbers)}"
        ),
        "A new filter, sorted": lambda: f"{table}sort=length&text={next(numbers)}+25",
    }.items():
        yield Case(
            name, {"ours": lambda path=path: http.get(path()).raise_for_status()}, lambda _: {}
        )
    assert http.get(f"/api{busy}").json()["status"] == "running"

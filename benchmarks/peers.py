"""The other tools. Each is timed by its own clock where it has one, which favours it."""

import importlib.util
import json
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Figures, PeerError, Run, run_process

Peer = Callable[[float], Run]

_EFFSPM = """
import effspm, json, sys
found = effspm.HTMiner(sys.argv[1], minsup=int(sys.argv[2]), preproc=True)
print(json.dumps([found["time"], sum(len(pattern) > 1 for pattern in found["patterns"])]))
"""


def folder_of(package: str) -> Path:
    if (spec := importlib.util.find_spec(package)) is None:
        raise PeerError("is not installed")
    return Path(spec.origin).parent


def spmf(algorithm: str, path: Path, *options: object, whole_process: bool = False) -> Peer:
    def run(limit: float) -> Run:
        jar = folder_of("spmf") / "binaries/spmf.jar"
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "out.txt")
            command = ["java", "-jar", jar, "run", algorithm, path, output, *options]
            seconds, log = run_process(command, limit)
            # SPMF exits with 0 after a crash.
            if not (own := re.search(r"Total time\D*([\d.]+) *(m?)s", log)):
                raise PeerError("failed")
            own_seconds = float(own[1]) / (1000 if own[2] else 1)
            return Run(seconds if whole_process else own_seconds, spmf_figures(output))

    return run


def spmf_figures(output: Path) -> Figures:
    supports = list(map(int, re.findall(rb"#SUP ?:? *(\d+)", output.read_bytes())))
    return {"patterns": len(supports), "as the sum of supports": sum(supports)}


def effspm(path: Path, min_count: int) -> Peer:
    """HTMiner, which gives no supports and leaves out the patterns of one item."""

    def run(limit: float) -> Run:
        folder_of("effspm")
        with tempfile.TemporaryDirectory() as folder:
            converted = Path(folder, "in.txt")
            converted.write_text("".join(map(_in_effspm_format, path.read_text().splitlines())))
            _, log = run_process([sys.executable, "-c", _EFFSPM, converted, min_count], limit)
        seconds, count = json.loads(log.splitlines()[-1])
        return Run(seconds, {"patterns of several items": count})

    return run


def _in_effspm_format(line: str) -> str:
    """Items count from 1, and a minus sign starts an event."""
    events = [event.split() for event in line.removesuffix("-2").split("-1")]
    return " ".join("-" + " ".join(str(int(i) + 1) for i in e) for e in events if e) + "\n"

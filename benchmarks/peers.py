"""The other tools. Each is timed by its own clock where it has one, which favours it."""

import importlib.util
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Figures, PeerError, Run, run_process
from patterns.research.spmf import own_seconds

Peer = Callable[[float], Run]

_EFFSPM = """
import effspm, json, sys
found = effspm.HTMiner(sys.argv[1], minsup=int(sys.argv[2]), preproc=True)
print(json.dumps([found["time"], sum(len(pattern) > 1 for pattern in found["patterns"])]))
"""

_TRAMINER = """
suppressMessages(library(TraMineR))
sequences <- suppressMessages(seqdef(read.csv(commandArgs(TRUE)[1])))
costs <- as.numeric(commandArgs(TRUE)[2])
run <- function() seqdist(sequences, "OM", indel = 1, sm = if (costs == 0) "TRATE" else
  seqsubm(sequences, "CONSTANT", cval = costs))
seconds <- replicate(2, system.time(found <<- suppressMessages(run()))[["elapsed"]])
cat(sprintf("[%f, %.0f]\\n", min(seconds), sum(found)))
"""

_SEQUENZO = """
import json, sys, time, numpy, pandas, sequenzo
frame, costs = pandas.read_csv(sys.argv[1]), float(sys.argv[2])
states = sorted(set(frame.to_numpy().ravel()))
data = sequenzo.SequenceData(frame.reset_index(), list(frame), states, id_col="index")
table = costs * (1 - numpy.eye(len(states))) if costs else "TRATE"
seconds = []
for _ in range(2):
    started = time.perf_counter()
    found = sequenzo.get_distance_matrix(data, method="OM", sm=table, indel=1)
    seconds.append(time.perf_counter() - started)
print(json.dumps([min(seconds), round(found.to_numpy().sum())]))
"""


_SPARK = """
import json, sys, time
from pyspark.ml.fpm import PrefixSpan
from pyspark.sql import SparkSession, functions
settings = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "driver.memory": "12g"}
settings = {f"spark.{name}": value for name, value in (settings | {"ui.enabled": "false"}).items()}
session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
lines = [line.strip().removesuffix("-2").split("-1") for line in open(sys.argv[1])]
rows = [([list(map(int, event.split())) for event in line if event.strip()],) for line in lines]
frame = session.createDataFrame(rows, "sequence array<array<int>>").cache()
miner = PrefixSpan(minSupport=(int(sys.argv[2]) - 0.5) / frame.count(), maxPatternLength=1000)
started = time.perf_counter()
found = miner.findFrequentSequentialPatterns(frame)
count, total = found.agg(functions.count("freq"), functions.sum("freq")).first()
print(json.dumps([time.perf_counter() - started, count, total]))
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
            if (own := own_seconds(log)) is None:
                raise PeerError("failed")
            return Run(seconds if whole_process else own, spmf_figures(output))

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


def spark(path: Path, min_count: int) -> Peer:
    """Its clock starts with the sequences in memory, and the patterns are only counted."""

    def run(limit: float) -> Run:
        folder_of("pyspark")
        try:
            _, log = run_process([sys.executable, "-c", _SPARK, path, min_count], limit + 30)
        except PeerError as error:  # starting up takes less than the extra time
            raise PeerError(f"> {limit:.0f}" if ">" in str(error) else error) from None
        seconds, count, total = json.loads(log.splitlines()[-1])
        return Run(seconds, {"patterns": count, "as the sum of supports": total})

    return run


def optimal_matchers(path: Path, substitution: float | str) -> dict[str, Peer]:
    """TraMineR, and sequenzo from the Python that SEQUENZO_PYTHON names, on a table of states."""

    def peer(*command: str) -> Peer:
        def run(limit: float) -> Run:
            costs = 0 if substitution == "trate" else substitution
            # The limit is for one run, and this also starts up and runs twice.
            _, log = run_process([*command, path, costs], 2 * limit + 30)
            seconds, total = json.loads(log.splitlines()[-1])
            return Run(seconds, {"in all": total})

        return run

    python = os.environ.get("SEQUENZO_PYTHON", sys.executable)
    return {"sequenzo": peer(python, "-c", _SEQUENZO), "TraMineR": peer("Rscript", "-e", _TRAMINER)}


def _in_effspm_format(line: str) -> str:
    """Items count from 1, and a minus sign starts an event."""
    events = [event.split() for event in line.removesuffix("-2").split("-1")]
    return " ".join("-" + " ".join(str(int(i) + 1) for i in e) for e in events if e) + "\n"

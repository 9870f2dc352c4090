"""Substrings of a genome, and motifs in binding peaks."""

import csv
import functools
import gzip
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import patterns as pt
from benchmarks.harness import Case, Figures, Run, run_process, suite
from benchmarks.peers import Peer

THREADS = 2
CANONICAL = {"algorithm": "undirected", "complement": True}


def figures_of(found: pt.PatternSet) -> Figures:
    return {"patterns": len(found)}


def read_and_mine(path: Path, min_support: int, **options: Any) -> pt.PatternSet:
    return pt.mine(pt.read(path), min_support, n_jobs=THREADS, **options)


def best_of_three(command: list[Any], limit: float) -> tuple[float, str]:
    return min(run_process(command, limit) for _ in range(3))


def jellyfish(path: Path, k: int) -> Peer:
    def run(limit: float) -> Run:
        output = path.with_suffix(".jf")
        options = ["-C", "-m", k, "-s", "8M", "-t", THREADS, "-o", output]
        seconds, _ = best_of_three(["jellyfish", "count", *options, path], limit)
        _, log = run_process(["jellyfish", "stats", output], limit)
        return Run(seconds, {"patterns": int(re.search(r"Distinct: *(\d+)", log)[1])})

    return run


def kmc(path: Path, k: int) -> Peer:
    def run(limit: float) -> Run:
        options = [f"-k{k}", "-ci1", "-fm", f"-t{THREADS}", "-m2", "-r"]
        seconds, log = best_of_three(
            ["kmc", *options, path, path.with_name("kmc"), path.parent], limit
        )
        return Run(seconds, {"patterns": int(re.search(r"unique k-mers *: *(\d+)", log)[1])})

    return run


@suite
def kmers(data: Path) -> Iterator[Case]:
    """Canonical k-mers of E. coli 536, from plain FASTA, against the whole process of each peer."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "genome.fa")
        path.write_bytes(gzip.decompress((data / "dna/ecoli536.fa.gz").read_bytes()))
        for k in (12, 21):
            ours = functools.partial(
                read_and_mine, path, 1, min_length=k, max_length=k, **CANONICAL
            )
            peers = {"jellyfish": jellyfish(path, k), "KMC": kmc(path, k)}
            yield Case(f"k={k}", {"undirected": ours}, figures_of, peers)


@suite
def repeats(data: Path) -> Iterator[Case]:
    """Substrings that occur twice or more, on one strand and on both."""
    directions = {"substrings": {"algorithm": "substrings"}, "undirected": CANONICAL}
    path = data / "dna/ecoli536.fa.gz"
    ours = {
        name: functools.partial(read_and_mine, path, 2, keep="closed", min_length=20, **options)
        for name, options in directions.items()
    }
    yield Case("E. coli 536, closed, 20 or longer", ours, lambda _: {})
    for title, letters in [("A million random letters", "ACGT"), ("A million As", "A")]:
        text = "".join(np.random.default_rng(0).choice(list(letters), 1_000_000))
        db = pt.SequenceDatabase.from_strings(text)
        ours = {name: functools.partial(pt.mine, db, 2, **o) for name, o in directions.items()}
        yield Case(title, ours, lambda _: {})


@suite
def motifs(data: Path) -> Iterator[Case]:
    """CPU time for three motifs, against the recorded CPU time of STREME."""
    folder = data / "dna/chipseq"
    for row in csv.DictReader((folder / "streme.tsv").read_text().splitlines(), delimiter="\t"):
        ours = {"motifs": functools.partial(pt.motifs, folder / f"{row['set']}.fa")}
        recorded = Run(float(row["cpu_seconds"]), {})
        peers = {"STREME": lambda _, recorded=recorded: recorded}
        yield Case(row["set"], ours, lambda _: {}, peers, time.process_time)

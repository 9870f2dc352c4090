"""Distances and clusters."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz import distance, process

import patterns as pt
from benchmarks.harness import Case, Figures, Run, suite, warm_run
from benchmarks.peers import optimal_matchers


def total_of(matrix: Any) -> Figures:
    return {"in all": round(matrix.sum())}


def read_diaries(data: Path) -> pt.SequenceDatabase:
    path = data / "diaries/atus2014_episodes.csv.gz"
    return pt.read(path, time="start_min", item="tier1", duration="duration")


@suite
def om(data: Path) -> Iterator[Case]:
    """Optimal matching, from sequences in memory to the square matrix, costs included."""
    mvad = pd.read_csv(data / "traminer/mvad.csv").loc[:, "Sep.93":"Jun.99"]
    chance = np.random.default_rng(0)
    tables = {
        "mvad": mvad,
        "1,000 random": pd.DataFrame(chance.choice(list("abcdefgh"), (1000, 60))),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(path := Path(folder, "states.csv"), index=False)
            db = pt.SequenceDatabase.from_frame(table, states=list(table))
            for costs in ("trate", 1.5, 2):
                ours = {"ours": functools.partial(pt.distances, db, "om", substitution=costs)}
                yield Case(f"{name}, {costs}", ours, total_of, optimal_matchers(path, costs))


def against_rapidfuzz(title: str, db: pt.SequenceDatabase, strings: list[str], name: str) -> Case:
    scorer = {
        "lcs": distance.Indel,
        "levenshtein": distance.Levenshtein,
        "osa": distance.OSA,
        "hamming": distance.Hamming,
    }[name].distance

    def rapidfuzz(_: float) -> Run:
        """Given one list twice it computes half the pairs; given two it can use vectors."""
        calls = (
            functools.partial(process.cdist, strings, others, scorer=scorer, workers=-1)
            for others in (strings, strings.copy())
        )
        return min((warm_run(call, total_of) for call in calls), key=lambda run: run.seconds)

    ours = {"ours": functools.partial(pt.distances, db, name)}
    return Case(f"{title}, {name}", ours, total_of, {"rapidfuzz": rapidfuzz})


@suite
def edits(_: Path) -> Iterator[Case]:
    """Random strings without duplicates, against rapidfuzz on every core."""
    chance = np.random.default_rng(0)
    for count, length in [(5000, 12), (3000, 50), (500, 500)]:
        strings = list(map("".join, chance.choice(list("abcdefghijklmnop"), (count, length))))
        db = pt.SequenceDatabase.from_strings(strings)
        for name in ("lcs", "levenshtein", "osa", "hamming"):
            yield against_rapidfuzz(f"{count:,} of {length}", db, strings, name)


@suite
def diaries(data: Path) -> Iterator[Case]:
    """The American Time Use Survey of 2014. rapidfuzz gets a character for each minute."""
    db = read_diaries(data)
    some = db[:1000]
    rows = some.to_frame()
    letters = (rows["item"].astype(int) + 64).map(chr).str.repeat(rows["duration"])
    yield against_rapidfuzz(
        "1,000 diaries", some, letters.groupby(rows["id"], sort=False).sum().tolist(), "lcs"
    )
    yield Case("All 11,592, lcs", {"ours": functools.partial(pt.distances, db, "lcs")}, total_of)


@suite
def clusters(data: Path) -> Iterator[Case]:
    """Whole jobs. The 2,000 sequences are planted.csv.gz, and the 100,000 are generated groups."""

    def spectral() -> pt.Clusters:
        return pt.cluster(read_diaries(data), 7, distance="lcs", method="spectral")

    yield Case("Reading the diaries, lcs and spectral", {"ours": spectral}, lambda _: {})
    chance = np.random.default_rng(0)
    for db in (pt.read(data / "events/planted.csv.gz"), pt.generate.groups(100_000, k=5).db):
        ours = {"ours": functools.partial(pt.cluster, db, 5)}
        yield Case(f"{len(db):,} sequences by patterns", ours, lambda _: {})
    orders = pt.SequenceDatabase.from_lists(
        chance.permuted(np.tile(range(26), (240, 1)), axis=1).tolist()
    )
    ours = {"ours": functools.partial(pt.distances, orders, "geomean")}
    yield Case("geomean of 240 orders of 26 letters", ours, lambda _: {})

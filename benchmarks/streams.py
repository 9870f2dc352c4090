"""Episodes and rules."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import patterns as pt
from benchmarks.harness import Case, suite
from benchmarks.peers import spmf
from benchmarks.sequences import figures_of, file_of, mining

RULES = ["1 2 => 3", "11 12 => 13"]


@suite
def episodes(data: Path) -> Iterator[Case]:
    """A data set joined into one stream, against SPMF's EMMA (starts) and MINEPI (minimal)."""
    with tempfile.TemporaryDirectory() as folder:
        for name, peer, count, min_support, window in [
            ("SIGN", "EMMA", "starts", 20, 12),
            ("LEVIATHAN", "EMMA", "starts", 60, 8),
            ("SIGN", "MINEPI", "minimal", 150, 8),
            ("LEVIATHAN", "MINEPI", "minimal", 1000, 8),
        ]:
            events = [event for sequence in pt.read(file_of(data, name)) for event in sequence]
            path = Path(folder, f"{name}.episodes")
            pt.write(pt.SequenceDatabase.from_lists([events]), path)
            ours = mining(path, min_support, "episodes", window=window, count=count)
            ours["without reading"] = functools.partial(
                pt.mine, pt.read(path), min_support, window=window, count=count
            )
            peers = {peer: spmf(peer, path, min_support, window, "false")}
            yield Case(f"{name} {min_support}, {count}, window {window}", ours, figures_of, peers)


def planted_stream(n_events: int, dates: str | None = None) -> pt.SequenceDatabase:
    """Events of 100 types, one a second if they have dates."""
    db, _ = pt.generate.stream(n_events, rules=RULES, rate=1 / 300)
    if dates is None:
        return db
    frame = db.to_frame()
    times = frame.time.to_numpy()
    if dates == "ns":
        times = 10**9 * times + np.random.default_rng(0).integers(0, 10**9, n_events)
    return pt.SequenceDatabase.from_frame(frame.assign(time=times.view(f"M8[{dates}]")))


@suite
def streams(_: Path) -> Iterator[Case]:
    """Generated streams. The thresholds let every pair of types be frequent."""
    for n_events in (1_000_000, 10_000_000):
        db = planted_stream(n_events)
        for count, share in [("minimal", 0.0005), ("starts", 0.0005), ("windows", 0.002)]:
            mine = functools.partial(pt.mine, db, share, window=10, count=count)
            assert {str(rule) for rule in mine().rules()[:2]} == set(RULES)
            yield Case(f"{n_events:,} events, {count}", {"ours": mine}, figures_of)
    for unit in ("s", "ns"):
        db = planted_stream(1_000_000, unit)
        mine = functools.partial(pt.mine, db, 0.1, window="1D", count="windows", max_length=2)
        yield Case(f"A window of a day, on times in {unit}", {"ours": mine}, figures_of)


@suite
def rules(data: Path) -> Iterator[Case]:
    """From a result to a DataFrame of all its rules."""
    sign, stream = pt.read(file_of(data, "SIGN")), planted_stream(1_000_000)
    for name, found in {
        "SIGN 45": lambda: pt.mine(sign, 45),
        "SIGN 45, closed": lambda: pt.mine(sign, 45, keep="closed"),
        "Episodes in 1,000,000 events": lambda: pt.mine(stream, 33, window=10, max_length=3),
    }.items():
        result = found()
        ours = {"rules": lambda result=result: result.rules().to_frame()}
        yield Case(f"{name}: {len(result.rules()):,} rules", ours, lambda _: {})

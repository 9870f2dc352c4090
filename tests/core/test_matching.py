import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns as pt
from patterns.core.constraints import Constraints
from patterns.core.matching import matching_task
from patterns.engine.tasks import run_tasks
from patterns.testing.brute_force import Gaps, contains
from tests.helpers import TEXTBOOK, database_of, gap_options, plain_databases

parse, from_lists = pt.SequenceDatabase.parse, pt.SequenceDatabase.from_lists
elements = st.frozensets(st.sampled_from("abc"), min_size=1, max_size=2)


@given(plain_databases("abc", 8), st.lists(elements, min_size=1, max_size=3), gap_options())
def test_occurrences_agree_with_brute_force(kernel_mode, sequences, elements, gaps):
    db, pattern = database_of(sequences), pt.Pattern(elements)
    expected = [n for n, s in enumerate(sequences) if contains(s, pattern.elements, Gaps(**gaps))]
    matches = db.occurrences(pattern, **gaps)
    assert matches.id.tolist() == expected
    assert db.support(pattern, **gaps) == len(expected)
    for id, events in zip(matches.id, matches.events, strict=True):
        witness = [sequences[id][event] for event in sorted(set(events))]
        assert contains(witness, pattern.elements, Gaps(**gaps))


@given(plain_databases("abc", 7), gap_options())
def test_a_tree_of_patterns_agrees_with_brute_force(kernel_mode, sequences, gaps):
    db = database_of(sequences)
    found = pt.mine(db, 1, min_length=2, max_length=4)
    limits = Constraints.of(db.events.times, *map(gaps.get, Constraints._fields))
    batches = run_tasks(
        [matching_task(db.events, len(db.alphabet), found._store, limits)], threads=3
    )
    assert sorted(tuple(hit) for hits in batches for hit in hits.tolist()) == [
        (position, node)
        for position, sequence in enumerate(sequences)
        for node, pattern in zip(found._store.results.tolist(), found, strict=True)
        if contains(sequence, pattern.elements, Gaps(**gaps))
    ]


def test_the_earliest_match_is_not_enough_under_max_gap():
    assert parse(["pppq", "pq"]).support("pq", max_gap=1) == 2
    matches = from_lists([list("pqqr")], [[0, 1, 2, 4]]).occurrences("pqr", max_gap=2)
    assert matches.events.tolist() == [(0, 2, 3)]
    assert (matches.start[0], matches.end[0]) == (0, 4)


@pytest.mark.parametrize(
    ("times", "max_gap", "support"),
    [
        ([1.0, 2.9], 1, 0),
        ([0.1, 0.4], 0.3, 1),
        ([0.1, 0.4], 0.29999, 0),
        ([1000.1, 1000.4], "0.3", 1),
        ([1e-7, 4e-7], 3e-7, 1),
        (np.float32([0.1, 0.4]), 0.3, 1),
        ([1, 3], 1.9, 0),
        ([1_700_000_000_000, 1_700_000_000_005], 5, 1),
        ([1_700_000_000_000_000_001, 1_700_000_000_000_000_003], 1, 0),
        ([1_700_000_000_000_000_001, 1_700_000_000_000_000_003], 10**30, 1),
        (["1700000000.000000001", "1700000000.000000003"], "0.000000002", 1),
        (["1700000000.000000001", "1700000000.000000003"], "0.000000001", 0),
        (["2024-01-01", "2024-01-08"], "7D", 1),
        (["2024-01-01", "2024-01-08"], "1w", 1),
        (["2024-01-01", "2024-01-08 00:00:01"], datetime.timedelta(days=7), 0),
        (pd.to_datetime([1, 3]), np.timedelta64(2, "ns"), 1),
        (pd.to_datetime([1, 3]), "1ns", 0),
        (["08:00", "08:10"], "10min", 1),
    ],
)
def test_gaps_are_exact(times, max_gap, support):
    assert from_lists([["p", "q"]], [times]).support("pq", max_gap=max_gap) == support


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["2024-01-01"], {"max_gap": 7}, "needs a unit"),
        (["2024-01-01"], {"max_gap": "7"}, "needs a unit"),
        (["2024-01-01"], {"max_gap": "1M"}, "fixed length"),
        ([1], {"max_gap": "7D"}, "plain number"),
        ([1], {"min_gap": -1}, "negative"),
        ([1], {"min_gap": 2, "max_gap": 2}, "less than `max_gap`"),
    ],
)
def test_gaps_that_make_no_sense(times, options, message):
    with pytest.raises(pt.PatternsError, match=message):
        from_lists([["p"]], [times]).support("p", **options)


def test_an_unknown_item_has_no_support():
    assert parse(TEXTBOOK).support("az") == len(parse(TEXTBOOK).occurrences("az")) == 0


def test_projection_as_in_the_textbook():
    postfixes = parse(TEXTBOOK).project("a").values()
    assert list(map(str, postfixes)) == ["(abc)(ac)d(cf)", "(_d)c(bc)(ae)", "(_b)(df)cb", "(_f)cbc"]

import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns as pt
from patterns.testing import check_miner
from patterns.testing.brute_force import Gaps, kept, with_ancestors
from patterns.testing.brute_force_episodes import Counting, frequent_episodes, support
from tests.helpers import (
    database_of,
    episode_options,
    mannila,
    plain,
    plain_databases,
    spelled,
    streams,
)

parse = pt.SequenceDatabase.parse


def episodes(db, min_support=None, **options):
    return pt.mine(db, min_support, algorithm="episodes", **options)


@given(streams(), episode_options(), st.integers(1, 5), st.integers(1, 4))
def test_agrees_with_brute_force(kernel_mode, sequences, options, min_count, max_length):
    found = episodes(database_of(sequences), min_count, max_length=max_length, n_jobs=3, **options)
    assert plain(found) == frequent_episodes(sequences, min_count, Counting(**options), max_length)


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_brute_force_on_longer_streams(kernel_mode, seed):
    chance = random.Random(seed)
    times = sorted(chance.sample(range(45), 30))
    stream = [
        (t, frozenset(chance.sample("abcde", chance.randint(1, 1 + seed % 2)))) for t in times
    ]
    options = [
        {"count": "starts", "window": 11, "min_gap": 1, "max_gap": 4},
        {"parallel": True, "window": 12},
        {"count": "disjoint", "max_gap": 3},
    ][seed % 3]
    expected = frequent_episodes([stream], 5, Counting(**options))
    assert plain(episodes(database_of([stream]), 5, **options)) == expected != {}


@pytest.mark.filterwarnings("ignore:each sequence has one event")
def test_passes_the_check_for_plug_ins():
    assert check_miner("episodes") > 500


def test_mannilas_example():
    options = {"window": 5, "count": "windows", "period": (29, 68)}
    serial = episodes(mannila(), 1, **options)
    assert serial.total == 43
    assert [serial[text] for text in [*"ABCDEF", "EF"]] == [20, 15, 24, 19, 22, 20, 14]
    parallel = episodes(mannila(), 1, parallel=True, **options)
    assert [parallel[text] for text in ["AB", "BA", "(CD)", "EF"]] == [10, 10, 6, 15]
    assert parallel.to_frame().set_index("pattern").share["(EF)"] == 15 / 43
    assert "in 43 windows" in parallel.summary()
    assert episodes(mannila(), "50%", **options).min_count == 22
    assert episodes(mannila(), 1, window=5, count="windows").total == 41


def test_a_frequent_episode_may_contain_an_infrequent_one():
    assert spelled(episodes(parse("abacbc"), 2, window=9, min_length=3)) == {"abc": 2}
    assert spelled(episodes(parse("aab"), 2, window=9, count="starts")) == {"a": 2, "ab": 2}
    assert spelled(episodes(parse("bab"), 2, window=9, parallel=True)) == {"b": 2, "(ab)": 2}
    assert episodes(parse("bcdeabcde"), 5, window=5, parallel=True)["abcde"] == 5


@given(streams(), episode_options(), st.sampled_from(["closed", "maximal", "generators"]))
def test_keep(sequences, options, keep):
    db = database_of(sequences)
    everything = episodes(db, 2, max_length=3, **options)
    gaps = Gaps(max_gap=options.get("max_gap", np.inf))
    expected = kept(plain(everything), keep, everything.total, gaps)
    assert plain(episodes(db, 2, max_length=3, keep=keep, **options)) == expected
    assert plain(getattr(everything, keep)()) == expected


@given(streams(), episode_options(), st.integers(1, 8), st.data())
def test_top_k_and_filters(sequences, options, k, data):
    db = database_of(sequences)
    tests = {
        "contains": lambda pattern, item: any(item in element for element in pattern),
        "avoids": lambda pattern, item: not any(item in element for element in pattern),
        "starts_with": lambda pattern, item: item in pattern[0],
        "ends_with": lambda pattern, item: item in pattern[-1],
    }
    name, item = data.draw(st.sampled_from(list(tests))), data.draw(st.sampled_from(db.alphabet))
    everything = episodes(db, 1, max_length=3, **options).most_common(min_length=2)
    expected = [(pattern, n) for pattern, n in everything if tests[name](pattern.elements, item)]
    found = episodes(db, top_k=k, min_length=2, max_length=3, **{name: item}, **options)
    assert found.most_common() == expected[:k]


@given(streams(), episode_options())
def test_occurrences_and_features_are_what_was_counted(sequences, options):
    found = episodes(database_of(sequences), 1, max_length=3, **options)
    how, features = Counting(**options), found.features().toarray()
    for column, (pattern, count) in list(enumerate(found.items()))[::3]:
        table = found.occurrences(pattern)
        assert (table.windows.sum() if how.count == "windows" else len(table)) == count
        assert (table.end - table.start < how.window).all()
        has_it = [support([sequence], pattern.elements, how) > 0 for sequence in sequences]
        assert features[:, column].tolist() == has_it


@given(plain_databases(), episode_options())
def test_taxonomy(sequences, options):
    sequences.append([(0, frozenset("a")), (1, frozenset("c"))])
    edges = [("X", "a"), ("X", "b")]
    expected = frequent_episodes(with_ancestors(sequences, edges), 2, Counting(**options), 3)
    found = episodes(database_of(sequences), 2, max_length=3, taxonomy=edges, **options)
    assert plain(found) == {
        pattern: count
        for pattern, count in expected.items()
        if not any("X" in element and {"a", "b"} & {*element} for element in pattern)
    }


def test_graph_links_episodes_across_infrequent_ones():
    edges = episodes(parse("aab"), 2, window=9, count="starts").to_graph().edges
    assert [(str(a), str(b)) for a, b in edges] == [("a", "ab")]


def dated(unit, zone=None):
    seconds = mannila().events.times.ticks
    times = (pd.Timestamp("2024-05-01", tz=zone) + pd.to_timedelta(seconds, "s")).as_unit(unit)
    return pt.SequenceDatabase.from_lists(list(mannila()), [times])


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_the_way_dates_are_stored_changes_no_count(unit, zone):
    period = "2024-05-01 00:00:29", "2024-05-01 00:01:08"
    found = episodes(dated(unit, zone), 5, window="5s", count="windows", period=period)
    assert found == episodes(mannila(), 5, window=5, count="windows")
    assert found.total == 43


def test_nanoseconds_are_exact_and_cost_nothing():
    start = np.datetime64("2024-01-01", "ns")
    day = 86_400 * 10**9
    db = pt.SequenceDatabase.from_lists(
        [list("abab")], [start + np.array([0, day - 1, 3 * day, 4 * day])]
    )
    assert episodes(db, 1, window="1D")["ab"] == 1
    found = episodes(db, 1, window="1D", count="windows")
    assert (found["ab"], found["a"], found.total) == (1, 2 * day, 5 * day)


def test_decimal_times_are_compared_as_written():
    db = pt.SequenceDatabase.from_lists([["p", "q"]], times=[[0.1, 0.4]])
    assert "pq" not in episodes(db, 1, window=0.3)
    assert "pq" in episodes(db, 1, window=0.31)


def test_a_window_selects_the_miner():
    assert pt.mine(mannila(), 2, window=5).algorithm == "episodes"
    assert pt.mine(mannila(), 2, max_gap=2, count="minimal").algorithm == "episodes"


def test_depth_has_no_limit():
    found = episodes(pt.SequenceDatabase.from_strings("a" * 1500), 1, max_gap=1)
    assert found.supports.tolist() == list(range(1500, 0, -1))


@pytest.mark.parametrize("count", ["minimal", "windows", "starts"])
def test_a_hopeless_threshold_is_refused_early(count):
    db = pt.SequenceDatabase.from_lists([random.Random(0).choices(range(10), k=20_000)])
    with pytest.raises(pt.PatternsError, match="more than 20,000,000 patterns"):
        episodes(db, 5, window=5000, count=count)


def test_row_numbers_taken_for_ids_are_pointed_out():
    with pytest.warns(pt.PatternsWarning, match="set `id` to False"):
        episodes(parse(["a", "b", "a"]), 1, window=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give `window` for a whole occurrence, or `max_gap`"),
        ({"min_gap": 1}, "give `window`"),
        ({"count": "windows", "max_gap": 2}, "counting windows needs a `window`"),
        ({"count": "starts", "max_gap": 2}, "counting starts needs a `window`"),
        ({"parallel": True}, "needs a `window`"),
        ({"window": 0}, "more than 0"),
        ({"window": "5min"}, "plain number"),
        ({"window": 10**19, "count": "windows"}, "2\\*\\*62 windows"),
        ({"window": 5, "count": "sequences"}, "choose from 'minimal'"),
        ({"window": 5, "max_span": 3}, "neither `win_size` nor `max_span`"),
        ({"window": 5, "parallel": True, "max_gap": 2}, "no order"),
        ({"window": 5, "parallel": True, "count": "starts"}, "minimal or windows"),
        ({"window": 5, "period": (0, 99)}, "only if `count` is windows"),
        ({"window": 5, "count": "windows", "period": (32, 67)}, "leaves out 2 events"),
        ({"window": 5, "count": "windows", "period": 5}, "a start and an end"),
        ({"window": 5, "count": "windows", "period": ("2024-01-01", "2025-01-01")}, "has dates"),
        ({"window": 5, "complement": True}, "cannot honour `complement`"),
        ({"window": 5, "algorithm": "gsp"}, "cannot honour `window`.*'episodes'"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(pt.PatternsError, match=message):
        pt.mine(mannila(), 1, **{"algorithm": "episodes", **options})

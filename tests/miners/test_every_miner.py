import functools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns as pt
from patterns.testing import check_miner
from patterns.testing.brute_force import Gaps, frequent_patterns
from tests.helpers import SUBSEQUENCE_MINERS, TEXTBOOK, database_of, plain, plain_databases, spelled

parse = pt.SequenceDatabase.parse


@pytest.fixture(params=SUBSEQUENCE_MINERS)
def algorithm(request):
    return request.param


@pytest.fixture
def mine(algorithm):
    return functools.partial(pt.mine, algorithm=algorithm)


@given(plain_databases(), st.integers(1, 3), st.integers(1, 3), st.integers(0, 3))
def test_agrees_with_brute_force(mine, kernel_mode, sequences, min_count, min_length, extra):
    min_count, max_length = min(min_count, len(sequences)), min_length + extra
    expected = frequent_patterns(sequences, min_count, Gaps(), max_length)
    found = mine(
        database_of(sequences), min_count, min_length=min_length, max_length=max_length, n_jobs=3
    )
    assert plain(found) == {p: n for p, n in expected.items() if sum(map(len, p)) >= min_length}


def test_passes_the_check_for_plug_ins(algorithm):
    assert check_miner(algorithm) > 500


def test_textbook(mine):
    lengths = mine(parse(TEXTBOOK), 2).lengths.tolist()
    assert [lengths.count(length) for length in (1, 2, 3, 4)] == [6, 22, 21, 4]
    assert len(lengths) == 53


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["(pq)r", "(pqs)r"], dict.fromkeys(["p", "q", "r", "(pq)", "pr", "qr", "(pq)r"], 2)),
        (["(qp)", "(pqp)"], {"p": 2, "q": 2, "(pq)": 2}),
        (["p", "p", "pq"], {"p": 3}),
        (["ppx", "ppy"], {"p": 2, "pp": 2}),
        (["pabcdefghiq", "pABCDEFGHIq"], {"p": 2, "q": 2, "pq": 2}),
    ],
)
def test_inputs_that_other_tools_get_wrong(mine, lines, expected):
    assert spelled(mine(parse(lines), 2)) == expected


def test_depth_has_no_limit(mine):
    found = mine(pt.SequenceDatabase.from_strings(["A" * 5000] * 2), 2)
    assert found.lengths.tolist() == list(range(1, 5001))
    assert found["A" * 5000] == 2


def test_width_has_no_limit(mine):
    db = pt.SequenceDatabase.from_lists([[1, range(3000), 7], [1, [7, 2999]], [5]])
    expected = ["1", "5", "7", "2999", "1 7", "1 2999", "(7 2999)", "1 (7 2999)"]
    assert spelled(mine(db, 2)) == dict.fromkeys(expected, 2)


def test_long_sequences_and_patterns_across_machine_words(mine):
    lines = ["x" * gap + "a" + "y" * gap + "(bc)" + "z" * gap + "a" for gap in (0, 62, 63, 64, 200)]
    expected = mine(parse(["a(bc)a"] * 5), 5)
    assert spelled(mine(parse(lines), 5)) == spelled(expected)
    assert len(expected) == 14


@pytest.mark.parametrize("widest", [1, 3])
def test_threads_change_nothing(mine, kernel_mode, widest):
    chance = random.Random(widest)
    db = pt.SequenceDatabase.from_lists(
        [[chance.sample(range(12), chance.randint(1, widest)) for _ in range(8)] for _ in range(40)]
    )
    one, *others = (mine(db, 5, n_jobs=threads) for threads in (1, 2, 7))
    assert len(one) > 100
    assert all(list(other.items()) == list(one.items()) for other in others)


@pytest.mark.parametrize("widest", [1, 2])
def test_agrees_with_prefixspan_on_sequences_of_mixed_lengths(mine, widest):
    chance = random.Random(widest)
    lengths = [chance.choice([1, 5, 62, 63, 64, 130, 200]) for _ in range(60)]
    db = pt.SequenceDatabase.from_lists(
        [[chance.sample(range(60), chance.randint(1, widest)) for _ in range(n)] for n in lengths]
    ).select(items=range(50))
    expected = pt.mine(db, 14 + 8 * widest, algorithm="prefixspan", max_length=3)
    assert mine(db, expected.min_count, max_length=3) == expected
    assert 3 in expected.lengths


def test_reports_its_work(mine):
    work = mine(parse(TEXTBOOK), 2).work
    assert work["candidates"] >= 53
    assert work["scans"] >= 2
    assert work["projections"] > 0 or work["scans"] >= 4


def test_mining_again_leaves_the_first_result_alone(mine):
    db = parse(TEXTBOOK)
    first = mine(db, 2)
    before = spelled(first)
    mine(db, 1, max_length=3)
    assert spelled(first) == before == spelled(mine(db, 2))


def test_databases_with_nothing_in_them(mine):
    assert len(mine(pt.SequenceDatabase.from_lists([[], []]), 1)) == 0
    assert len(mine(pt.SequenceDatabase.from_lists([]), 0.5)) == 0

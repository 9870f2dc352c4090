import pickle
import random

import numpy as np
import pytest

import patterns as pt
from tests.helpers import TEXTBOOK

Database = pt.SequenceDatabase


@pytest.fixture
def found():
    return pt.mine(Database.parse(TEXTBOOK), 2)


@pytest.mark.parametrize(
    ("min_support", "sequences", "count"),
    [
        (0.07, 100, 7),
        ("7%", 100, 7),
        (np.float32(0.07), 100, 7),
        (0.5, 5, 3),
        (1, 5, 1),
        ("1", 5, 1),
        (1.0, 5, 5),
        (np.int64(5), 5, 5),
        (1e-9, 5, 1),
    ],
)
def test_thresholds_are_exact(min_support, sequences, count):
    def mine(holders):
        return pt.mine(
            Database.from_strings(["a"] * holders + [""] * (sequences - holders)), min_support
        )

    assert dict(mine(count)) == {pt.Pattern(["a"]): count}
    assert not mine(count - 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give `min_support`"),
        ({"min_support": 5}, "count of 5, but the database has only 4 sequences"),
        ({"min_support": 2.0}, "share above 100%"),
        *(({"min_support": bad}, "must be a count") for bad in (0, -1, "lots", float("nan"), True)),
        ({"min_support": 2, "max_length": 0}, "`max_length` must be"),
        ({"min_support": 2, "min_length": 3, "max_length": 2}, "more than `max_length`"),
        ({"min_support": 2, "n_jobs": 1.5}, "`n_jobs` must be"),
        ({"min_support": 2, "algorithm": "prefix_span"}, "did you mean 'prefixspan'"),
    ],
)
def test_questions_that_make_no_sense(options, message):
    with pytest.raises(pt.PatternsError, match=message):
        pt.mine(Database.parse(TEXTBOOK), **options)


def test_max_patterns_raises_and_never_truncates():
    db = Database.parse(TEXTBOOK)
    assert len(pt.mine(db, 2, max_patterns=53)) == len(pt.mine(db, 2, max_patterns=None)) == 53
    assert len(pt.mine(db, 2, min_length=4, max_patterns=4)) == 4
    with pytest.raises(pt.PatternsError, match=r"more than 52 patterns.*raise `min_support`"):
        pt.mine(db, 2, max_patterns=52)


@pytest.mark.parametrize("line", ["abcdefg", "abcabcab", "(abcde)", "(ab)(ab)(ab)c", "aaaa"])
@pytest.mark.parametrize("min_length", [1, 2, 4])
def test_the_early_warning_never_overestimates(line, min_length):
    db = Database.parse([line])
    found = pt.mine(db, 1, min_length=min_length)
    assert pt.mine(db, 1, min_length=min_length, max_patterns=len(found)) == found


def test_a_runaway_on_long_sequences_stops_long_before_the_limit():
    chance = random.Random(1)
    db = Database.from_strings("".join(chance.choices("acgt", k=3000)) for _ in range(3))
    with pytest.raises(pt.PatternsError, match="more than 1,000,000,000,000 patterns"):
        pt.mine(db, 2, max_patterns=10**12)


def test_a_result_is_a_mapping(found):
    assert found["a(bc)"] == found[["a", ("c", "b")]] == found[pt.Pattern.parse("a (b c)")] == 2
    assert [key in found for key in ("ga", "z", "", "a(", 5, None, [[]])] == [False] * 7
    assert found.get("ga") is None
    assert list(found.values()) == found.supports.tolist() == [found[pattern] for pattern in found]
    assert found == dict(found.items()) == pickle.loads(pickle.dumps(found))
    assert found != pt.mine(found.db, 3)
    assert "a" not in pt.mine(found.db, 2, min_length=2)


def test_order_is_by_length_and_then_by_item(found):
    assert list(map(str, found))[5:11] == ["f", "aa", "ab", "(ab)", "ac", "ad"]


def test_words_are_looked_up_as_words():
    found = pt.mine(Database.from_lists([["F", "R", "FR", "green tea"], ["F", "R"]]), 1)
    assert (found["F R"], found["FR"], found["green tea"], found['F "green tea"']) == (2, 1, 1, 1)
    assert "RF" not in found


def test_showing_is_short_and_safe(found):
    assert repr(found).splitlines()[:2] == [f"PatternSet: {found.summary()}", "    4  a"]
    assert len(repr(found).splitlines()) == 12
    assert "<b>" not in pt.mine(Database.from_lists([["<b>"]]), 1)._repr_html_()


def test_plot_shows_the_top_patterns_as_text():
    axes = pt.mine(Database.from_lists([["$\\x$", "b"], ["b"]]), 1).plot(2)
    axes.figure.canvas.draw()
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", '"$\\\\x$"']
    assert [bar.get_width() for bar in axes.patches] == [2, 1]

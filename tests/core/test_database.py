import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns as pt
from tests.helpers import TEXTBOOK, content

Database = pt.SequenceDatabase


@pytest.fixture
def people():
    return Database.from_lists(
        [["a", ["c", "b"]], ["d"], ["b", "a"]],
        times=[[1, 5], [2], [3, 4]],
        ids=["x", "y", "z"],
        attributes={"age": [30, 40, 50]},
    )


@pytest.mark.parametrize(
    "text", ["a(bc)d", "<a(bc)d>", "a (bc) d", "a (b c) d", "a, (c,b), d", '"a" (b c b) d']
)
def test_spellings_of_the_notation(text):
    assert Database.parse([text])[0] == (("a",), ("b", "c"), ("d",))


def test_words_and_letters():
    assert Database.parse(["ab cd", "ef"])[1] == (("ef",),)
    assert Database.parse(["ef"], letters=False)[0] == (("ef",),)
    assert len(Database.parse("ab\ncd\n")) == 2


@pytest.mark.parametrize("text", ["a(b", "a)b", "a((b))", "a()", 'a "b'])
def test_broken_notation(text):
    with pytest.raises(pt.PatternsError, match=r"never closed|no '\('|inside"):
        Database.parse([text])


@given(st.lists(st.lists(st.text(min_size=1), min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_text_survives_the_notation(events):
    found = pt.mine(Database.from_lists([events]), 1, max_length=3)
    assert found.to_frame().pattern.tolist() == list(map(str, found))
    for pattern in found:
        assert str(pattern) in found
        assert pt.Pattern.parse(str(pattern), found.db.alphabet.prints_as_letters) == pattern


def test_events_are_sorted_and_merged_by_time():
    db = Database.from_lists([["c", "a", "b", "a"]], times=[[9, 1, 1, 1]])
    assert content(db) == ([0], [(("a", "b"), ("c",))], ["1", "9"])


def test_an_empty_event_keeps_its_place():
    assert Database.from_lists([["a", [], "b"]]).support("ab", max_gap=1) == 0


def test_numbers_stay_numbers_and_text_stays_text():
    assert Database.from_lists([[10, np.int8(9), 2.0]]).alphabet == (2, 9, 10)
    assert Database.from_lists([["10", "007", 7, "b", "B"]]).alphabet == (
        "007",
        "7",
        "10",
        "B",
        "b",
    )
    assert Database.from_lists([[10, 9]]).support("10 9") == 1


def test_strings_of_any_characters():
    assert list(Database.from_strings(["é 😀", ""])) == [(("é",), (" ",), ("😀",)), ()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sequences": ["abc"]}, "from_strings"),
        ({"sequences": [["a"], [None]]}, "sequence 1: an item is text"),
        ({"sequences": [[float("nan")]]}, "an item is text"),
        ({"sequences": [[[["a"]]]]}, "an item is text"),
        ({"sequences": [["a"]], "times": [[1, 2]]}, "1 events, but 2 times"),
        ({"sequences": [["a"]], "times": [[None]]}, "time is missing"),
        ({"sequences": [["a", "b"]], "times": [[-(2**62), 2**62]]}, "span"),
        ({"sequences": [["a"], ["b"]], "ids": [1, "1"]}, "its own id"),
        ({"sequences": [["a"]], "attributes": {"age": [1, 2]}}, "`attributes` for 2"),
    ],
)
def test_lists_that_make_no_sense(arguments, message):
    with pytest.raises(pt.PatternsError, match=message):
        Database.from_lists(**arguments)


def test_slicing_keeps_ids_times_and_attributes(people):
    for part in (
        people[1:],
        people[[1, 2]],
        people[people.attributes.age > 30],
        people.select(ids=["y", "z"]),
    ):
        assert content(part) == (["y", "z"], [(("d",),), (("b",), ("a",))], ["2", "3", "4"])
        assert part.attributes.age.to_dict() == {"y": 40, "z": 50}
        assert part.alphabet == ("a", "b", "d")
    assert people[-1] == (("b",), ("a",))
    assert len(people[[]]) == 0


def test_selecting_items_keeps_the_gaps():
    db = Database.parse(["axb", "ab", "x"]).select(items=["a", "b"])
    assert (len(db), db.support("ab"), db.support("ab", max_gap=1)) == (3, 2, 1)
    with pytest.raises(pt.PatternsError, match="no item 'q'"):
        db.select(items=["q"])


def test_attributes_go_by_id_where_the_frame_has_them():
    ages = pd.DataFrame({"age": [2, 1]}, index=["y", "x"])
    db = Database.from_strings(["a", "b"], ids=["x", "y"], attributes=ages)
    assert db.attributes.age.tolist() == [1, 2]


def test_frames_and_pickles_round_trip(people):
    frame = people.to_frame()
    assert frame.iloc[1].tolist() == ["x", 5, "b", 30]
    for again in (Database.from_frame(frame), pickle.loads(pickle.dumps(people))):
        assert content(again) == content(people)
        assert again.attributes.equals(people.attributes)


def test_frame_rows_come_in_any_order():
    frame = pd.DataFrame([(1, 2, "q"), (2, 1, "p"), (1, 1, "p")], columns=["who", "when", "what"])
    db = Database.from_frame(frame, id="who", time="when", item="what")
    assert list(db) == [(("p",), ("q",)), (("p",),)]


def test_frame_with_gaps_categories_and_baskets():
    frame = pd.DataFrame(
        {"user": [17850.0, None, 17850.0], "item": [["b", "a"], "x", "c"], "day": [1, 1, 2]}
    )
    with pytest.warns(pt.PatternsWarning, match=r"1 row without .*row 1"):
        assert content(Database.from_frame(frame))[:2] == ([17850], [(("a", "b"), ("c",))])
    frame = pd.DataFrame({"user": "u", "item": pd.Categorical(["b", "a"], list("zba"))})
    assert Database.from_frame(frame).alphabet == ("a", "b")


def test_baskets_without_times_are_events():
    frame = pd.DataFrame({"user": [1, 1], "items": [["b", "a"], ["c"]]})
    assert list(Database.from_frame(frame)) == [(("a", "b"), ("c",))]


@pytest.mark.parametrize(
    "times",
    [
        pd.to_datetime(["2024-01-02", "2024-01-01"]),
        pd.to_datetime(["2024-01-02", "2024-01-01"]).tz_localize("Asia/Kolkata"),
        pd.array(pd.to_datetime(["2024-01-02", "2024-01-01"]), "timestamp[s][pyarrow]"),
        pd.period_range("2024-01-01", periods=2)[::-1],
        pd.to_timedelta(["2D", "1D"]),
        [datetime.date(2024, 1, 2), datetime.date(2024, 1, 1)],
    ],
)
def test_kinds_of_dates_in_frames(times):
    db = Database.from_frame(pd.DataFrame({"id": 1, "time": times, "item": ["q", "p"]}))
    assert (db.support("pq", max_gap="1D"), db.support("pq", max_gap="23h")) == (1, 0)


def test_a_zone_is_kept_and_days_are_local():
    times = pd.to_datetime(["2024-03-31 00:30", "2024-03-31 23:30"]).tz_localize("Europe/Paris")
    frame = pd.DataFrame({"id": 1, "time": times, "item": ["p", "q"]})
    assert Database.from_frame(frame).to_frame().time.tolist() == times.tolist()
    assert content(Database.from_frame(frame, time_unit="D"))[1:] == (
        [(("p", "q"),)],
        ["2024-03-31"],
    )


def test_showing_is_short_and_safe():
    assert repr(Database.parse(TEXTBOOK)).splitlines()[1] == "  0  a(abc)(ac)d(cf)"
    assert len(repr(Database.from_strings(["ab" * 10_000] * 50))) < 700
    db = Database.from_lists([["<b>", "\x1b[2J"]], ids=["<i>"])
    assert "\x1b" not in repr(db)
    assert "<b>" not in db._repr_html_()
    assert "<i>" not in db._repr_html_()
    assert "&lt;b&gt;" in db._repr_html_()


def test_items_that_look_alike_are_pointed_out():
    frame = pd.DataFrame({"id": [1, 1, 2], "item": ["Milk", "tea", "milk"]})
    with pytest.warns(pt.PatternsWarning, match="'Milk', 'milk' differ only in case"):
        assert len(pt.SequenceDatabase.from_frame(frame).alphabet) == 3

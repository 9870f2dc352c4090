import io

import pandas as pd
import pytest

import patterns as pt


def times_of(*values, separator=";", **options):
    rows = [f'{n}{separator}"{value}"{separator}x' for n, value in enumerate(values)]
    text = "\n".join([f"id{separator}time{separator}item", *rows])
    return pt.read(io.StringIO(text), **options).events.times.texts()


@pytest.mark.parametrize(
    "values",
    [
        ("2024-04-03", "2024-04-25"),
        ("2024/4/3", "2024/04/25"),
        ("03/04/2024", "25/04/2024"),
        ("4/3/2024", "4/25/2024"),
        ("4/3/24", "4/25/24"),
        ("03.04.2024", "25.04.2024"),
        ("3.4.24", "25.4.24"),
        ("03-04-2024", "25-04-2024"),
        ("3 Apr 2024", "25 April 2024"),
        ("03-APR-24", "25Apr2024"),
        ("Wednesday, April 3rd, 2024", "Apr. 25, 2024"),
        ("2024年4月3日", "2024-04-25 00:00"),
        ("2024-04-03", "25/04/2024"),
    ],
)
def test_spellings_of_dates(values):
    assert times_of(*values) == ["2024-04-03", "2024-04-25"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2024-04-25T13:05:09", "2024-04-25T13:05:09"),
        ("25/04/2024 8:05", "2024-04-25T08:05:00"),
        ("4/25/2024 12:05 AM", "2024-04-25T00:05:00"),
        ("April 25, 2024, 1:05:09 p.m.", "2024-04-25T13:05:09"),
        ("2024-04-25 13:05:09,25", "2024-04-25T13:05:09.250"),
        ("2024-04-25 13:05:09.123456789", "2024-04-25T13:05:09.123456789"),
        ("2024-04-25T13:05:09Z", "2024-04-25T13:05:09Z"),
        ("2024-04-25 13:05:09+0530", "2024-04-25T07:35:09Z"),
        ("2024-04-25 13:05 -03", "2024-04-25T16:05:00Z"),
        ("Thu, 25 Apr 2024 13:05:09 GMT", "2024-04-25T13:05:09Z"),
        ("1500-01-01", "1500-01-01"),
        ("2024-04", "2024-04-01"),
        ("Apr 2024", "2024-04-01"),
        ("26:05:01", "26:05:01"),
    ],
)
def test_spellings_of_clocks(value, expected):
    assert times_of(value) == [expected]


@pytest.mark.parametrize(
    ("value", "time_format", "expected"),
    [
        ("03/04/2024", "%m/%d/%Y", "2024-03-04"),
        ("03/04/2024 10:30", "%d/%m/%Y", "2024-04-03T10:30:00"),
        ("20240403 1030", "%Y%m%d %H%M", "2024-04-03T10:30:00"),
        ("03/Apr/2024:10:30:00 +0200", "%d/%b/%Y:%H:%M:%S %z", "2024-04-03T08:30:00Z"),
        ("20240403", "%Y%m%d", "2024-04-03"),
        ("1712140200.5", "s", "2024-04-03T10:30:00.500"),
        ("1712140200000", "ms", "2024-04-03T10:30:00"),
        ("45385.4375", "excel", "2024-04-03T10:30:00"),
    ],
)
def test_time_format(value, time_format, expected):
    assert times_of(value, time_format=time_format) == [expected]


def test_offsets_order_events_as_instants():
    text = "id,time,item\n1,2024-01-01T10:00:00+00:00,q\n1,2024-01-01T11:00:00+02:00,p"
    assert pt.read(io.StringIO(text))[0] == (("p",), ("q",))


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("15min", "2024-05-15T18:45:00Z"),
        ("h", "2024-05-15T18:30:00Z"),
        ("D", "2024-05-16"),
        ("d", "2024-05-16"),
        ("W", "2024-05-13"),
        ("M", "2024-05-01"),
        ("Q", "2024-04-01"),
        ("Y", "2024-01-01"),
    ],
)
def test_time_unit_follows_the_local_clock(unit, expected):
    assert times_of("2024-05-16 00:20+05:30", time_unit=unit) == [expected]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        (("1.50", "-2", "3e2"), {}, ["1.5", "-2", "300"]),
        (("1,5", "1.000,25"), {}, ["1.5", "1000.25"]),
        (("1,250", "1,250,000"), {}, ["1250", "1250000"]),
        (("1 250", "1\N{NO-BREAK SPACE}300"), {}, ["1250", "1300"]),
        (("1.250", "987"), {"separator": ","}, ["1.25", "987"]),
        (("1.250", "987"), {"decimal": ","}, ["1250", "987"]),
        (("0.0", "0.00"), {}, ["0", "0"]),
    ],
)
def test_spellings_of_numbers(values, options, expected):
    assert times_of(*values, **options) == expected


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (("03/04/2024", "05/06/2024"), {}, "line 2: .*'03/04/2024' may be day.*`time_format`"),
        (("25/04/2024", "26/04/2024", "04/25/2024"), {}, "line 4: .*the other way round"),
        (("2024-01-01", "2024-02-30"), {}, "line 3: the time '2024-02-30' is not a date"),
        (("2024-01-01", "soon"), {}, "line 3: the time 'soon'"),
        (("2024-01-01", "12"), {}, "line 3: the time '12'"),
        (("2024-01-01", ""), {}, "line 3: the time .* is empty"),
        (("2024-01-01 25:00",), {}, "hour"),
        (("2024-01-01 10:00Z", "2024-01-01 11:00"), {}, "line 3: .* no offset"),
        (("2024-01-01 10:00 EST",), {}, "line 2"),
        (("1", "2", "inf"), {}, "line 4: the time 'inf' is not a number"),
        (("1", "0x10"), {}, "line 3: the time '0x10' is not a number"),
        (("1", "1e30"), {}, "line 3: .* too large"),
        (("987", "1,250"), {}, "line 3: .*`decimal`"),
        (("987", "1.250"), {}, "line 3: .*`decimal`"),
        (("5",), {"time_unit": "D"}, "`time_format`"),
        (("2024-01-01",), {"time_unit": "fortnight"}, "`time_unit`"),
        (("2024-01-01",), {"time_format": "%d/%m/%Y"}, "line 2: .* does not fit"),
        (("2024-01-01",), {"time_format": "dd/mm/yyyy"}, "a pattern such as"),
    ],
)
def test_times_that_are_ambiguous_or_damaged(values, options, message):
    with pytest.raises(pt.PatternsError, match=message):
        times_of(*values, **options)


@pytest.mark.parametrize("kind", ["date32[pyarrow]", "timestamp[ms][pyarrow]"])
def test_arrow_dates(kind):
    times = pd.Series(pd.to_datetime(["2024-01-03", "2024-01-01"])).astype(kind)
    db = pt.SequenceDatabase.from_frame(pd.DataFrame({"id": 1, "time": times, "item": ["b", "a"]}))
    assert (db.support("ab", max_gap="2D"), db.support("ab", max_gap="1D")) == (1, 0)

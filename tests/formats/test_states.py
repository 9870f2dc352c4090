"""States that last, tables with one row a sequence, and second tables."""

import io

import pandas as pd
import pytest

import patterns as pt

Database = pt.SequenceDatabase
DAYS = [(("sleep",), ("work",), ("sleep",)), (("work",),)]


def read(text, **options):
    return pt.read(io.BytesIO(text.encode()), **options)


def durations(db):
    return db.events.durations.texts()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,3,7,work 1,0,3,sleep 1,7,9,sleep 2,0,9,work", ["3", "4", "2", "9"]),
        ("1,1,3,sleep 1,4,7,work 1,8,9,sleep 2,1,9,work", ["3", "4", "2", "9"]),
        ("1,0,0.5,sleep 1,0.5,2,work 1,2,3,sleep 2,0,3,work", ["0.5", "1.5", "1", "3"]),
        (
            "1,4:00,8:30,sleep 1,8:30,9:00,work 1,9:00,9:01,sleep 2,1:00,2:00,work",
            ["04:30:00", "00:30:00", "00:01:00", "01:00:00"],
        ),
        (
            "1,1/2/2024,2/2/2024,sleep 1,3/2/2024,3/2/2024,work 1,4/2/2024,13/2/2024,sleep 2,1/2/2024,1/2/2024,work",
            ["48:00:00", "24:00:00", "240:00:00", "24:00:00"],
        ),
    ],
)
def test_ends(rows, expected):
    db = read("id,from,to,state\n" + rows.replace(" ", "\n"), time="from", end="to")
    assert (list(db), durations(db)) == (DAYS, expected)


def test_durations_follow_their_events():
    db = read("id;state;min\n2;work;9\n1;sleep;3\n1;work;4,5\n1;sleep;2\n", duration="min")
    assert (list(db), durations(db)) == (DAYS, ["3", "4.5", "2", "9"])
    assert durations(db[::-1]) == ["9", "3", "4.5", "2"]
    assert durations(db.select(items=["sleep"])) == ["3", "2"]
    assert durations(Database.concat({"x": db[1:], "y": db[1:]})) == ["9", "9"]
    assert db.to_frame().duration.tolist() == [3, 4.5, 2, 9]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json", "jsonl"])
@pytest.mark.parametrize("lengths", [[1.5, 20], pd.to_timedelta(["90s", "2D"])])
def test_durations_come_back_the_same(tmp_path, suffix, lengths):
    db = Database.from_lists([[["a", "b"], "c"]], durations=[lengths], attributes={"age": [3]})
    pt.write(db, tmp_path / f"db.{suffix}")
    back = pt.read(tmp_path / f"db.{suffix}")
    assert (list(back), durations(back), back.attribute_names) == (list(db), durations(db), ["age"])
    with pytest.warns(pt.PatternsWarning, match="the durations"):
        pt.write(db, tmp_path / "db.spmf")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,age,m1,m2,m3\nb,3,x,y,y\na,4,y,,\n", {"states": "m1:m3"}),
        ("A survey\n\nID;m3;M2;m1;age\nb;y;y;x;3\n;;;;\na;;;y;4\n", {"states": ["m1", "m2", "m3"]}),
        ("id,day,age\nb,xyy,3\na,y,4\n", {"states": "day"}),
        ("id,day,age\nb,x > y>y,3\na,y>,4\n", {"states": "day", "separator": ">"}),
    ],
)
def test_one_row_a_sequence(text, options):
    db = read(text, **options)
    assert (db.ids, list(db)) == (["b", "a"], [(("x",), ("y",), ("y",)), (("y",),)])
    assert db.attributes.to_dict("list") == {"age": [3, 4]}


def test_a_gap_in_a_wide_frame_keeps_the_later_states_in_place():
    frame = pd.DataFrame({1990: [1, 2], 1991: [None, 2], 1992: [2, None]})
    with pytest.warns(pt.PatternsWarning, match="1 empty cell"):
        db = Database.from_frame(frame, states=frame.columns)
    assert list(db) == [(("1",), ("*",), ("2",)), (("2",), ("2",))]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,item,d\n1,a,2\n1,b,-1\n", {"duration": "d"}, "line 3: the duration is negative"),
        ("id,item,d\n1,a,2\n1,b,\n", {"duration": "d"}, r"line 3: the duration \('d'\) is empty"),
        ("id,item,d\n1,a,2024-01-01\n", {"duration": "d"}, "name it with `end`"),
        ("id,time,item,d\n1,0,a,2\n1,0,b,3\n", {"duration": "d"}, "differ in their durations"),
        ("id,time,item,e\n1,23:00,a,01:00\n", {"end": "e"}, "line 2: .*past midnight"),
        ("id,time,item,e\n1,1,a,2\n1,2,a,x\n", {"end": "e"}, "line 3: .*'x'"),
        ("id,item,e\n1,a,2\n", {"end": "e"}, "needs the start"),
        ("id,m1,m2\n1,a,b\n", {}, "name its `states`"),
        ("id,m1,m2\n1,a,b\n", {"states": "m2:m1"}, "right to left"),
        ("id,m1,m2\n1,a,b\n", {"states": "m1:m3"}, "no column is named 'm3'"),
        ("id,m1,m2\n1,a,b\n1,b,b\n", {"states": "m1:m2"}, "line 3: the id"),
        ("id,path\n1,a-b\n", {"states": "path"}, "is '-' the `separator`"),
        ("id,path\n1,ab\n", {"states": "path", "item": "id"}, "`item` does not apply"),
    ],
)
def test_mistakes(text, options, message):
    with pytest.raises(pt.PatternsError, match=message):
        read(text, format="csv", **options)


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (",", ["1,234.5", "NA"], [1234.5, -1]),
        (",", ["1,250", "1.5E+03"], [1250, 1500]),
        (",", ["0,5", "#DIV/0!"], [0.5, -1]),
        (";", ["1,250", "2.000"], [1.25, 2000]),
        (";", ["0.5", "1.250"], [0.5, 1.25]),
        (";", ["1\N{NO-BREAK SPACE}234,5", ""], [1234.5, -1]),
        (",", ["007", "1"], ["007", "1"]),
        (",", ["NA", "EU"], ["NA", "EU"]),
    ],
)
def test_numbers_in_attributes(tmp_path, separator, cells, expected):
    text = f'id|item|x\n1|a|"{cells[0]}"\n2|a|"{cells[1]}"\n'.replace("|", separator)
    (tmp_path / "more.csv").write_text(text, encoding="utf-8")
    for db in (read(text), read("id,item\n1,a\n2,b\n", join=tmp_path / "more.csv")):
        assert [-1 if pd.isna(value) else value for value in db.attributes.x] == expected


def test_a_note_under_a_wide_table_is_no_sequence():
    with pytest.warns(pt.PatternsWarning, match="1 row without a state.*line 3"):
        assert read("id,m1,m2\n1,a,b\nSource: a survey\n", states="m1:m2").ids == ["1"]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_joining_and_naming(tmp_path, suffix):
    from patterns.formats.tables import write_table

    people = pd.DataFrame(
        {"age": [1, 50, 60], "person": ["07", "2", "9"], "zip": ["01", None, "3"]}
    )
    write_table(people, tmp_path / f"people.{suffix}")
    write_table(pd.DataFrame({"label": ["rest"], "code": [1]}), tmp_path / f"names.{suffix}")
    with pytest.warns(pt.PatternsWarning, match="no row for 1 sequence, such as '7'"):
        db = read(
            "id,item\n2,1\n07,2\n7,1\n",
            join=tmp_path / f"people.{suffix}",
            names=tmp_path / f"names.{suffix}",
        )
    assert db.ids == ["2", "07", "7"]
    assert db.attributes.age.fillna(0).tolist() == [50, 1, 0]
    assert db.attributes.zip["07"] == "01"
    assert list(db) == [(("rest",),), (("2",),), (("rest",),)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"id": ["q"]}, "no column has any id"),
        ({"id": [0, 0, 1], "age": [5, 6, 7]}, "the id '0' has several rows"),
        ({"a": [0, 1], "b": [1, 0]}, "any of the columns 'a', 'b'"),
    ],
)
def test_tables_that_cannot_be_joined(table, message):
    with pytest.raises(pt.PatternsError, match=message):
        Database.parse(["a", "b"]).join(pd.DataFrame(table))

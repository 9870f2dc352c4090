import datetime
import gzip
import io

import pytest
import xlsxwriter

import patterns as pt
from patterns.formats import files
from tests.helpers import content

CLEAN = "customer,date,product\nC1,2024-04-03,tea\nC1,2024-04-25,jam\nC1,2024-04-25,rye bread\nC2,2024-04-03,tea\n"
EXPECTED = (
    ["C1", "C2"],
    [(("tea",), ("jam", "rye bread")), (("tea",),)],
    ["2024-04-03", "2024-04-25", "2024-04-03"],
)
HEADER, *ROWS = CLEAN.splitlines()


@pytest.fixture
def read(tmp_path):
    def read(text, name="orders.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return pt.read(tmp_path / name, **options)

    return read


AS_SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": 'Orders, "April, by customer, all shops\nExported,today\n\n' + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "spaces": CLEAN.replace(",", " ,  ").replace("\n", " \n"),
    "quotes": "\n".join(",".join(f'"{c}"' for c in row.split(",")) for row in [HEADER, *ROWS]),
    "spaces and quotes": "\n".join(
        " , ".join(f'"{c}"' for c in row.split(",")) for row in [HEADER, *ROWS]
    ),
    "header case": CLEAN.replace(HEADER, "Customer ID,ORDER_DATE,productName"),
    "unsorted": "\n".join([HEADER, *ROWS[::-1]]),
    "repeated rows and header": CLEAN + CLEAN,
    "trailing separators": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "row numbers": "\n".join([f"id,{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))]),
    "short rows": CLEAN.replace(HEADER, HEADER + ",note"),
    "line breaks in a note": CLEAN.replace(HEADER, HEADER + ",note").replace("jam", 'jam,"a\nb"'),
    "a rule": CLEAN.replace("product\n", "product\n---,-----,---\n"),
    "day first": CLEAN.replace("2024-04-03", "03/04/2024").replace("2024-04-25", "25/04/2024"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("name", ["orders.csv", "orders.TXT", "orders"])
@pytest.mark.parametrize("variant", AS_SAVED)
def test_files_as_people_save_them(read, variant, name):
    assert content(read(AS_SAVED[variant], name)) == EXPECTED


def test_ids_and_items_stay_text(read):
    with pytest.warns(pt.PatternsWarning, match="differ only in case"):
        db = read("customer,item\n007,85123a\n07,85123A\nNA,null\n7.0,1e3\n")
    assert set(db.ids) == {"007", "07", "NA", "7.0"}
    assert set(db.alphabet) == {"85123a", "85123A", "null", "1e3"}


def test_without_a_time_rows_keep_their_order(read):
    assert list(read("user,page\n2,z\n1,b\n2,y\n1,a\n1,a\n")) == [
        (("b",), ("a",), ("a",)),
        (("z",), ("y",)),
    ]
    assert read(CLEAN, time=False)[0] == (("tea",), ("jam",), ("rye bread",))


def test_date_and_clock_in_two_columns(read):
    text = "user,Time,Date,page\n1,09:00,2024-01-02,c\n1,10:00,2024-01-01,b\n1,9:30,2024-01-01,a\n"
    assert read(text)[0] == (("a",), ("b",), ("c",))


def test_columns_by_name_in_any_case_or_without_a_header(read):
    text = CLEAN.replace(HEADER, "Kunde,Datum,Ware")
    assert content(read("Titel\n" + text, id="kunde", time="DATUM", item="Ware")) == EXPECTED
    assert content(read("\n".join(ROWS), columns=["id", "time", "item"])) == EXPECTED


def test_attributes_are_the_columns_constant_in_each_sequence(read):
    text = "id,item,age,zip,price\n1,a,,01234,5\n1,b,30,01234,6\n2,a,41,99999,5\n"
    assert read(text).attributes.to_dict("list") == {"age": [30, 41], "zip": ["01234", "99999"]}
    assert list(read(text, attributes=["ZIP"]).attributes) == ["zip"]
    with pytest.raises(pt.PatternsError, match="'price' varies"):
        read(text, attributes=["price"])


def test_incomplete_rows_are_counted_in_one_warning(read):
    with pytest.warns(pt.PatternsWarning) as warnings:
        assert content(read(CLEAN + "\n,2024-04-03,tea\nC3,2024-04-03, \nTotal\n")) == EXPECTED
    assert [str(warning.message) for warning in warnings] == [
        "left out 3 rows without an id or an item (the first: line 7)"
    ]
    assert warnings[0].filename == __file__


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n", "which column is the item.*'a', 'b', 'c'"),
        ("user,session,page\n1,2,3\n", "'session', 'user' could be the id"),
        ("user,year,month,day,page\n1,2,3,4,5\n", "could be the time"),
        ("user,bought,page\n1,2024-01-02,a\n1,2024-01-01,b\n", "is 'bought' the time"),
        ("user,server_time,page\n1,2,a\n1,1,b\n", "is 'server_time' the time"),
        (CLEAN + "C3,2024-04-03,salt, coarse\n", "line 6: 4 cells under a header of 3"),
        (CLEAN.replace("jam", '"jam'), "line 3: a quote that is never closed"),
        (CLEAN + 'C3,2024-04-03,"sal', "line 6: a quote that is never closed"),
        ("Title\n\n" + CLEAN.replace("jam", '"j\nam"') + "\nC3,never,tea", "line 10: .*'never'"),
        (CLEAN.replace("jam", "thé").encode("cp1252"), "line 3: .*`encoding`"),
        (CLEAN.encode("utf-16-le"), "line 1: a NUL"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (HEADER, "no row with both"),
        ("", "nothing in it"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(read, text, message):
    with pytest.raises(pt.PatternsError, match=rf"orders\.csv.*{message}"):
        read(text)


def test_encoding(read):
    assert content(read(CLEAN.encode("utf-16"), encoding="utf-16")) == EXPECTED


def test_missing_file_and_options_that_do_not_apply(read, tmp_path):
    with pytest.raises(pt.PatternsError, match=r"absent\.csv: No such file"):
        pt.read(tmp_path / "absent.csv")
    with pytest.raises(pt.PatternsError, match="`sheet` does not apply"):
        read(CLEAN, sheet="x")
    with pytest.raises(pt.PatternsError, match=r"no column is named 'who'.*'customer'"):
        read(CLEAN, id="who")


def test_the_size_limit_holds_once_decompressed(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    with pytest.raises(pt.PatternsError, match="larger than the limit"):
        read(gzip.compress(b"a" * 200_000))


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


def test_workbooks(read):
    rows = [
        ["Orders"],
        [],
        ["Customer", "Date", "SKU"],
        [7, datetime.datetime(2024, 4, 3, 9), 12],
        [],
        ["007", "2024-04-03", " x "],
    ]
    db = read(workbook(Notes=[["read me"]], April=rows), "orders.xlsx")
    assert content(db) == (
        ["007", "7"],
        [(("x",),), (("12",),)],
        ["2024-04-03T00:00:00", "2024-04-03T09:00:00"],
    )
    two_tables = workbook(April=rows, May=[*rows, [1, "never", 2]])
    with pytest.raises(pt.PatternsError, match="'April', 'May' each have a table"):
        read(two_tables, "orders.xlsx")
    with pytest.raises(pt.PatternsError, match=r"orders\.xlsx, sheet 'May', row 7: .*'never'"):
        read(two_tables, "orders.xlsx", sheet="May")


def test_a_merged_cell_belongs_to_all_its_rows(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "customer")
        sheet.merge_range("A2:A3", "C1")
        sheet.write_column("B1", ["item", "a", "b"])
    assert list(read(file.getvalue(), "orders.xlsx")) == [(("a",), ("b",))]


@pytest.mark.parametrize(("name", "start"), [("a.xlsx", b"PK\x03\x04"), ("a.parquet", b"PAR1")])
def test_damaged_binary_files(read, name, start):
    with pytest.raises(pt.PatternsError, match="damaged"):
        read(start + b"nonsense", name)

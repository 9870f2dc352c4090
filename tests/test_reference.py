"""Real data and independent answers. Set PATTERNS_REFERENCE_DIR to run these."""

import csv

import pandas as pd
import pytest

import patterns as pt
from tests.helpers import content, plain, reference_cases


def test_plain_cases(reference, kernel_mode):
    cases = list(reference_cases(reference / "cases/plain.jsonl"))
    assert cases
    for db, options, expected in cases:
        assert plain(pt.mine(db, **options)) == expected


@pytest.mark.parametrize("row", range(10))
def test_classic_data_sets(reference, row):
    folder = reference / "data/sequences"
    expected = list(
        csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    )[row]
    found = pt.mine(pt.read(folder / f"{expected['dataset']}.txt"), expected["min_support"])
    assert len(found) == int(expected["patterns"])
    assert found.supports.sum() == int(expected["sum_of_supports"])
    for pattern, support in found.most_common(3, min_length=3):
        assert found[pattern] == found.db.support(pattern) == support
    assert found.nbytes <= 32 * len(found)


def test_online_retail(reference):
    path = reference / "data/events/onlineretail.csv.gz"
    with pytest.warns(pt.PatternsWarning, match="left out 135,080 rows"):
        db = pt.read(path, time_unit="D")
    frame = pd.read_csv(path, dtype=str).dropna(subset="CustomerID")
    rows = set(zip(frame.CustomerID, frame.InvoiceDate.str[:10], frame.StockCode, strict=True))
    ours = db.to_frame()
    assert set(zip(ours.id, ours.time.astype(str), ours.item, strict=True)) == rows
    assert len(ours) == len(rows)


def test_sepsis(reference):
    db = pt.read(reference / "data/events/sepsis.csv")
    assert (len(db), len(db.alphabet)) == (1050, 16)
    assert "NA" in db.ids
    assert db.attributes.loc["A", "age"] == 85


def test_road_traffic_is_the_same_in_xes_and_csv(reference):
    log, table = (
        pt.read(reference / f"data/events/roadtraffic100traces.{end}") for end in ("xes", "csv")
    )
    assert len(log) == 100
    assert content(log) == content(table)
    assert pt.mine(log, 2) == pt.mine(table, 2)


def test_timed_spmf_holds_the_same_sequences(reference):
    timed, untimed = (
        pt.read(reference / f"data/sequences/ONLINERETAIL{end}.txt") for end in (".timed", "")
    )
    assert list(timed) == list(untimed)
    assert timed.events.times.texts()[:3] == ["48", "6", "56"]

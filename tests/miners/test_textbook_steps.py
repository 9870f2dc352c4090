"""The miners are the published algorithms: their intermediate steps match the textbooks'."""

import numpy as np

import patterns as pt
from patterns.miners import freespan, gsp
from tests.helpers import spelled


def test_gsp_levels():
    db = pt.load_example("gsp")
    found = pt.mine(db, 2, algorithm="gsp")
    assert np.bincount(found.lengths).tolist() == [0, 6, 19, 20, 7, 1]
    assert str(list(found)[-1]) == "(bd)cba"
    totals = [pt.mine(db, 2, algorithm="gsp", max_length=n).work["candidates"] for n in range(1, 6)]
    assert np.diff(totals, prepend=0).tolist() == [8, 51, 48, 10, 1]
    assert found.work["scans"] == 5


def test_gsp_joins_and_prunes(monkeypatch):
    level_3 = ["(ab)c", "(ab)d", "a(cd)", "(ac)e", "b(cd)", "bce"]
    seen = {}

    def spy(job, candidates, prune=gsp.survives_pruning):
        survives = prune(job, candidates)
        for steps, is_kept in zip(candidates.steps.tolist(), survives, strict=True):
            seen["".join("_" * (step & 1) + job.db.alphabet[step >> 1] for step in steps)] = is_kept
        return survives

    monkeypatch.setattr(gsp, "survives_pruning", spy)
    found = pt.mine(pt.SequenceDatabase.parse(level_3), 1, algorithm="gsp", min_length=3)
    assert set(spelled(found)) == set(level_3)
    assert {text: kept for text, kept in seen.items() if len(text.replace("_", "")) == 4} == {
        "a_bc_d": True,
        "a_bce": False,
    }


def test_f_list():
    db = pt.load_example("textbook")
    supports = db.events.item_supports(len(db.alphabet))
    assert [f"{db.alphabet[item]}{supports[item]}" for item in freespan.f_list(supports)[:6]] == [
        "a4",
        "b4",
        "c4",
        "d3",
        "e3",
        "f3",
    ]

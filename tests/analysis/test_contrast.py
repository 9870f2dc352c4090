import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import patterns as pt
from patterns.analysis.significance import chi_squared, corrected, fisher_exact
from tests.helpers import run_command

DB = pt.SequenceDatabase.from_strings(
    ["axb"] * 8 + ["ba"] * 7 + ["ab"] * 5,
    ids=list("abcdefghijklmnopqrst"),
    attributes={"Arm": ["x"] * 9 + ["y"] * 6 + ["z"] * 5},
)


@given(st.lists(st.integers(0, 300), min_size=4, max_size=4))
def test_the_tests_agree_with_scipy(kernel_mode, cells):
    a, b, c, d = cells[0] + 1, cells[1], cells[2], cells[3] + 1
    [p] = fisher_exact(np.array([a]), np.array([c]), a + b, c + d)
    assert p == pytest.approx(stats.fisher_exact([[a, b], [c, d]]).pvalue, rel=1e-6, abs=0)
    [p] = chi_squared(np.array([[a, c]]), np.array([a + b, c + d]))
    assert p == pytest.approx(
        stats.chi2_contingency([[a, b], [c, d]], correction=False).pvalue, rel=1e-6, abs=0
    )


def test_corrections():
    p_values = np.array([0.04, 0.01, 0.03, 0.5])
    assert corrected(p_values, "holm") == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert corrected(p_values, "bonferroni") == pytest.approx([0.16, 0.04, 0.12, 1])
    assert corrected(p_values, "bh") == pytest.approx(stats.false_discovery_control(p_values))


@pytest.mark.parametrize(
    ("options", "supports"),
    [({}, [8, 0, 5]), ({"max_gap": 1}, [0, 0, 5]), ({"algorithm": "substrings"}, [0, 0, 5])],
)
def test_supports_are_counted_as_they_were_mined(options, supports):
    table = pt.mine(DB, 2, **options).contrast("arm").set_index("pattern")
    assert table.loc["ab", ["support in x", "support in y", "support in z"]].tolist() == supports
    rest = np.subtract([9, 6, 5], supports)
    assert table.loc["ab", "p"] == pytest.approx(stats.chi2_contingency([supports, rest]).pvalue)
    assert table.loc["a", "p"] == 1
    assert table.p.is_monotonic_increasing


def test_groups_in_each_form():
    found = pt.mine(DB, 2)
    labels = ["x"] * 9 + ["y"] * 11
    table = found.contrast(labels)
    assert table.set_index("pattern").loc["ba", ["enriched in", "odds ratio"]].tolist() == [
        "y",
        (6 / 5) / (1 / 8),
    ]
    for groups in (
        {"x": DB[:9], "y": DB[9:]},
        pd.Series(labels, DB.ids)[::-1],
        dict(zip(DB.ids, labels, strict=True)),
    ):
        pd.testing.assert_frame_equal(found.contrast(groups), table)
    with pytest.warns(pt.PatternsWarning, match="left out 1 sequence without a group"):
        assert found.contrast([None, *labels[1:]])["support in x"].max() == 8


def test_fisher_allows_for_choosing_among_several_groups():
    row = pt.mine(DB, 2).contrast("arm", test="fisher").set_index("pattern").loc["x"]
    assert row.p == pytest.approx(3 * stats.fisher_exact([[8, 1], [0, 11]]).pvalue)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("age", "no column is named 'age'"),
        (["x"], "20 sequences, but 1"),
        (["x"] * 20, "at least two groups"),
    ],
)
def test_refusals(groups, message):
    with pytest.raises(pt.PatternsError, match=message):
        pt.mine(DB, 2).contrast(groups)


def test_databases_join_with_their_items_and_times():
    first = pt.SequenceDatabase.from_lists([["b", ["b", "c"]]], [[1, 2]])
    second = pt.SequenceDatabase.from_lists([["a"], []], [[0.5], []])
    both = pt.SequenceDatabase.concat({"x": first, "y": second})
    assert list(both) == [*first, *second]
    assert (both.events.times.texts(), both.attributes.group.tolist()) == (
        ["1", "2", "0.5"],
        ["x", "y", "y"],
    )
    with pytest.raises(pt.PatternsError, match="one kind of times"):
        pt.SequenceDatabase.concat({"x": first, "y": DB})


def test_the_command_on_two_files(tmp_path):
    for name, letters in [("x.fa", "AAC"), ("y.fa", "GGA")]:
        (tmp_path / name).write_text(f">s\n{letters}\n" * 600)
    done = run_command(
        "contrast",
        "x.fa",
        "--against",
        "y.fa",
        "-s",
        2,
        "-a",
        "substrings",
        "--min-length",
        3,
        "--to",
        "json",
        cwd=tmp_path,
    )
    table = pd.read_json(io.StringIO(done.stdout))
    assert table[["pattern", "enriched in", "support in x.fa"]].values.tolist() == [
        ["AAC", "x.fa", 600],
        ["GGA", "y.fa", 0],
    ]

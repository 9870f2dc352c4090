import numpy as np
import pytest

import patterns as pt
from tests.helpers import content, run_command


@pytest.mark.parametrize(
    "generate",
    [
        pt.generate.dna,
        pt.generate.stream,
        pt.generate.groups,
        lambda n, seed: pt.generate.quest(n_sequences=n, seed=seed),
    ],
)
def test_the_seed_decides(generate):
    first, again, other = (generate(200, seed=seed) for seed in (1, 1, 2))
    assert content(first.db) == content(again.db) != content(other.db)
    assert first.planted.equals(again.planted)


@pytest.mark.parametrize(
    ("name", "means"),
    [
        ("C10-T2.5-S4-I1.25", (10, 2.5, 4, 1.25)),
        ("c20t5s8i2.5", (20, 5, 8, 2.5)),
        ("C30-T1-S5-I1", (30, 1, 5, 1)),
    ],
)
def test_quest_has_the_means_of_its_name(name, means):
    db, planted = pt.generate.quest(f"{name}-D5K")
    tables = pt.SequenceDatabase.parse(planted.pattern, letters=False)
    for data, (events, items) in [(db, means[:2]), (tables, means[2:])]:
        assert data.events.n_events / len(data) == pytest.approx(events, rel=0.03)
        assert len(data.events.codes) / data.events.n_events == pytest.approx(items, rel=0.03)
    assert (len(db), db.events.has_itemsets) == (5000, means[1] > 1)
    assert np.corrcoef(planted.weight, planted.copies)[0, 1] > 0.8


@pytest.mark.parametrize("corruption", [0, 0.25, 1])
def test_quest_patterns_are_where_they_were_planted(corruption):
    db, planted = pt.generate.quest(
        n_sequences=300, n_patterns=40, n_itemsets=100, corruption=corruption
    )
    assert all(
        db.support(pattern) >= least
        for pattern, least in zip(planted.pattern, planted["whole in"], strict=True)
    )
    share = planted["whole in"].sum() / planted.copies.sum()
    assert {0: share > 0.85, 0.25: 0.6 < share < 0.8, 1: share < 0.2}[corruption]


def test_dna_has_its_sites():
    db, planted = pt.generate.dna(
        400, length=20, motifs=["GATTACAGG", "ccgtacgtaa"], share="80%", mutation=0.1, gc=0.3
    )
    strings = {id: "".join(item for (item,) in row) for id, row in zip(db.ids, db, strict=True)}
    for row in planted.itertuples():
        site = strings[row.id][row.start : row.end]
        assert row.site == (
            site if row.strand == "+" else site[::-1].translate(str.maketrans("ACGT", "TGCA"))
        )
    assert planted.motif.value_counts().tolist() == [320, 320]
    changed = [
        a != b for row in planted.itertuples() for a, b in zip(row.site, row.motif, strict=True)
    ]
    assert (np.mean(changed), (planted.strand == "+").mean()) == (
        pytest.approx(0.1, abs=0.02),
        pytest.approx(0.5, abs=0.06),
    )
    assert np.isin(
        pt.generate.dna(200, motifs=[], gc=0.3).db.events.codes, [1, 2]
    ).mean() == pytest.approx(0.3, abs=0.02)


def test_a_stream_has_its_rules():
    db, planted = pt.generate.stream(
        20_000, rules=["A B => C", '"x y" => z'], confidence="70%", window=6
    )
    rules = pt.mine(db, 100, window=6, avoids=list(range(1, 101))).rules()
    for row in planted.itertuples():
        assert rules[row.antecedent, row.consequent].support == row.support == 140
        assert rules[row.antecedent, row.consequent].confidence == pytest.approx(0.7)


def test_groups_have_their_patterns():
    db, planted = pt.generate.groups(90, k=6, pattern_length=3, noise=0)
    assert planted.pattern.nunique() == 12
    for row in planted.itertuples():
        assert (
            db.support(row.pattern)
            == db[(db.attributes.group == row.group).to_numpy()].support(row.pattern)
            == 15
        )


@pytest.mark.parametrize(
    ("generate", "options", "message"),
    [
        (pt.generate.quest, {"name": "C10-T2"}, "C, T, S and I once each"),
        (pt.generate.quest, {"name": "C10-T2-S4-I1-D10"}, "write D10K"),
        (pt.generate.quest, {"name": "C2-T2-S4-I1"}, "do not fit"),
        (pt.generate.quest, {"name": "C10-T2-S4-I1-D900M"}, "the limit is"),
        (pt.generate.dna, {"motifs": "ACGN"}, "words of A, C, G and T"),
        (pt.generate.quest, {"name": "C5-T2-S4-I1-D1K", "n_sequences": 5}, "says otherwise"),
        (pt.generate.dna, {"length": 5}, "more than `length`"),
        (pt.generate.dna, {"seed": -1}, "`seed`"),
        (pt.generate.stream, {"rate": 0.5}, "do not fit"),
        (pt.generate.stream, {"window": 2}, "does not fit in a `window`"),
        (pt.generate.groups, {"k": 7, "pattern_length": 3}, "lower `k`"),
    ],
)
def test_mistakes(generate, options, message):
    with pytest.raises(pt.PatternsError, match=message):
        generate(**options)


def test_the_command_writes_what_python_returns(tmp_path):
    done = run_command(
        "generate",
        "dna",
        30,
        "--motifs",
        "ACGTAC",
        "--seed",
        4,
        "-o",
        "x.fa",
        "--planted",
        "x.csv",
        cwd=tmp_path,
    )
    db, planted = pt.generate.dna(30, motifs="ACGTAC", seed=4)
    assert done.returncode == 0
    assert (
        "of its own"
        in run_command(
            "generate", "dna", "-o", "x.csv", "--planted", "./x.csv", cwd=tmp_path
        ).stderr
    )
    assert content(pt.read(tmp_path / "x.fa")) == content(db)
    assert (tmp_path / "x.csv").read_text() == planted.to_csv(index=False)

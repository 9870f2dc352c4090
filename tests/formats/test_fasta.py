import gzip
import io

import pytest

import patterns as pt
from tests.helpers import spelled

CLEAN = ">one first peak\nACGTNNAC\n>two\nGGRACG\n"


def strings_of(db):
    return ["".join(item for (item,) in sequence) for sequence in db]


def read(tmp_path, content, name="in.fa", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return pt.read(tmp_path / name, **options)


@pytest.mark.parametrize("name", ["in.fa", "in.txt", "in"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.rstrip(),
        gzip.compress(CLEAN.encode()),
        "Peaks of 3 May, by Ann\n\n; a comment\n> one\tfirst peak \nacgt\n\nnnAC\n >two\nGGRACG\n\n",
        ">one first peak\n  1 acgtn nac\n>two\nGG--RA.CG\n",
        "@one first peak\nACGTNNAC\n+\n@@+IIIII\n@two\nGGRACG\n+two\n+IIIII\n",
        "@one first peak\nACGT\n..AC\n+\nIIII\n@III\n\n@two\nGGRACG\n+\n>IIIII\n",
    ],
)
def test_as_people_save_it(tmp_path, content, name):
    db = read(tmp_path, content, name)
    assert (db.ids, strings_of(db), db.alphabet.molecule) == (
        ["one", "two"],
        ["ACGTNNAC", "GGRACG"],
        "dna",
    )
    assert db.attributes.description.tolist() == ["first peak", ""]


@pytest.mark.parametrize(
    ("letters", "molecule", "read_as"),
    [
        ("acgu", "rna", "ACGU"),
        ("ACUT", "dna", "ACTT"),
        ("NNNXXXXAC", "dna", "NNNXXXXAC"),
        ("MKV*LE*", "protein", "MKVXLE"),
        ("MKVHDA", "protein", "MKVHDA"),
    ],
)
def test_the_letters_tell_the_molecule(tmp_path, letters, molecule, read_as):
    db = read(tmp_path, f">x\n{letters}\n")
    assert (db.alphabet.molecule, strings_of(db)) == (molecule, [read_as])


def test_no_pattern_has_a_wildcard(tmp_path):
    db = read(tmp_path, ">x\nACNAC\n>y\nacNRac\n")
    assert spelled(pt.mine(db, 2, algorithm="substrings")) == {"A": 2, "C": 2, "AC": 2}
    assert spelled(pt.mine(db[:], 2, algorithm="substrings", min_length=2, max_length=2)) == {
        "AC": 2
    }
    assert spelled(pt.mine(db, 2, max_gap=1)) == {"A": 2, "C": 2, "AC": 2}
    assert pt.mine(db, 2)["acac"] == 2
    assert (
        pt.mine(read(tmp_path, ">x\nACNAC\n", molecule="protein"), 1, algorithm="substrings")["CNA"]
        == 1
    )


def test_ids_that_recur_stay_apart(tmp_path):
    assert read(tmp_path, ">a\nA\n>a\nC\n>a#2\nG\n>\n>a\nT\n").ids == [
        "a",
        "a#3",
        "a#2",
        "unnamed",
        "a#4",
    ]


def test_a_letter_takes_four_bytes(tmp_path):
    db = read(tmp_path, ">x\n" + "ACGT" * 10_000)
    repr(db), db.describe(), pt.mine(db, 2, algorithm="substrings", max_length=3)
    assert sum(getattr(value, "nbytes", 0) for value in vars(db.events).values()) < 4.1 * 40_000


def test_writing_and_reading_again(tmp_path):
    text = f">one first peak\n{'A' * 80}\nCG\n>empty\n>two\nGGRACG\n"
    pt.write(read(tmp_path, text), file := io.BytesIO(), format="fasta")
    assert file.getvalue().decode() == text
    with pytest.raises(pt.PatternsError, match="FASTA needs sequences of letters"):
        pt.write(pt.SequenceDatabase.parse(["to be"]), tmp_path / "out.fa")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.fa", "", "there are no sequences"),
        ("in.fa", "\nACGT\nACGT\n", "line 2: a sequence without a header"),
        ("in.fa", "ACGT\n>b\nACGT\n", "line 1: a sequence without a header"),
        ("in.fa", ">a\nACGT\n>b\nACGT\nAC?T\n", r"line 5: '\?' is no letter"),
        (
            "in.fa",
            f">a\n{'ACGT' * 9}\ne\n",
            "line 3: 'E' is no letter of DNA; for protein, set `molecule`",
        ),
        ("in.fq", "@a\nACGT\n+\nIIII\n@b\nACGT\n+\nII", "line 5: .* one quality for each letter"),
        ("in.fq", "@a\nACGT\n+\nIIII\nACGT\n", "line 5: a read starts with"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(pt.PatternsError, match=message):
        read(tmp_path, content, name)

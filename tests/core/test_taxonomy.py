import networkx as nx
import pandas as pd
import pytest

import patterns as pt
from tests.helpers import spelled

DB = pt.SequenceDatabase.from_lists([["rye", "tea"], ["bun", "cola"], ["rye"]])
EDGES = [
    ("Food", "Bread"),
    ("Food", "Drink"),
    ("Bread", "rye"),
    ("Bread", "bun"),
    ("Drink", "tea"),
    ("Drink", "cola"),
]
EXPECTED = {"Bread": 3, "rye": 2, "Bread Drink": 2}
LEVELS = "Food,Bread,rye\nFood,Bread,bun\nFood,Drink,tea\nFood,Drink,cola\n"


def closed(taxonomy, db=DB):
    return spelled(pt.mine(db, 2, taxonomy=taxonomy, keep="closed"))


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "taxonomy.csv").write_text(text, "utf-8")
        return tmp_path / "taxonomy.csv"

    return file


@pytest.mark.parametrize(
    "taxonomy",
    [
        EDGES,
        nx.DiGraph(EDGES),
        {"Food": ["Bread", "Drink"], "Bread": {"rye", "bun"}, "Drink": ("tea", "cola")},
        {"Food": {"Bread": ["rye", "bun"], "Drink": {"tea": None, "cola": {}}}},
        {child: parent for parent, child in EDGES} | {"Food": None},
        pd.Series({child: parent for parent, child in EDGES}),
        pd.DataFrame(EDGES, columns=["Parent", "Child"]),
    ],
)
def test_ways_to_give_a_taxonomy(taxonomy):
    assert closed(taxonomy) == EXPECTED
    assert DB.support("Bread Food", taxonomy=taxonomy) == 2


@pytest.mark.parametrize(
    "text",
    [
        "parent,child\n" + "".join(f"{parent},{child}\n" for parent, child in EDGES),
        "\ufeffOur range\r\n\r\nName ; PARENT\r\nFood;\r\n"
        + "".join(f"{child}; {parent}\r\n" for parent, child in EDGES),
        "category,item\n" + "".join(f"{parent},{child}\n" for parent, child in EDGES),
        "department,category,product\n" + LEVELS,
        "product,category,department\n"
        + "\n".join(",".join(row.split(",")[::-1]) for row in LEVELS.split()),
        "a,b,c\n" + LEVELS + ",,\nFood,,salt\nToys,Toys,ball\n",
    ],
)
def test_taxonomy_files(file, text):
    assert closed(file(text)) == EXPECTED


def test_prices_and_names_are_not_levels(file):
    rows = (f"{row},{n % 2}.99,Our {row[-3:]}\n" for n, row in enumerate(LEVELS.split()))
    with pytest.warns(pt.PatternsWarning, match="'price', 'title' do not group"):
        assert closed(file("a,b,c,price,title\n" + "".join(rows))) == EXPECTED


def test_a_group_that_recurs_does_not_leak_between_its_parents(file):
    taxonomy = file("a,b,c\nFood,Other,rye\nFood,Other,bun\nToys,Other,tea\nToys,Other,cola\n")
    found = pt.mine(DB, 1, taxonomy=taxonomy, max_length=1)
    assert (found["Food"], found["Toys"], found["Other"]) == (3, 2, 3)


def test_a_category_may_be_named_after_its_item():
    assert pt.mine(DB, 1, taxonomy={"Tea": ["tea"]})["Tea"] == DB.support(["tea"])


def test_numbered_groups_are_not_items(file):
    db = pt.SequenceDatabase.from_lists([[1], [2], [3]])
    assert closed(file("product,aisle\n1,3\n2,3\n3,1\n"), db) == {"aisle=3": 2}


@pytest.mark.parametrize(
    ("taxonomy", "message"),
    [
        ([*EDGES, ("rye", "Food")], "cycle: Food -> Bread -> rye -> Food"),
        ([("rye", "rye")], "cycle: rye -> rye"),
        (nx.DiGraph(EDGES).reverse(), "upside down"),
        ({"Bread": ["Rye"]}, "no item of the database has a parent.*'Rye'"),
        ([*EDGES, ("BREAD", "roll")], "'Bread', 'BREAD' differ only in case"),
        ({"Bread": ["Rye", "bun"]}, "'Rye', 'rye' differ only in case"),
        ({"Caf\u00e9": ["tea"], "Cafe\u0301": ["cola"]}, "differ only in case or encoding"),
        (nx.Graph(EDGES), "DiGraph"),
        (5, "must be a DiGraph"),
        ("absent.csv", "absent.csv: No such file"),
    ],
)
def test_taxonomies_that_make_no_sense(taxonomy, message):
    with pytest.raises(pt.PatternsError, match=message):
        closed(taxonomy)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEVELS, "the header has the item 'rye'"),
        ("a\nrye\n", "needs parent and child"),
        ("a,b\nx,y\n", "none of the taxonomy's columns"),
    ],
)
def test_taxonomy_files_that_make_no_sense(file, text, message):
    with pytest.raises(pt.PatternsError, match=rf"taxonomy\.csv: .*{message}"):
        closed(file(text))

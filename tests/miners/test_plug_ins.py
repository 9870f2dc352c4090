import os
import subprocess
import sys
from pathlib import Path

import pytest

import patterns as pt
from patterns.miners import registry
from patterns.testing import check_miner
from tests.helpers import TEXTBOOK, run_command, spelled

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
DB = pt.SequenceDatabase.parse(TEXTBOOK)


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_miners", pt.all_miners())


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the documented example, installed by pip, and two broken plug-ins."""
    site = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, EXAMPLE], check=True)
    (site / "exits.py").write_text("raise SystemExit(3)")
    (broken := site / "broken-1.0.dist-info").mkdir()
    (broken / "METADATA").write_text("Name: broken\nVersion: 1.0\n")
    (broken / "entry_points.txt").write_text(
        "[patterns.miners]\nabsent = no_module:f\nexits = exits\n"
    )
    return {**os.environ, "PYTHONPATH": str(site)}


def test_the_example_installs_and_runs_beside_broken_plug_ins(installed):
    theirs, ours = (
        run_command("mine", "example:textbook", "-s", 2, "-a", name, env=installed)
        for name in ("spade", "gsp")
    )
    assert theirs.stdout == ours.stdout
    assert theirs.stdout.count("\n") == 54
    assert "warning: the plug-in 'absent' is broken" in theirs.stderr
    assert "warning: the plug-in 'exits' is broken" in theirs.stderr
    assert "warning" not in ours.stderr
    assert "Joins lists" in run_command("miners", env=installed).stdout


def test_the_example_passes_the_check(installed):
    script = "from patterns.testing import check_miner; print(check_miner('spade'))"
    assert (
        int(subprocess.check_output([sys.executable, "-W", "ignore", "-c", script], env=installed))
        > 500
    )


def test_a_plug_in_gets_the_shared_options_for_free():
    @pt.miner(name="Borrowed")
    def borrowed(job):
        return pt.mine(job.db, 1, max_length=5).items()

    for options in (
        {"keep": "closed"},
        {"top_k": 7, "min_length": 2},
        {"max_length": 2, "contains": "b"},
    ):
        assert pt.mine(DB, 2, algorithm="borrowed", **options) == pt.mine(DB, 2, **options)
    with pytest.raises(pt.PatternsError, match="borrowed cannot honour `max_gap`"):
        pt.mine(DB, 2, algorithm="borrowed", max_gap=1)
    with pytest.raises(pt.PatternsError, match="more than 5 patterns"):
        pt.mine(DB, 2, algorithm="borrowed", max_patterns=5)


def test_options_of_its_own():
    @pt.miner(options=["only"])
    def one_item(job):
        yield [job.options["only"]], job.db.support([job.options["only"]])

    assert spelled(pt.mine(DB, 2, algorithm="one_item", only="d")) == {"d": 3}
    with pytest.raises(pt.PatternsError, match=r"cannot honour `only`.*'one_item'"):
        pt.mine(DB, 2, only="d")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda found: [(p, n) for p, n in found if len(p) > 1], "not None"),
        (lambda found: [(p, n + 1) for p, n in found], r"has support \d, not \d"),
        (lambda found: found * 2, "more than once"),
        (lambda found: [("zz", 9)], "no pattern of these items"),
        (lambda found: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_the_check_finds_faults(fault, message):
    @pt.miner
    def faulty(job):
        return fault(list(pt.mine(job.db, job.min_count, max_length=job.max_length).items()))

    with pytest.raises(AssertionError, match=rf"{message}.* in mine\(SequenceDatabase"):
        check_miner(faulty)


def test_the_check_finds_an_option_that_is_declared_and_ignored():
    pt.miner(name="deaf", options=["max_gap"])(
        lambda job: pt.mine(job.db, job.min_count, max_length=job.max_length).items()
    )
    with pytest.raises(AssertionError, match="'max_gap'"):
        check_miner("deaf")


def test_built_in_names_are_taken():
    with pytest.raises(pt.PatternsError, match="built-in"):
        pt.miner(lambda job: [], name="gsp")

"""The examples in the README and the manual run as written."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import patterns as pt
from patterns.miners import registry
from tests.helpers import run_command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def pages_with(text):
    return pytest.mark.parametrize(
        "page",
        [page for page in PAGES if text in page.read_text(encoding="utf-8")],
        ids=lambda page: str(page.relative_to(ROOT)),
    )


@pages_with(">>> ")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_miners", pt.all_miners())
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.testfile(
        str(page), module_relative=False, optionflags=flags, encoding="utf-8"
    )
    assert tried > failed == 0


@pages_with("```sh\npatterns ")
def test_commands(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for line in re.findall(
        r"^patterns ((?:\w+ (?:example|quest):|generate ).*)", text, re.MULTILINE
    ):
        if line.startswith("compare"):  # one threshold and one repeat are enough here
            line = re.sub(r"( -s \S+)( -s \S+)+", r"\1 --repeats 1", line)
        done = run_command(*shlex.split(line), cwd=tmp_path)
        assert done.returncode == 0, done.stderr


@pages_with("](")
def test_links(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()

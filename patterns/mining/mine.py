"""`mine`: from a database and a threshold to its frequent patterns."""

import inspect
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from patterns.core.alphabet import Item
from patterns.core.database import SequenceDatabase
from patterns.core.events import MAX_ITEMS
from patterns.core.taxonomy import Taxonomy
from patterns.core.times import Duration
from patterns.engine.progress import Progress
from patterns.errors import PatternsError, unknown
from patterns.formats.files import blaming, name_of
from patterns.miners.occurrence_lists import COUNTS
from patterns.miners.registry import all_miners, get_miner
from patterns.mining.answer import answer
from patterns.mining.episode_question import EpisodeQuestion
from patterns.mining.filters import Filter
from patterns.mining.pattern_set import PatternSet
from patterns.mining.question import Question, item_masks
from patterns.mining.subsequence_question import SubsequenceQuestion
from patterns.mining.substring_question import SubstringQuestion, UndirectedQuestion
from patterns.mining.thresholds import count_for, positive, thread_count
from patterns.mining.top_k import find_top_k

KEEP = ("all", "closed", "maximal", "generators")
_QUESTIONS: dict[str, type[Question]] = {
    "subsequences": SubsequenceQuestion,
    "substrings": SubstringQuestion,
    "undirected": UndirectedQuestion,
    "episodes": EpisodeQuestion,
}


def mine(
    db: SequenceDatabase,
    min_support: float | str | None = None,
    *,
    top_k: int | None = None,
    keep: str = "all",
    algorithm: str = "auto",
    min_length: int = 1,
    max_length: int | None = None,
    contains: Sequence[Item] | Item | None = None,
    avoids: Sequence[Item] | Item | None = None,
    starts_with: Sequence[Item] | Item | None = None,
    ends_with: Sequence[Item] | Item | None = None,
    min_gap: Duration | None = None,
    max_gap: Duration | None = None,
    win_size: Duration | None = None,
    max_span: Duration | None = None,
    taxonomy: Any = None,
    count: str | None = None,
    complement: bool = False,
    window: Duration | None = None,
    parallel: bool = False,
    period: tuple[Any, Any] | None = None,
    max_patterns: int | None = 20_000_000,
    n_jobs: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> PatternSet:
    """Find every pattern that at least `min_support` sequences contain.

    A sequence contains a pattern if each element of the pattern is a subset of one of its
    events, and those events come in the same order.

    >>> import patterns as pt
    >>> found = pt.mine(pt.load_example("textbook"), min_support=2)
    >>> len(found), found["a(bc)"]
    (53, 2)
    >>> list(pt.mine(found.db, top_k=2, min_length=3, starts_with="a"))
    [<acb>, <acc>]

    Parameters
    ----------
    db
        The sequences.
    min_support
        A whole number is a count of sequences; 0.05 or 5% is a share of them, rounded up.
        Substrings and episodes may count something else.
    top_k
        Only this many patterns, those with the highest support. It needs no threshold.
    keep
        all; closed (no longer pattern has the same support); maximal (no longer one is frequent);
        or generators (no shorter one has the same support).
    algorithm
        For subsequences: prefixspan, spam, gsp, freespan, or auto for the fastest that can answer.
        For adjacent items: substrings, or undirected if they read both ways. For what recurs
        in long streams: episodes, which auto takes if there is a window. Or a plug-in.
    min_length
        The fewest items in a pattern.
    max_length
        The most items in a pattern.
    contains
        Items that a pattern must have, all of them.
    avoids
        Items that it must not have.
    starts_with
        Items of which its first element must have one.
    ends_with
        Items of which its last element must have one.
    min_gap
        More time than this must pass between elements. Dates take a unit, such as 1D or 10min.
    max_gap
        At most this much time may pass from the start of an element to the end of the next.
    win_size
        Events within this much time may make up one element.
    max_span
        The most time that a whole match may take.
    taxonomy
        Categories, so that patterns may name them too: a CSV file with parent and child columns
        or one column a level; in Python also such a DataFrame, a DiGraph or a mapping.
    count
        What the support of a substring counts: sequences, or occurrences. The default is
        occurrences if there is just one sequence. That of an episode: minimal (occurrences with no
        other inside; the default), windows, disjoint (occurrences) or starts.
    complement
        With undirected, read the other strand: a pattern's mirror is its reverse complement.
    window
        An occurrence of an episode takes less time than this.
    parallel
        Find episodes that are sets of items, in any order.
    period
        When the observation began and ended, if windows are counted. The end is not part of it.
    max_patterns
        Stop with an error, rather than run out of memory, past this many patterns.
    n_jobs
        The number of threads; by default, one a core. The result does not depend on it.
    progress
        Show a bar on long runs; by default, in terminals and notebooks.
    options
        Whatever else a plug-in miner takes.
    """
    if not isinstance(db, SequenceDatabase):
        raise PatternsError(f"`mine` takes a SequenceDatabase, not a {type(db).__name__}")
    if min_support is None and top_k is None:
        raise PatternsError("give `min_support`, or `top_k` for the most frequent patterns")
    if keep not in KEEP:
        raise unknown("`keep`", keep, KEEP)
    for option in options:
        if not any(option in miner.options for miner in all_miners().values()):
            raise unknown("option", option, inspect.signature(mine).parameters)
    min_length = positive("min_length", min_length, 1)
    max_length = positive("max_length", max_length, MAX_ITEMS)
    if min_length > max_length:
        raise PatternsError("`min_length` is more than `max_length`")
    taxonomy = _taxonomy_for(db, taxonomy)
    given = {
        "window": window,
        "parallel": parallel,
        "period": period,
        "count": count,
        "complement": complement,
    }
    options |= {
        name: value for name, value in given.items() if value is not None and value is not False
    }
    if algorithm == "auto" and (window is not None or parallel or count in COUNTS):
        algorithm = "episodes"
    kind = _QUESTIONS["subsequences" if algorithm == "auto" else get_miner(algorithm).finds]
    hierarchy, events, options = kind.prepared(db, taxonomy, options)
    durations = win_size, min_gap, max_gap, max_span
    question = kind(
        db=db,
        events=events,
        taxonomy=taxonomy,
        hierarchy=hierarchy,
        durations=durations,
        min_count=1,
        max_length=max_length,
        keep=keep,
        filter=Filter(
            min_length, item_masks(hierarchy.alphabet, contains, avoids, starts_with, ends_with)
        ),
        top_k=positive("top_k", top_k, 0) or None,
        algorithm=algorithm,
        options=options,
        max_patterns=positive("max_patterns", max_patterns, 0) or None,
        threads=thread_count(n_jobs),
        progress=progress,
    )
    if min_support is not None:
        min_count = count_for(min_support, question.total, question.count == "sequences")
        question = replace(question, min_count=min_count)
    with Progress(algorithm, progress) as bar:
        found = (
            find_top_k(question, question.top_k, bar) if question.top_k else answer(question, bar)
        )
    if question.top_k == found.store.n_results:
        question = replace(question, min_count=int(found.store.supports[found.store.results].min()))
    return PatternSet(question, found)


def _taxonomy_for(db: SequenceDatabase, source: Any) -> Taxonomy | None:
    if not isinstance(source, str | os.PathLike):
        return None if source is None else Taxonomy.of(source, db.alphabet)
    from patterns.formats.side_tables import read_side_table

    with blaming(name_of(source)):
        return Taxonomy.of(read_side_table(source), db.alphabet)

"""The result of mining."""

from collections import Counter
from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from patterns.core import views
from patterns.core.arrays import split_groups
from patterns.core.constraints import Constraints
from patterns.core.database import SequenceDatabase
from patterns.core.pattern import (
    Pattern,
    PatternLike,
    as_pattern,
    code_of,
    element_offsets,
    steps_of,
)
from patterns.core.taxonomy import with_ancestors
from patterns.core.tree import PatternTree
from patterns.engine.kernel import Array
from patterns.engine.progress import Progress
from patterns.errors import PatternsError, counted
from patterns.formats.files import File
from patterns.mining.answer import Answer, answer, condense
from patterns.mining.question import Question
from patterns.mining.thresholds import positive

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from matplotlib.axes import Axes
    from scipy.sparse import csr_array

    from patterns.formats.results import Results

_PATTERNS_SHOWN = 10


class PatternSet(Mapping[Pattern, int]):
    """Patterns and their supports, from the shortest to the longest and then in item order.

    A key may also be given in notation or as a list. The patterns are held in arrays, and
    `Pattern` objects are made only on request. `db`, `min_count` and `algorithm` say what was
    mined and how; `work` counts the miner's candidates, projections and scans.

    >>> import patterns as pt
    >>> found = pt.mine(pt.load_example("textbook"), 4)
    >>> found["ab"], found[["a", "c"]], "ba" in found
    (4, 4, False)
    >>> dict(found.items())
    {<a>: 4, <b>: 4, <c>: 4, <ab>: 4, <ac>: 4}
    """

    def __init__(self, question: Question, found: Answer) -> None:
        self._question = question
        self._tree = found.tree
        self.db = question.db
        self.alphabet = question.alphabet
        self.min_count = question.min_count
        self.algorithm = found.algorithm
        self.work = dict(found.work)

    def __len__(self) -> int:
        return len(self._tree.results)

    def __iter__(self) -> Iterator[Pattern]:
        return self._patterns(self._tree.results)

    def __getitem__(self, pattern: PatternLike) -> int:
        try:
            steps = steps_of(as_pattern(pattern, self.alphabet), self.alphabet)
        except PatternsError:
            steps = None
        node = None if steps is None else self._tree.find(steps)
        if node is None or not self._tree.supports[node]:
            raise KeyError(pattern)
        return int(self._tree.supports[node])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, PatternSet) and self.alphabet == other.alphabet:
            return self._tree.equals(other._tree)
        return super().__eq__(other)

    def items(self) -> ItemsView[Pattern, int]:
        return _Items(self)

    def values(self) -> ValuesView[int]:
        return _Values(self)

    @property
    def supports(self) -> Array:
        """The supports, in the order of the patterns."""
        return self._tree.supports[self._tree.results]

    @property
    def lengths(self) -> Array:
        """The numbers of items, in the order of the patterns."""
        return self._tree.lengths_of(self._tree.results)

    @property
    def nbytes(self) -> int:
        """The memory that the patterns take."""
        return self._tree.nbytes

    def most_common(
        self, n: int | None = None, *, min_length: int = 1
    ) -> list[tuple[Pattern, int]]:
        """The `n` patterns with the highest support; ties go to the shorter, then to item order.

        >>> import patterns as pt
        >>> pt.mine(pt.load_example("textbook"), 2).most_common(2, min_length=3)
        [(<acb>, 3), (<acc>, 3)]
        """
        nodes = self._tree.best(positive("n", n, len(self)), min_length)
        return list(zip(self._patterns(nodes), self._tree.supports[nodes].tolist(), strict=True))

    def closed(self) -> Self:
        """Those that no more specific pattern equals in support.

        >>> import patterns as pt
        >>> list(pt.mine(pt.SequenceDatabase.parse(["xyz", "xyxz", "xy"]), 2).closed())
        [<xy>, <xyz>]
        """
        return self._only("closed")

    def maximal(self) -> Self:
        """Those of which no more specific pattern is frequent.

        >>> import patterns as pt
        >>> list(pt.mine(pt.SequenceDatabase.parse(["xyz", "xyxz", "xy"]), 2).maximal())
        [<xyz>]
        """
        return self._only("maximal")

    def generators(self) -> Self:
        """Those that no more general pattern, not even the empty one, equals in support.

        >>> import patterns as pt
        >>> list(pt.mine(pt.SequenceDatabase.parse(["xyz", "xyxz", "xy"]), 2).generators())
        [<z>]
        """
        return self._only("generators")

    def features(self, db: SequenceDatabase | None = None) -> "csr_array":
        """A sparse matrix with a 1 where a sequence (row) contains a pattern (column).

        The constraints and the taxonomy are those of the mining. `db` may be other data.

        >>> import patterns as pt
        >>> found = pt.mine(pt.load_example("textbook"), 4)
        >>> found.features(pt.SequenceDatabase.parse(["ab", "cxa"])).toarray()
        array([[1, 1, 0, 1, 0],
               [1, 0, 1, 0, 0]], dtype=int32)
        """
        from patterns.analysis.features import feature_matrix

        db, question = self.db if db is None else db, self._question
        hierarchy, events = with_ancestors(db.alphabet, db.events, question.taxonomy)
        events = events.recode(self.alphabet.codes_of(hierarchy.alphabet))
        limits = Constraints.of(db.events.times, *question.durations)
        with Progress("features", question.progress) as bar:
            return feature_matrix(
                events, len(self.alphabet), self._tree, limits, question.threads, bar
            )

    def to_graph(self) -> "nx.DiGraph[Pattern]":
        """The patterns, with an edge from each to the next more specific ones among them.

        Nodes have the attributes `support` and `length`.

        >>> import patterns as pt
        >>> list(pt.mine(pt.load_example("textbook"), 4).to_graph().edges)
        [(<a>, <ab>), (<a>, <ac>), (<b>, <ab>), (<c>, <ac>)]
        """
        from patterns.analysis.graph import generalisation_graph

        question = self._question
        return generalisation_graph(
            list(self),
            self._tree,
            question.hierarchy,
            question.limits.has_max_gap,
            question.wants_all,
        )

    def to_frame(self) -> "pd.DataFrame":
        """A row for each pattern: its notation, support, share of the sequences, and length.

        >>> import patterns as pt
        >>> pt.mine(pt.load_example("textbook"), 3, min_length=3).to_frame()
          pattern  support  share  length
        0     acb        3   0.75       3
        1     acc        3   0.75       3
        """
        frame: pd.DataFrame = self._results().as_table().to_pandas()
        return frame

    def write(self, file: File, *, format: str | None = None) -> None:
        """Write CSV, TSV, xlsx, JSON, JSON Lines, Parquet or SPMF's output, whole or not at all.

        >>> import io, patterns as pt
        >>> found = pt.mine(pt.load_example("textbook"), 3, min_length=3)
        >>> found.write(file := io.BytesIO(), format="spmf")
        >>> print(file.getvalue().decode())
        a -1 c -1 b -1 #SUP: 3
        a -1 c -1 c -1 #SUP: 3
        """
        from patterns.formats.results import write_results

        write_results(self._results(), file, format)

    def plot(self, n: int = 20, *, min_length: int = 1, ax: "Axes | None" = None) -> "Axes":
        """A bar chart of the `n` patterns with the highest support.

        >>> import patterns as pt
        >>> len(pt.mine(pt.load_example("textbook"), 2).plot(5, min_length=2).patches)
        5
        """
        from patterns.plots.bars import support_bars

        top = self.most_common(n, min_length=min_length)
        return support_bars([(str(pattern), support) for pattern, support in top], len(self.db), ax)

    def plot_graph(self, n: int = 40, *, ax: "Axes | None" = None) -> "Axes":
        """Draw `to_graph` for the `n` patterns with the highest support.

        >>> import patterns as pt
        >>> axes = pt.mine(pt.load_example("textbook"), 3).plot_graph()
        """
        from patterns.plots.graph import layered_graph

        n = positive("n", n, len(self))
        top = self._with(self._tree.keep_best(n), top_k=n)
        return layered_graph(top.to_graph(), ax)

    def summary(self) -> str:
        """One line on what was found, and how."""
        kinds = {"all": "pattern", "generators": "generator"}
        kind = kinds.get(self._question.keep, f"{self._question.keep} pattern")
        return (
            f"{counted(len(self), kind)} with support {self.min_count:,} or more in "
            f"{counted(len(self.db), 'sequence')}, by {self.algorithm}"
        )

    def __repr__(self) -> str:
        rows = self._top_rows()
        width = max((len(support) for support, _ in rows), default=0)
        lines = (f"  {support:>{width}}  {text}".rstrip() for support, text in rows)
        return "\n".join([f"PatternSet: {self.summary()}", *lines])

    def _repr_html_(self) -> str:
        return views.html_table(self.summary(), ("support", "pattern"), self._top_rows())

    def _only(self, keep: str) -> Self:
        question = replace(self._question, keep=keep)
        if self._question.wants_all:
            return self._with(condense(question, self._tree), keep=keep)
        # The patterns that decide it may have been left out of this result, so ask again.
        with Progress(keep, question.progress) as bar:
            return self._with(self._tree.shared_with(answer(question, bar).tree), keep=keep)

    def _with(self, tree: PatternTree, **changes: Any) -> Self:
        found = Answer(tree, self.algorithm, Counter(self.work))
        return type(self)(replace(self._question, **changes), found)

    def _top_rows(self) -> list[tuple[str, str]]:
        top = self.most_common(_PATTERNS_SHOWN)
        rows = [(f"{support:,}", views.shortened(str(pattern))) for pattern, support in top]
        return rows if len(rows) == len(self) else [*rows, ("...", "")]

    def _results(self) -> "Results":
        from patterns.formats.results import Results

        return Results(self._tree, self._tree.results, self.alphabet, len(self.db))

    def _patterns(self, nodes: Array) -> Iterator[Pattern]:
        alphabet = self.alphabet
        for chunk in self._tree.in_chunks(nodes, 1 << 15):
            steps, offsets = self._tree.flatten(chunk)
            starts = element_offsets(steps)
            elements = split_groups(alphabet.decode(code_of(steps)), starts)
            for pattern in split_groups(elements, np.searchsorted(starts, offsets)):
                yield Pattern.of(pattern, alphabet)


class _Items(ItemsView[Pattern, int]):
    """Goes through the arrays, where the inherited view would look each pattern up."""

    _mapping: Any

    def __iter__(self) -> Iterator[tuple[Pattern, int]]:
        return zip(self._mapping, self._mapping.values(), strict=True)


class _Values(ValuesView[int]):
    _mapping: Any

    def __iter__(self) -> Iterator[int]:
        return map(int, self._mapping.supports.data)

"""From a table with one row an item to the arrays of a database."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from patterns.core.alphabet import Alphabet, Item, encode, look_alikes
from patterns.core.arrays import renumber
from patterns.core.columns import Roles, find_column, find_roles, suggests_id, suggests_time
from patterns.core.dates import BadTimeError
from patterns.core.events import Events
from patterns.core.pattern import is_collection
from patterns.core.read_options import ColumnName, ReadOptions
from patterns.core.time_parsing import parse_times
from patterns.core.times import Times
from patterns.engine.kernel import Array
from patterns.errors import PatternsError, counted, listing, warn

_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])(\d\d?|[A-Za-z]{3})\2\d{4}|\d+:\d\d")
_ROWS_SAMPLED = 5000
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"


class Parts(NamedTuple):
    alphabet: Alphabet
    events: Events
    ids: list[Item]
    attributes: pd.DataFrame


class _Column(NamedTuple):
    """A column as its distinct values, and each row's position among them; -1 if it is empty."""

    positions: Array
    values: "pd.Index[Any]"

    def at(self, rows: Array | slice) -> "_Column":
        """Only these rows, which must not be empty, and only the values that they use."""
        used, positions = renumber(self.positions[rows])
        return _Column(positions, self.values[used])


def read_table(
    frame: pd.DataFrame, options: ReadOptions, locate: Callable[[int], str], from_text: bool = False
) -> Parts:
    """Group a table's rows into sequences. `locate` names a row, by position, for messages."""
    roles = find_roles(list(frame.columns), options)
    origins = None
    if _holds_baskets(frame[roles.item]):
        singles = frame[roles.item].reset_index(drop=True).explode()
        origins, locate_origin = singles.index.to_numpy(), locate
        frame = frame.iloc[origins].copy()
        frame[roles.item] = singles.to_numpy()

        def locate(row: int) -> str:
            return locate_origin(int(singles.index[row]))

    one_id = _Column(np.zeros(len(frame), np.int8), pd.Index([0]))
    ids = one_id if roles.id is None else _factorize(frame[roles.id])
    items = _factorize(frame[roles.item])
    rows = _complete_rows(frame, (ids.positions >= 0) & (items.positions >= 0), locate)
    ids, items = ids.at(rows), items.at(rows)
    id_list, id_codes = encode(ids.values.tolist())
    alphabet, item_codes = encode(items.values.tolist())
    sequences = id_codes[ids.positions]
    if alike := look_alikes(alphabet):
        warn(f"items such as {listing(alike[0])} differ only in case or encoding, and stay apart")

    attributes = _attributes(frame, roles, options.attributes, rows, sequences, from_text)
    if roles.time:
        ranks, times = _ranked_times(frame, roles.time, rows, options, locate)
        if roles.id is None and options.id is None:
            _refuse_unnamed_id(
                frame.drop(columns=[roles.item, *roles.time, *attributes]), rows, ranks
            )
    else:
        if options.time is None:
            _refuse_unnamed_time(
                frame.drop(columns=[roles.id, roles.item, *attributes], errors="ignore"), options
            )
        ranks, times = rows if origins is None else origins[rows], None
    events = Events.from_rows(len(id_list), sequences, ranks, item_codes[items.positions], times)
    return Parts(Alphabet(alphabet), events, id_list, attributes)


def _holds_baskets(column: "pd.Series[Any]") -> bool:
    return column.dtype == object and any(map(is_collection, column.dropna().head(100)))


def _is_blank(values: Any) -> Array:
    return (
        np.asarray(values.isin([""])) if values.dtype.kind in "OU" else np.zeros(len(values), bool)
    )


def _factorize(column: "pd.Series[Any]") -> _Column:
    values: Any
    if isinstance(column.dtype, pd.CategoricalDtype):
        positions, values = column.cat.codes.to_numpy(), column.cat.categories
    else:
        positions, values = column.factorize()
    if len(blank := np.flatnonzero(_is_blank(values))):
        positions = np.where(positions == blank[0], -1, positions)
    return _Column(positions, values)


def _complete_rows(frame: pd.DataFrame, is_complete: Array, locate: Callable[[int], str]) -> Array:
    if not is_complete.any():
        raise PatternsError("the table has no row with both an id and an item")
    incomplete = np.flatnonzero(~is_complete)
    has_content = np.zeros(len(incomplete), bool)
    for _, column in frame.iloc[incomplete].items():
        has_content |= column.notna().to_numpy() & ~_is_blank(column)
    if len(left_out := incomplete[has_content]):
        warn(
            f"left out {counted(len(left_out), 'row')} without an id or an item "
            f"(the first: {locate(int(left_out[0]))})"
        )
    return np.arange(len(frame), dtype=np.int32)[is_complete]


def _ranked_times(
    frame: pd.DataFrame,
    names: list[ColumnName],
    rows: Array,
    options: ReadOptions,
    locate: Callable[[int], str],
) -> tuple[Array, Times]:
    """Each row's position among the distinct times, and those times in order."""
    columns = [frame[name] if len(rows) == len(frame) else frame[name].iloc[rows] for name in names]
    for name, column in zip(names, columns, strict=True):
        if len(empty := rows[column.isna().to_numpy() | _is_blank(column)]):
            raise PatternsError(f"{locate(int(empty[0]))}: the time ({name!r}) is empty")
    column = columns[0] if len(columns) == 1 else _joined(columns)
    is_cheap = column.dtype.kind in "imM" or (
        column.dtype != "category" and is_mostly_distinct(column)
    )
    positions, values = (None, column.array) if is_cheap else _factorize(column).at(slice(None))
    try:
        distinct, ranks = parse_times(values, options).distinct()
    except BadTimeError as error:
        at = error.position if positions is None else np.argmax(positions == error.position)
        raise PatternsError(f"{locate(int(rows[at]))}: {error}") from None
    return ranks if positions is None else ranks[positions], distinct


def is_mostly_distinct(column: Any) -> bool:
    """Whether a long column, in pandas or Arrow, gains nothing from a dictionary of its values."""
    return (
        len(column) > _ROWS_SAMPLED
        and 2 * len(column.take(np.arange(_ROWS_SAMPLED)).unique()) > _ROWS_SAMPLED
    )


def _joined(columns: "list[pd.Series[Any]]") -> "pd.Series[Any]":
    """One column of text from, say, a date column and a clock column."""
    texts: list[Any] = [
        pd.Series(values.astype(str)[positions]) for positions, values in map(_factorize, columns)
    ]
    return pd.Series(texts[0].str.cat(texts[1:], sep=" "))


def _refuse_unnamed_time(others: pd.DataFrame, options: ReadOptions) -> None:
    """Row order in place of a time that is there would give wrong patterns without a sign."""
    for name, column in others.items():
        sample = column[~_is_blank(column)].dropna().head(20)
        if suggests_time(name) or (len(sample) and all(_DATE.search(str(v)) for v in sample)):
            raise PatternsError(
                f"is {name!r} the time? Name it with `time`, or set `time` to False to take the "
                "rows in the order they come"
            )
    if options.time_unit or options.time_format:
        raise PatternsError("`time_unit` and `time_format` need a time column; name it with `time`")


def _refuse_unnamed_id(others: pd.DataFrame, rows: Array, ranks: Array) -> None:
    """Sequences that were merged by mistake would give wrong episodes without a sign."""
    falls = np.diff(ranks) < 0
    for name, column in others.items():
        positions, values = _factorize(column)
        changes = np.diff(positions[rows]) != 0
        starts_anew = falls.any() and not (falls & ~changes).any() and changes.sum() < len(values)
        if 1 < len(values) < len(rows) and (suggests_id(name) or starts_anew):
            raise PatternsError(
                f"is {name!r} the id? Name it with `id`, or set `id` to False to take all the rows "
                "as one sequence"
            )
    if len(others.columns):
        warn(
            f"took all the rows as one sequence; if one of {listing(list(others.columns))} tells "
            "sequences apart, name it with `id`, or else set `id` to False"
        )


def _attributes(
    frame: pd.DataFrame,
    roles: Roles,
    wanted: Sequence[ColumnName] | None,
    rows: Array,
    sequences: Array,
    from_text: bool,
) -> pd.DataFrame:
    """The columns that have one value a sequence, not counting empty cells."""
    columns: list[ColumnName] = list(frame.columns)
    if wanted is None:
        names = [name for name in columns if name not in (roles.id, roles.item, *roles.time)]
        names = [name for name in names if name != "" and columns.count(name) == 1]
    else:
        wanted = [wanted] if isinstance(wanted, str) else wanted
        names = [find_column(columns, name, "attributes") for name in wanted]
    attributes = pd.DataFrame(index=range(sequences.max() + 1))
    for name in names:
        if _holds_baskets(frame[name]):
            continue
        positions, values = _factorize(frame[name])
        # Most columns show at once that they vary.
        chosen = _one_a_sequence(positions[rows[:1000]], sequences[:1000])
        chosen = None if chosen is None else _one_a_sequence(positions[rows], sequences)
        if chosen is None and wanted is not None:
            raise PatternsError(f"{name!r} varies within a sequence, so it is no attribute")
        if chosen is not None and chosen.max() >= 0:
            column = pd.Series(values.array.take(chosen, allow_fill=True))
            attributes[name] = _numbers_if_plain(column) if from_text else column
    return attributes


def _one_a_sequence(positions: Array, sequences: Array) -> Array | None:
    chosen = np.full(sequences.max() + 1, -1, positions.dtype)
    positions, sequences = positions[positions >= 0], sequences[positions >= 0]
    chosen[sequences] = positions
    return chosen if (chosen.take(sequences) == positions).all() else None


def _numbers_if_plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Ages become numbers; postcodes such as 01234 stay text."""
    is_plain = column.dropna().astype(str).str.fullmatch(_PLAIN_NUMBER).all()
    return pd.to_numeric(column) if is_plain else column

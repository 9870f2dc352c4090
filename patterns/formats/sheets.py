"""Rows of text as people lay them out: finding the header, and the table below it."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patterns.core.columns import count_roles
from patterns.core.database import SequenceDatabase
from patterns.core.long_table import read_table
from patterns.core.read_options import ReadOptions
from patterns.core.table_values import is_mostly_distinct
from patterns.engine.kernel import Array
from patterns.errors import PatternsError
from patterns.formats.cells import GUARDED

HEADER_SEARCH_ROWS = 100
_RULE = r"^(?:[-=_*]{3,})?$"  # part of a line drawn across a table


class Sheet(NamedTuple):
    frame: pd.DataFrame
    locate: Callable[[int], str]  # where a row of the frame is in the file


class Header(NamedTuple):
    roles: int  # how many of id, time and item it names; 0 if fewer than two
    width: int
    row: int  # -1 where the user gave the names
    names: list[str]


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> Header:
    """The first row that names the most roles, or else the first of the widest rows."""
    headers = [Header(0, 0, -1, [])]
    for position, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        names = [cell.strip() for cell in row]
        while names and not names[-1]:
            names.pop()
        roles = count_roles(names, options) if len(names) > 1 else 0
        headers.append(Header(roles if roles > 1 else 0, len(names), position, names))
    best = max(headers, key=lambda header: (header.roles, header.width, -header.row))
    return best if options.columns is None else best._replace(row=-1, names=list(options.columns))


def columns_of(
    rows: Sequence[Sequence[str]], width: int, locate: Callable[[int], str]
) -> list[pa.Array]:
    """Turn rows into columns. A row may leave out empty cells at its end, or add some."""
    if max(map(len, rows), default=0) > width:
        for position, row in enumerate(rows):
            if any(map(str.strip, row[width:])) and not row[0].startswith("#"):
                raise PatternsError(
                    f"{locate(position)}: {len(row)} cells under a header of {width}; a cell that "
                    "holds the separator needs quotes"
                )
        rows = [row[:width] for row in rows]
    columns = list(zip_longest(*rows, fillvalue=""))
    columns += [("",) * len(rows)] * (width - len(columns))
    return [pa.array(column, pa.large_string()) for column in columns]


def read_sheet(sheet: Sheet, options: ReadOptions) -> SequenceDatabase:
    return SequenceDatabase(*read_table(sheet.frame, options, sheet.locate, from_text=True))


def tidy(
    names: Sequence[str],
    columns: Sequence[pa.Array],
    locate: Callable[[int], str],
    guarded: bool = False,
) -> Sheet:
    """Columns of text as a frame. `guarded` removes the apostrophes that disarm formulas."""
    if not names:
        raise PatternsError("there is nothing in it")
    cells = [_tidied(column, guarded) for column in columns]
    frame = pd.DataFrame(dict(enumerate(cells)), copy=False).set_axis(list(names), axis="columns")
    # Files that were joined together repeat their header.
    is_header = _in_every_column(frame, lambda texts, position: texts == names[position])
    is_rule = _in_every_column(frame, lambda texts, _: texts.str.contains(_RULE))
    if not len(dropped := np.union1d(is_header, is_rule)):
        return Sheet(frame, locate)
    rows = np.delete(np.arange(len(frame)), dropped)
    return Sheet(frame.iloc[rows], lambda row: locate(int(rows[row])))


def _in_every_column(frame: pd.DataFrame, test: Callable[[Any, int], Any]) -> Array:
    """The rows whose every cell passes a test. Columns of few values, the quickest, come first."""
    rows = None
    for position in np.argsort([dtype != "category" for dtype in frame.dtypes], kind="stable"):
        column = frame.iloc[slice(None) if rows is None else rows, position]
        passing = np.flatnonzero(test(column, position))
        rows = passing if rows is None else rows[passing]
        if not len(rows):
            break
    return np.asarray(rows)


def _tidied(column: pa.Array, guarded: bool) -> Any:
    """A column without spaces round its cells. Where values recur, each is worked on once."""
    if not pa.types.is_dictionary(column.type) and is_mostly_distinct(column):
        return _trimmed(column, guarded).to_pandas()
    raw = column.dictionary_encode()
    tidy = _trimmed(raw.dictionary, guarded).dictionary_encode()
    codes = np.asarray(tidy.indices).take(np.asarray(raw.indices))
    return pd.Categorical.from_codes(codes, pd.Index(tidy.dictionary.to_pandas()), validate=False)


def _trimmed(texts: pa.Array, guarded: bool) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    if guarded and pc.any(pc.starts_with(texts, "'")).as_py():
        return pc.replace_substring_regex(texts, f"^'({GUARDED})", r"\1")
    return texts

"""Rows of text as people lay them out: finding the header, and the table below it."""

from collections.abc import Callable, Iterable, Sequence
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
    frame = pd.DataFrame(dict(enumerate(cells))).set_axis(list(names), axis="columns")
    # Files that were joined together repeat their header.
    is_header = _in_every_column(
        cells, (column.categories == name for column, name in zip(cells, names, strict=True))
    )
    is_rule = _in_every_column(cells, (column.categories.str.contains(_RULE) for column in cells))
    rows = np.flatnonzero(~(is_header | is_rule))
    frame = frame if len(rows) == len(frame) else frame.iloc[rows]
    return Sheet(frame, lambda row: locate(int(rows[row])))


def _in_every_column(cells: list[pd.Categorical], marked_values: Iterable[Any]) -> Array:
    """A mask of the rows whose every cell has a marked value."""
    rows = np.ones(len(cells[0]), bool)
    for column, is_marked in zip(cells, marked_values, strict=True):
        rows &= np.asarray(is_marked).take(column.codes)
        if not rows.any():
            break
    return rows


def _tidied(column: pa.Array, guarded: bool) -> pd.Categorical:
    """A column without spaces round its cells. Only the distinct values are worked on."""
    raw = column.dictionary_encode()
    texts = pc.utf8_trim_whitespace(raw.dictionary)
    if guarded:
        texts = pc.replace_substring_regex(texts, f"^'({GUARDED})", r"\1")
    tidy = texts.dictionary_encode()
    codes = np.asarray(tidy.indices).take(np.asarray(raw.indices))
    return pd.Categorical.from_codes(codes, pd.Index(tidy.dictionary.to_pandas()), validate=False)

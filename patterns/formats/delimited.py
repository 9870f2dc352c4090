"""Long tables in CSV and TSV, whatever their separator."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from patterns.core.arrays import group_numbers
from patterns.core.database import SequenceDatabase
from patterns.core.read_options import ReadOptions
from patterns.core.spelling import arrow_numbers, arrow_texts, join_lines
from patterns.core.table_values import is_mostly_distinct
from patterns.core.times import Times
from patterns.core.views import long_column_names
from patterns.errors import PatternsError
from patterns.formats.cells import csv_cell, unpadded
from patterns.formats.files import Source
from patterns.formats.sheets import (
    HEADER_SEARCH_ROWS,
    Sheet,
    columns_of,
    find_header,
    read_sheet,
    tidy,
)

_ROWS_A_WRITE = 1 << 18
_BYTES_SAMPLED = 1 << 21


def read_csv(source: Source, options: ReadOptions) -> SequenceDatabase:
    sheet, separator = parse_csv(source, options)
    return read_sheet(sheet, replace(options, points_may_group=separator == ";"))


def parse_csv(source: Source, options: ReadOptions) -> tuple[Sheet, str]:
    """The table in a file, and its separator."""
    # Each line is parsed alone here, so a stray quote in a title cannot swallow the header.
    first_lines = source.first_lines[:HEADER_SEARCH_ROWS]
    headers = {
        separator: find_header([_cells(line[:100_000], separator) for line in first_lines], options)
        for separator in ",;\t|"
    }
    separator = max(headers, key=lambda separator: headers[separator][:2])
    header = headers[separator]

    first_line = header.row + 2
    columns = _parse_quickly(source.utf8, first_line, separator, len(header.names))
    lines: Sequence[int]
    if columns is not None:
        lines = range(first_line, first_line + len(columns[0]))
    else:
        numbered = list(_parse_carefully(source.text, first_line, separator))
        lines = [line for line, _ in numbered]
        rows = [row for _, row in numbered]
        columns = columns_of(rows, len(header.names), lambda row: f"line {lines[row]}")
    return tidy(header.names, columns, lambda row: f"line {lines[row]}", guarded=True), separator


read_tsv = read_csv


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _parse_quickly(
    data: bytes, first_line: int, separator: str, width: int
) -> list[pa.Array] | None:
    """Arrow's parser, if every line is one whole row. It can neither pad rows nor number lines."""
    names = list(map(str, range(width)))

    def parse(part: pa.Buffer, types: Iterable[pa.DataType]) -> list[pa.Array]:
        table = pyarrow.csv.read_csv(
            part,
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=first_line - 1, block_size=1 << 22
            ),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict(zip(names, types, strict=True))),
        )
        return [column.combine_chunks() for column in table.columns]

    plain, coded = pa.large_string(), pa.dictionary(pa.int32(), pa.string())
    sample = pa.py_buffer(data)[: data.find(b"\n", _BYTES_SAMPLED) + 1 or None]
    try:
        columns = parse(sample, [plain] * width)
        if len(sample) < len(data):
            types = (plain if is_mostly_distinct(column) else coded for column in columns)
            columns = parse(pa.py_buffer(data), types)
    except pa.ArrowInvalid:
        return None
    if b'"' not in data:
        return columns
    ends_in_quotes = data.count(b'"', data.rfind(b"\n") + 1) % 2
    texts = (getattr(column, "dictionary", column) for column in columns)
    misread = (pc.match_substring_regex(values, '^ +"|[\r\n]').true_count for values in texts)
    return None if ends_in_quotes or any(misread) else columns


def _parse_carefully(text: str, first_line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it starts."""
    lines = [*islice(io.StringIO(text, newline=""), first_line - 1, None), ""]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for row in reader:
            if reader.line_num > start + 1:  # a cell with line breaks, or a stray quote?
                spanned = lines[start : reader.line_num]
                next(csv.reader(spanned, reader.dialect, strict=True))
            yield first_line + start, row
            start = reader.line_num
    except csv.Error:
        raise PatternsError(
            f"line {first_line + start}: a quote that is never closed, or a cell of more than "
            f"{csv.field_size_limit():,} characters"
        ) from None


def write_csv(db: SequenceDatabase, stream: IO[bytes], separator: str = ",") -> None:
    def cells(values: Iterable[object]) -> pa.Array:
        return arrow_texts([csv_cell(unpadded(str(value), "csv"), separator) for value in values])

    events = group_numbers(db.events.event_offsets)
    sequences = group_numbers(db.events.item_offsets)
    times, event_times = (db.events.times or Times(db.events.elapsed)).distinct()
    columns = [
        (cells(db.ids), sequences),
        (cells(times.texts()), event_times[events]),
        (cells(db.alphabet), db.events.codes),
    ]
    if db.events.durations is not None:
        durations, event_durations = db.events.durations.distinct()
        columns.append((cells(durations.texts()), event_durations[events]))
    for _, values in db.attributes.items() if db.attribute_names else ():
        texts = values.astype(object).where(values.notna(), "")
        columns.append((cells(str(text).strip() for text in texts), sequences))
    stream.write(f"{separator.join(cells(long_column_names(db)).to_pylist())}\n".encode())
    for start in range(0, len(events), _ROWS_A_WRITE):
        rows = slice(start, start + _ROWS_A_WRITE)
        chunks = [texts.take(arrow_numbers(positions[rows])) for texts, positions in columns]
        stream.write(join_lines(*chunks, separator=separator))


write_tsv = partial(write_csv, separator="\t")

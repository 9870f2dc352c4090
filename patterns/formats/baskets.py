"""cSPADE and arulesSequences baskets: a line is `sequence event size item item ...`."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import IO

import numpy as np

from patterns.core.arrays import group_numbers
from patterns.core.database import SequenceDatabase
from patterns.core.read_options import ReadOptions
from patterns.core.spelling import Style, arrow_numbers, arrow_texts, join_lines, spell_all
from patterns.core.times import Times
from patterns.errors import PatternsError, warn
from patterns.formats.cells import one_line
from patterns.formats.files import Source

_HEADER = re.compile(r'"?(sequence_?id|sid)"?\s+"?(event_?id|eid)"?\s+("?size)?', re.IGNORECASE)
_FIELD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


def looks_like_baskets(lines: Sequence[str]) -> bool:
    if lines and (header := _HEADER.match(lines[0])):
        return bool(header[3]) or "\t" not in lines[0]  # with tabs and no size, it is a long table
    return 2 * sum(_has_size(_fields(line)) for line in lines) > len(lines) > 1


def read_baskets(source: Source, options: ReadOptions) -> SequenceDatabase:
    import pyarrow as pa

    from patterns.formats.sheets import read_sheet, tidy

    numbered = list(source.numbered_lines())
    header = _HEADER.match(numbered[0][1]) if numbered else None
    rows = {number: _fields(line) for number, line in numbered[bool(header) :]}
    is_sized = bool(header[3]) if header else 2 * sum(map(_has_size, rows.values())) > len(rows)
    for number, row in rows.items():
        if len(row) < 3 or (is_sized and not _has_size(row)):
            layout = "sequence, event, size, and that many" if is_sized else "sequence, event and"
            raise PatternsError(
                f"line {number}: expected {layout} items, not {' '.join(row)!r:.60}"
            )
    baskets = [row[2 + is_sized :] for row in rows.values()]
    owners = np.repeat(np.arange(len(rows)), list(map(len, baskets)))
    ids, times = (
        pa.array([row[n] for row in rows.values()], pa.string()).take(owners) for n in (0, 1)
    )
    items = pa.array(chain.from_iterable(baskets), pa.string())
    lines = list(rows)
    sheet = tidy(
        ["id", "time", "item"], [ids, times, items], lambda row: f"line {lines[owners[row]]}"
    )
    return read_sheet(sheet, options)


def write_baskets(db: SequenceDatabase, stream: IO[bytes]) -> None:
    events = db.events
    times, unit = (events.times or Times(events.elapsed + 1)).as_numbers()
    if unit is not None:
        warn(f"baskets have no dates or clocks, so the times are written as numbers of '{unit}'")
    ids = db.ids if db.has_ids else range(1, len(db) + 1)  # cSPADE counts from 1
    style = Style(_field, "{}", "{}", " {}", " {}", "")
    stream.write(
        join_lines(
            arrow_texts(list(map(_field, ids))).take(
                arrow_numbers(group_numbers(events.sequence_offsets))
            ),
            arrow_texts(times.texts()),
            np.diff(events.event_offsets),
            spell_all(events.steps, events.event_offsets, db.alphabet, style),
            separator=" ",
        )
    )


def _fields(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [bare or quoted.replace('""', '"') for quoted, bare in _FIELD.findall(line)]


def _has_size(row: list[str]) -> bool:
    return len(row) > 3 and row[2] == str(len(row) - 3)


def _field(value: object) -> str:
    text = one_line(str(value), "baskets")
    return '"' + text.replace('"', '""') + '"' if re.search(r'[\s"]|^[#%@<\[{]', text) else text

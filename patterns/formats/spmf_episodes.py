"""SPMF's format for episodes: one stream, where the line `1 2|3` is items 1 and 2 at time 3."""

from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns.core.database import SequenceDatabase
from patterns.core.read_options import ReadOptions
from patterns.core.spelling import Style, arrow_texts, join_lines, spell_all
from patterns.engine.kernel import Array
from patterns.errors import PatternsError
from patterns.formats import spmf
from patterns.formats.files import Source


def read_episodes(source: Source, options: ReadOptions) -> SequenceDatabase:
    from patterns.formats.sheets import read_sheet, tidy

    numbers, baskets, times = _split_lines(source)
    owners = pc.list_parent_indices(baskets).to_numpy()
    items, names = baskets.flatten().dictionary_encode(), spmf.item_names(source)
    spelled = arrow_texts([names.get(word, word) for word in items.dictionary.to_pylist()])
    columns = [times.take(owners), pa.DictionaryArray.from_arrays(items.indices, spelled)]
    del baskets, times, items
    sheet = tidy(["time", "item"], columns, lambda row: f"line {numbers[owners[row]]}")
    return read_sheet(sheet, replace(spmf.with_declared_format(source, options), id=False))


def _split_lines(source: Source) -> tuple[Array, pa.Array, pa.Array]:
    """Of each line that is no comment: its number, its items, and its time or else its position."""
    lines = pa.array([source.text.replace("\r\n", "\n").replace("\r", "\n")], pa.large_string())
    lines = pc.utf8_trim_whitespace(pc.split_pattern(lines, "\n").flatten())
    positions = np.flatnonzero(pc.match_substring_regex(lines, "^[^#%@]"))
    lines = lines.take(positions)
    n_bars = pc.count_substring(lines, "|").to_numpy()
    if len(faulty := np.flatnonzero(n_bars != n_bars.any())):
        number, line = positions[faulty[0]] + 1, lines[faulty[0]].as_py()
        raise PatternsError(f"line {number}: expected ITEMS|TIME, not {line!r:.60}")
    if n_bars.any():
        lines = pc.split_pattern(lines, "|")
        lines, times = pc.utf8_trim_whitespace(pc.list_element(lines, 0)), pc.list_element(lines, 1)
    else:
        times = pa.array(np.arange(len(lines))).cast(pa.string())
    return positions + 1, pc.utf8_split_whitespace(lines), times


def write_episodes(db: SequenceDatabase, stream: IO[bytes]) -> None:
    if len(db) != 1:
        raise PatternsError(f"the format 'episodes' holds one sequence, not {len(db):,}")
    events, style = db.events, Style(str, "{}", "{}", " {}", " {}", "")
    items = spell_all(events.steps, events.event_offsets, spmf.write_names(db, stream), style)
    times = events.elapsed + 1 if events.times is None else spmf.write_unit(events.times, stream)
    stream.write(join_lines(items, times, separator="|"))

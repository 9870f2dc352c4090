"""SPMF's format for episodes: one stream, where the line `1 2|3` is items 1 and 2 at time 3."""

from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns.core.database import SequenceDatabase
from patterns.core.read_options import ReadOptions
from patterns.core.spelling import Style, join_lines, spell_all
from patterns.errors import PatternsError
from patterns.formats import spmf
from patterns.formats.files import Source


def read_episodes(source: Source, options: ReadOptions) -> SequenceDatabase:
    from patterns.formats.sheets import read_sheet, tidy

    text = pa.array([source.text.replace("\r\n", "\n").replace("\r", "\n")], pa.large_string())
    lines = pc.utf8_trim_whitespace(pc.split_pattern(text, "\n").flatten())
    numbers = np.flatnonzero(pc.match_substring_regex(lines, "^[^#%@]"))
    parts = pc.split_pattern(lines.take(numbers), "|")
    sizes = pc.list_value_length(parts).to_numpy()
    is_timed = bool((sizes > 1).any())
    if len(faulty := numbers[sizes != 1 + is_timed]):
        line = lines[faulty[0]].as_py()
        raise PatternsError(f"line {faulty[0] + 1}: expected ITEMS|TIME, not {line!r:.60}")
    baskets = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.list_element(parts, 0)))
    owners, items = (
        pc.list_parent_indices(baskets).to_numpy(),
        baskets.flatten().dictionary_encode(),
    )
    names = spmf.item_names(source)
    spelled = [names.get(word, word) for word in items.dictionary.to_pylist()]
    times = (
        pc.list_element(parts, 1) if is_timed else pa.array(np.arange(len(parts))).cast(pa.string())
    )
    columns = [
        times.take(owners),
        pa.DictionaryArray.from_arrays(items.indices, pa.array(spelled, pa.large_string())),
    ]
    sheet = tidy(["time", "item"], columns, lambda row: f"line {numbers[owners[row]] + 1}")
    return read_sheet(sheet, replace(spmf.with_declared_format(source, options), id=False))


def write_episodes(db: SequenceDatabase, stream: IO[bytes]) -> None:
    if len(db) != 1:
        raise PatternsError(f"the format 'episodes' holds one sequence, not {len(db):,}")
    events, style = db.events, Style(str, "{}", "{}", " {}", " {}", "")
    items = spell_all(events.steps, events.event_offsets, spmf.write_names(db, stream), style)
    times = events.elapsed + 1 if events.times is None else spmf.write_unit(events.times, stream)
    stream.write(join_lines(items, times, separator="|"))

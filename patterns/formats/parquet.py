"""Long tables in Parquet."""

from decimal import Decimal
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from patterns.core.arrays import group_numbers
from patterns.core.database import SequenceDatabase
from patterns.core.long_table import read_table
from patterns.core.read_options import ReadOptions
from patterns.errors import PatternsError
from patterns.formats.files import Source, check_size


def read_parquet(source: Source, options: ReadOptions) -> SequenceDatabase:
    return SequenceDatabase(
        *read_table(parse_parquet(source), options, lambda row: f"row {row + 1}")
    )


def parse_parquet(source: Source) -> pd.DataFrame:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(source.data))
        check_size(
            sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups))
        )
        # A stored index is a column like any other; integers with gaps must not become floats.
        frame: pd.DataFrame = file.read().to_pandas(
            ignore_metadata=True, integer_object_nulls=True, date_as_object=False
        )
    except (pa.ArrowException, OSError) as error:
        raise PatternsError(f"this is not Parquet, or it is damaged ({error})") from None
    return frame


def write_parquet(db: SequenceDatabase, stream: IO[bytes]) -> None:
    frame, times = db.to_frame(), db.events.times
    if times is not None and times.decimals and abs(times.ticks).max(initial=0) >= 10**15:
        exact = np.array(list(map(Decimal, times.texts())))  # more digits than a float has
        frame["time"] = exact[group_numbers(db.events.event_offsets)]
    try:
        table = pa.Table.from_pandas(frame, preserve_index=False)
    except pa.ArrowException as error:
        raise PatternsError(
            f"an attribute mixes types that Parquet keeps apart ({error})"
        ) from None
    pyarrow.parquet.write_table(table, stream)

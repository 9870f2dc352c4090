"""Writing a DataFrame of findings, such as contrasts, rules or sites."""

import json
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patterns.formats import files
from patterns.formats.cells import GUARDED
from patterns.formats.results import result_format


def write_table(frame: pd.DataFrame, file: files.File, format: str | None = None) -> None:
    writer = _WRITERS[result_format(file, format, TABLE_FORMATS)]
    with files.output(file) as stream:
        writer(frame, stream)


def _write_delimited(frame: pd.DataFrame, stream: IO[bytes], separator: str) -> None:
    texts = {name: _disarmed(column) for name, column in frame.items() if column.dtype.kind == "O"}
    frame = pd.DataFrame(dict(frame.items()) | texts)
    frame.to_csv(stream, sep=separator, index=False, lineterminator="\n")


def _disarmed(column: "pd.Series[Any]") -> Any:
    """Text that a spreadsheet would run as a formula goes behind an apostrophe. A sign is none."""
    texts = pa.array(column.astype("string"))
    return pc.replace_substring_regex(texts, f"(?s)^({GUARDED}.)", r"'\1").to_pandas().to_numpy()


def _write_json(frame: pd.DataFrame, stream: IO[bytes], lines: bool) -> None:
    # pandas' own writer rounds numbers to 15 decimal places, which makes small p-values 0.
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    texts = map(json.JSONEncoder(ensure_ascii=False, default=str).encode, rows)
    text = "".join(f"{row}\n" for row in texts) if lines else "[\n" + ",\n".join(texts) + "\n]\n"
    stream.write(text.encode())


def _write_xlsx(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    from patterns.formats.excel import write_frame

    write_frame(frame, stream)


_WRITERS: dict[str, Any] = {
    "csv": lambda frame, stream: _write_delimited(frame, stream, ","),
    "tsv": lambda frame, stream: _write_delimited(frame, stream, "\t"),
    "json": lambda frame, stream: _write_json(frame, stream, lines=False),
    "jsonl": lambda frame, stream: _write_json(frame, stream, lines=True),
    "parquet": lambda frame, stream: frame.to_parquet(stream, index=False),
    "xlsx": _write_xlsx,
}
TABLE_FORMATS = list(_WRITERS)

"""JSON and JSON Lines: a list of sequences, or the records of a long table."""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import IO, Any

from patterns.core.arrays import split_groups
from patterns.core.database import SequenceDatabase
from patterns.core.nested import read_lists
from patterns.core.read_options import ReadOptions
from patterns.errors import PatternsError
from patterns.formats.files import Source

_SPACE = re.compile(r"\s*")


def read_json(source: Source, options: ReadOptions) -> SequenceDatabase:
    documents = list(_documents(source.text))
    if len(documents) != 1 or _is_sequence(documents[0][1]):
        return _read_entries(documents, "line", options)
    content = documents[0][1]
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        if len(lists) == 1 and _are_records(lists[0]):  # such as {"count": 2, "data": [...]}
            content = lists[0]
        elif len(lists) == len(content):
            content = [{"id": id, "events": events} for id, events in content.items()]
    entries = content if isinstance(content, list) else [content]
    return _read_entries(list(enumerate(entries, 1)), "record", options)


def read_jsonl(source: Source, options: ReadOptions) -> SequenceDatabase:
    documents = list(_documents(source.text))
    if len(documents) == 1 and _are_records(documents[0][1]):
        return read_json(source, options)
    return _read_entries(documents, "line", options)


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the number of its first line."""
    decoder = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)
    line, counted_to, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise PatternsError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
        except (RecursionError, ValueError):
            raise PatternsError(f"line {line}: nesting too deep, or a number too long") from None
        yield line, value


def _is_sequence(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("events"), list)
        and not _are_records(value["events"])
    )


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _read_entries(
    entries: list[tuple[int, Any]], unit: str, options: ReadOptions
) -> SequenceDatabase:
    def locate(position: int) -> str:
        return f"{unit} {entries[position][0]}"

    values = [value for _, value in entries]
    is_table = _are_records(values) and not _is_sequence(values[0])
    for position, value in enumerate(values):
        if not (
            isinstance(value, dict) if is_table else isinstance(value, list) or _is_sequence(value)
        ):
            expected = "an object" if is_table else 'a list of events, or an object with "events"'
            raise PatternsError(
                f"{locate(position)}: expected {expected}, not {json.dumps(value, default=str):.40}"
            )
    return (_read_records if is_table else _read_sequences)(values, options, locate)


def _read_records(
    records: list[Any], options: ReadOptions, locate: Callable[[int], str]
) -> SequenceDatabase:
    import pandas as pd

    from patterns.core.long_table import read_table

    frame = pd.DataFrame(records, dtype=object)
    return SequenceDatabase(*read_table(frame, options, locate, from_text=True))


def _read_sequences(
    values: list[Any], options: ReadOptions, locate: Callable[[int], str]
) -> SequenceDatabase:
    for option in ("id", "time", "item", "duration", "end", "states", "attributes"):
        if getattr(options, option) is not None:
            raise PatternsError(f"`{option}` names a column, but this is a list of sequences")
    sequences = [value if isinstance(value, dict) else {"events": value} for value in values]
    fields = {}
    for key in ("id", "times", "durations"):
        missing = [n for n, sequence in enumerate(sequences) if sequence.get(key) is None]
        if 0 < len(missing) < len(sequences):
            raise PatternsError(f"{locate(missing[0])}: no {key!r}, though other sequences have it")
        fields[key] = (
            None if missing or not sequences else [sequence[key] for sequence in sequences]
        )
    attributes = [_attributes_of(sequence) for sequence in sequences]
    names = dict.fromkeys(name for row in attributes for name in row)
    return SequenceDatabase(
        *read_lists(
            [sequence["events"] for sequence in sequences],
            fields["times"],
            options,
            locate,
            fields["durations"],
        ),
        fields["id"],
        {name: [row.get(name) for row in attributes] for name in names} or None,
    )


def _attributes_of(sequence: dict[str, Any]) -> dict[str, Any]:
    """Those under "attributes", and any other key beside the events."""
    found = {
        key: value
        for key, value in sequence.items()
        if key not in ("id", "events", "times", "durations")
    }
    if isinstance(found.get("attributes"), dict):
        found.update(found.pop("attributes"))
    return {
        key: float(value) if isinstance(value, Decimal) else value for key, value in found.items()
    }


def write_json(db: SequenceDatabase, stream: IO[bytes]) -> None:
    stream.write(b"[")
    for position, line in enumerate(_lines(db)):
        stream.write(f"{',' if position else ''}\n{line}".encode())
    stream.write(b"\n]\n")


def write_jsonl(db: SequenceDatabase, stream: IO[bytes]) -> None:
    stream.writelines(f"{line}\n".encode() for line in _lines(db))


def _lines(db: SequenceDatabase) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    fields = {"id": map(encode, db.ids), "events": map(encode, db)}
    for name, times in {"times": db.events.times, "durations": db.events.durations}.items():
        if times is None:
            continue
        # Decimals are spelled by hand, as floats would round them.
        texts = list(map(encode, times.texts())) if times.has_unit else times.texts()
        groups = split_groups(texts, db.events.sequence_offsets)
        fields[name] = map("[{}]".format, map(", ".join, groups))
    if db.attribute_names:
        frame = db.attributes.astype(object)
        fields["attributes"] = map(encode, frame.where(frame.notna(), None).to_dict("records"))
    for values in zip(*fields.values(), strict=True):
        yield "{" + ", ".join(map('"{}": {}'.format, fields, values)) + "}"

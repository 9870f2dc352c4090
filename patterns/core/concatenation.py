"""Putting the sequences of several databases into one."""

from collections.abc import Sequence

import numpy as np

from patterns.core.alphabet import Alphabet, encode
from patterns.core.arrays import offsets_of
from patterns.core.events import Events
from patterns.core.times import Times
from patterns.engine.kernel import Array
from patterns.errors import PatternsError


def concatenated(parts: Sequence[tuple[Alphabet, Events]]) -> tuple[Alphabet, Events]:
    molecules = {alphabet.molecule for alphabet, _ in parts}
    kinds = {events.times and events.times.kind for _, events in parts}
    duration_kinds = {events.durations and events.durations.kind for _, events in parts}
    if len(molecules) != 1 or len(kinds) != 1 or len(duration_kinds) != 1:
        raise PatternsError(
            "the databases must have one kind of items, one kind of times, and one of durations"
        )
    whole = Alphabet(encode(item for alphabet, _ in parts for item in alphabet)[0], *molecules)
    every = [events for _, events in parts]
    has_itemsets = any(events.has_itemsets for events in every)
    return whole, Events(
        np.concatenate([whole.codes_of(alphabet)[events.codes] for alphabet, events in parts]),
        _joined([events.event_offsets for events in every]) if has_itemsets else None,
        _joined([events.sequence_offsets for events in every]),
        _in_one_unit([events.times for events in every if events.times is not None]),
        _in_one_unit([events.durations for events in every if events.durations is not None]),
    )


def _joined(offsets: list[Array]) -> Array:
    return offsets_of(np.concatenate(list(map(np.diff, offsets))))


def _in_one_unit(parts: list[Times]) -> Times | None:
    if not parts:
        return None
    if parts[0].has_unit:
        return Times(np.concatenate([times.values for times in parts]), zone=parts[0].zone)
    decimals = max(times.decimals for times in parts)
    scaled = [times.values.astype(object) * 10 ** (decimals - times.decimals) for times in parts]
    try:
        return Times(np.concatenate(scaled).astype(np.int64), decimals)
    except OverflowError:
        raise PatternsError("the times have too many digits together; round them") from None

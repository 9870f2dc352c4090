"""Short substrings of one length: pack each into a number, sort the numbers, and count the runs."""

from typing import NamedTuple

import numpy as np

from patterns.core.spans import Words
from patterns.engine.kernel import Array, kernel
from patterns.miners.job import Job

_WORD_BITS = 63
_NO_DIGIT = -1


class _Packing(NamedTuple):
    length: int
    bits: int  # for a digit
    owner_bits: int  # below the digits: the number of the sequence, if sequences are counted
    is_mirrored: bool
    palindromes_count_twice: bool


def can_count(job: Job) -> bool:
    """At `max_length`, every pattern is closed and maximal."""
    bits, owner_bits = _bits_for(job)
    is_one_length = job.min_length == job.max_length and job.keep != "generators"
    return is_one_length and job.max_length * bits + owner_bits <= _WORD_BITS


def frequent_words(job: Job, mirror: Array | None) -> Words:
    words = job.remembered(job.max_length, lambda: _all_words(job, mirror))
    job.work.update(candidates=len(words.words))
    return words if job.min_count == 1 else words.keep(words.supports >= job.min_count)


def _bits_for(job: Job) -> tuple[int, int]:
    n_digits = int(np.count_nonzero(~job.db.alphabet.is_wildcard))
    owner_bits = len(job.db).bit_length() if job.options["count"] == "sequences" else 0
    return max(1, (n_digits - 1).bit_length()), owner_bits


def _all_words(job: Job, mirror: Array | None) -> Words:
    events, is_wildcard = job.db.events, job.db.alphabet.is_wildcard
    digits = np.where(is_wildcard, _NO_DIGIT, np.cumsum(~is_wildcard) - 1)
    is_plain_reversal = mirror is not None and not job.options.get("complement")
    packing = _Packing(job.max_length, *_bits_for(job), mirror is not None, is_plain_reversal)
    is_short = packing.length * packing.bits + packing.owner_bits < 32  # these sort twice as fast
    keys = np.empty((1 + is_plain_reversal) * len(events.codes) + 1, "i4" if is_short else "i8")
    mirrored = digits if mirror is None else digits[mirror]
    arrays = events.codes, events.sequence_offsets, digits, mirrored, keys
    keys = keys[: _pack(packing, *arrays, work=4 * len(events.codes))]
    keys.sort()
    supports = np.empty(len(keys), np.int32)
    n_words = _count_runs(keys, packing.owner_bits, supports, work=2 * len(keys))
    words, supports = (
        array[:n_words] if 2 * n_words > len(array) else array[:n_words].copy()
        for array in (keys, supports)
    )
    codes = np.flatnonzero(~is_wildcard).astype(np.int32)
    return Words(words, supports, packing.length, packing.bits, codes)


@kernel
def _pack(
    packing: _Packing, codes: Array, offsets: Array, digits: Array, mirrored: Array, keys: Array
) -> int:
    """Slide a window over each sequence, and write the smaller of its two readings."""
    length, bits, owner_bits, is_mirrored, palindromes_count_twice = packing
    top = bits * (length - 1)
    n_keys, below_top = 0, (1 << top) - 1
    for sequence in range(len(offsets) - 1):
        forward = backward = filled = 0
        owner = sequence if owner_bits else 0
        for place in range(offsets[sequence], offsets[sequence + 1]):
            digit = digits[codes[place]]
            if digit == _NO_DIGIT:
                filled = 0
                continue
            forward = (forward & below_top) << bits | digit
            backward = backward >> bits | mirrored[codes[place]] << top
            filled += 1
            if filled >= length:
                key = (min(forward, backward) if is_mirrored else forward) << owner_bits | owner
                keys[n_keys] = key
                n_keys += 1
                if palindromes_count_twice and forward == backward:
                    keys[n_keys] = key
                    n_keys += 1
    return n_keys


@kernel
def _count_runs(keys: Array, owner_bits: int, supports: Array) -> int:
    """Overwrite the sorted keys with the distinct words. Returns how many there are."""
    n_words, support, last = 0, 0, -1
    for key in keys:
        is_new = key >> owner_bits != last >> owner_bits
        n_words += is_new
        support = support * (1 - is_new) + (key != last or owner_bits == 0)
        keys[n_words - 1], supports[n_words - 1], last = key >> owner_bits, support, key
    return n_words

"""A small miner in the manner of SPADE, as a plug-in for `patterns`."""

from collections import defaultdict

import patterns as pt


@pt.miner
def spade(job):
    """Joins lists of the (sequence, event) pairs at which a pattern can end."""
    places = defaultdict(set)
    for sequence, events in enumerate(job.db):
        for event, items in enumerate(events):
            for item in items:
                places[item].add((sequence, event))

    alphabet = job.db.alphabet
    waiting = [([[item]], places[item]) for item in alphabet]
    while waiting:
        pattern, ends = waiting.pop()
        job.work["candidates"] += 1
        earliest = dict(sorted(ends, reverse=True))
        if len(earliest) < job.min_count or sum(map(len, pattern)) > job.max_length:
            continue
        yield pattern, len(earliest)
        for item in alphabet:
            later = {(s, e) for s, e in places[item] if e > earliest.get(s, e)}
            waiting.append(([*pattern, [item]], later))
        for item in alphabet[alphabet.code(pattern[-1][-1]) + 1 :]:
            waiting.append(([*pattern[:-1], [*pattern[-1], item]], ends & places[item]))

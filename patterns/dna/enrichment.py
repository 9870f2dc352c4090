"""Whether more peaks than controls have a site, given that longer sequences have more by chance.

Under the null hypothesis, sites fall at one rate in all sequences. So one with `w` places for a
site has any with probability `1 - exp(-rate * w)`.
"""

import numpy as np

from patterns.engine.kernel import Array

_RATES = np.geomspace(1e-10, 30, 600)
_TINY = 1e-9
SMALLEST_P = 1e-300


class Enrichment:
    def __init__(self, peak_windows: Array, control_windows: Array) -> None:
        self._windows = peak_windows[peak_windows > 0], control_windows[control_windows > 0]
        self._in_peaks, in_controls = map(_expected_with_a_site, self._windows)
        self._in_all = self._in_peaks + in_controls

    def strength(self, peaks: Array, controls: Array) -> Array:
        """The log likelihood ratio, where these numbers have a site; 0 if peaks have too few."""
        expected = np.interp(peaks + controls, self._in_all, self._in_peaks)
        sizes = np.array([[len(windows)] for windows in self._windows])
        seen, hoped = np.array([peaks, controls]), np.array([expected, peaks + controls - expected])
        ratios = _log_ratios(seen, hoped) + _log_ratios(sizes - seen, sizes - hoped)
        return np.where(peaks > expected + _TINY, ratios.sum(axis=0), 0)

    def p_value(self, peaks: int, controls: int) -> float:
        """The chance of this many peaks, given the total. At equal lengths, it is Fisher's test."""
        if not peaks:
            return 1.0
        total = peaks + controls
        rate = np.interp(min(total, self._in_all[-1] - 0.5), self._in_all, _RATES)
        ways_in_peaks, ways_in_controls = (_log_ways(rate * w, total) for w in self._windows)
        ways = ways_in_peaks + ways_in_controls[::-1]
        log_p = np.logaddexp.reduce(ways[peaks:]) - np.logaddexp.reduce(ways)
        return max(float(np.exp(log_p)), SMALLEST_P)


def _expected_with_a_site(windows: Array) -> Array:
    """At each of `_RATES`."""
    distinct, counts = np.unique(windows, return_counts=True)
    return np.asarray((-np.expm1(-np.outer(_RATES, distinct)) * counts).sum(axis=1))


def _log_ratios(seen: Array, hoped: Array) -> Array:
    return np.asarray(seen * np.log(np.maximum(seen, _TINY) / np.maximum(hoped, _TINY)))


def _log_ways(mean_sites: Array, most: int) -> Array:
    """For each count up to `most`, the log odds of so many sequences with a site against none."""
    ways = np.append(0.0, np.full(most, -np.inf))
    for seen, log_odds in enumerate(mean_sites + np.log(-np.expm1(-mean_sites)), 1):
        reach = min(seen, most)
        ways[1 : reach + 1] = np.logaddexp(ways[1 : reach + 1], ways[:reach] + log_odds)
    return ways

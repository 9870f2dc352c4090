"""Limits on the time within and between the elements of a pattern."""

import math
from typing import NamedTuple, Self

from patterns.core.times import LONGEST_SPAN, Duration, Times, ticks_in
from patterns.errors import PatternsError

UNLIMITED = LONGEST_SPAN


class Constraints(NamedTuple):
    """Srikant and Agrawal's time constraints, in the ticks of one database.

    Ticks are whole, so the default `min_gap` of 0 just says that elements follow one another.
    """

    win_size: int = 0
    min_gap: int = 0
    max_gap: int = UNLIMITED
    max_span: int = UNLIMITED

    @property
    def has_max_gap(self) -> bool:
        return self.max_gap < UNLIMITED

    @classmethod
    def of(cls, times: Times | None, *durations: Duration | None) -> Self:
        """From the user's values, in the order of the fields."""
        exact = {
            option: ticks_in(duration, times, option)
            for option, duration in zip(cls._fields, durations, strict=True)
            if duration is not None
        }
        if exact.get("min_gap", -1) >= exact.get("max_gap", math.inf):
            raise PatternsError(
                "`min_gap` must be less than `max_gap`: a gap has to be more than the one, and at "
                "most the other"
            )
        return cls(**{option: min(math.floor(ticks), UNLIMITED) for option, ticks in exact.items()})

    def within(self, window: Duration, times: Times | None, option: str, any_order: bool) -> Self:
        """With a match taking less than `window`. In any order, a match is one wide element."""
        if not (ticks := ticks_in(window, times, option)):
            raise PatternsError(f"`{option}` must be more than 0")
        span = min(math.ceil(ticks) - 1, UNLIMITED)
        return self._replace(win_size=span) if any_order else self._replace(max_span=span)

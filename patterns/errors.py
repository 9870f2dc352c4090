"""The one error and the one warning that users see.

Messages put the names of options in backticks, so that the command can respell them as flags.
"""

import difflib
import sys
import warnings
from collections.abc import Iterable, Sequence


class PatternsError(ValueError):
    """A mistake in the input or the options. The message names the cause and the remedy."""


class NoPatternsError(PatternsError):
    """No pattern tells the sequences apart."""


class TooManyPatternsError(PatternsError):
    """A search has passed `max_patterns`."""


class PatternsWarning(UserWarning):
    """Something was left out, and the rest of the job was done."""


def warn(message: str) -> None:
    """Issue a `PatternsWarning` that points at the user's line, not the library's."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("patterns.", "contextlib")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PatternsWarning, stacklevel=level)


def listing(values: Sequence[object], most: int = 20) -> str:
    """Values for a message, quoted, and cut short where there are many."""
    shown = ", ".join(repr(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def counted(number: int, noun: str) -> str:
    """A number with its noun: '1 row', '2,000 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unknown(kind: str, name: object, known: Iterable[str]) -> PatternsError:
    """The error for a name that is not among the known ones."""
    choices = list(known)
    close = difflib.get_close_matches(str(name), choices, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {listing(choices)}"
    return PatternsError(f"unknown {kind} {name!r}; {hint}")
